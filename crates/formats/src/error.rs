//! What can go wrong, and how messages show a user's values.

use std::path::{Path, PathBuf};

use crate::format::Format;

/// Why a table could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused to open, read or write a file.
    #[error("cannot {action} {}", shown(.path))]
    Io {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// A file's content is wrong, ambiguous or past a limit.
    #[error("{}{}: {problem}", shown(.path), .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Content {
        /// The file.
        path: PathBuf,
        /// The physical line or the sheet's row, counted from 1, if one is at fault.
        line: Option<usize>,
        /// The cause.
        problem: Problem,
    },
    /// The target format cannot hold the table.
    #[error("cannot write this data as .{format}: {reason}")]
    Unwritable {
        /// The target format.
        format: Format,
        /// What would be lost.
        reason: String,
    },
    /// An output's name does not end in a format that is written.
    #[error("{} must end in .csv, .tsv, .jsonl, .xlsx, .parquet, .arff, .svm or .xc", .path.display())]
    UnknownOutput {
        /// The file.
        path: PathBuf,
    },
    /// An option, or a table given in memory, is not usable.
    #[error("{0}")]
    Invalid(String),
}

/// What is wrong with a file. Those that an option can fix have their own variant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// The first row has numbers above numbers. See [`ReadOptions::no_header`](crate::ReadOptions::no_header).
    #[error("this should be the header, but looks like data")]
    HeaderLooksLikeData,
    /// The bytes are not text in this encoding. See [`ReadOptions::encoding`](crate::ReadOptions::encoding).
    #[error("the text is not valid {tried}")]
    Encoding {
        /// The encoding's name.
        tried: &'static str,
    },
    /// The text starts with a zero byte, as UTF-16 without a byte-order mark does.
    #[error("this is not UTF-8 text, but may be UTF-16")]
    Utf16,
    /// Several sheets could hold the table. See [`ReadOptions::sheet`](crate::ReadOptions::sheet).
    #[error("the table could be on any of the sheets {}", listed(.sheets))]
    WhichSheet {
        /// Their names.
        sheets: Vec<String>,
    },
    /// Any other cause, with its fix if there is one.
    #[error("{0}")]
    Other(String),
}

fn shown(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// An [`Error`] in reading that has yet to learn its file's path.
#[derive(Debug)]
pub(crate) enum ReadError {
    Io(std::io::Error),
    Content(Option<usize>, Problem),
}

impl ReadError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::Content(None, Problem::Other(message.into()))
    }

    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        Self::Content(Some(line), Problem::Other(message.into()))
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        let path = path.to_owned();
        match self {
            Self::Io(source) => Error::Io { action: "read", path, source },
            Self::Content(line, problem) => Error::Content { path, line, problem },
        }
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

/// A user's value as a message shows it: in backticks, on one line, and cut short if it is long.
pub fn quoted(value: &str) -> String {
    const SHOWN: usize = 40;
    let start: String =
        value.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{start}{}`", if value.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An [`Error`] in writing that has yet to learn its file and format.
#[derive(Debug)]
pub(crate) enum WriteError {
    Io(std::io::Error),
    /// What the format cannot hold.
    Unwritable(String),
}

impl WriteError {
    pub(crate) fn in_file(self, path: &Path, format: Format) -> Error {
        match self {
            Self::Io(source) => Error::Io { action: "write", path: path.to_owned(), source },
            Self::Unwritable(reason) => Error::Unwritable { format, reason },
        }
    }
}

impl From<std::io::Error> for WriteError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<String> for WriteError {
    fn from(reason: String) -> Self {
        Self::Unwritable(reason)
    }
}

/// The first few `names`, each [`quoted`].
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let start: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    start.join(", ") + if names.len() > SHOWN { " and more" } else { "" }
}
