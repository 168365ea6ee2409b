use std::path::{Path, PathBuf};

use crate::{Format, Hint};

/// Why data could not be read, encoded or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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
    /// A file's content is wrong, ambiguous, past a limit, or does not fit the options.
    #[error("{}{}: {message}", shown(.path), .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Content {
        /// The file.
        path: PathBuf,
        /// The physical line, counted from 1, if one is at fault.
        line: Option<usize>,
        /// The cause and, where there is one, the fix.
        message: String,
    },
    /// A column that the encoder was fitted on is absent.
    #[error("{}", missing_column(.name, .closest.as_deref()))]
    MissingColumn {
        /// The column's name in training.
        name: String,
        /// A column of a similar name that is present.
        closest: Option<String>,
    },
    /// The target format cannot hold the data.
    #[error("cannot write this data as .{format}: {reason}")]
    Unwritable {
        /// The target format.
        format: Format,
        /// What would be lost.
        reason: String,
    },
    /// An option, or data given in memory, is not usable.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// The options that would get past this error. Its text does not name them.
    pub fn hints(&self) -> &[Hint] {
        &[]
    }
}

fn shown(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

pub(crate) fn missing_column(name: &str, closest: Option<&str>) -> String {
    let hint = closest.map(|other| format!("; is it now called `{other}`?")).unwrap_or_default();
    format!("the model was trained with a column `{name}`, which this data lacks{hint}")
}

/// An [`Error::Content`] that has yet to learn its file's path.
#[derive(Debug)]
pub(crate) struct Fault {
    line: Option<usize>,
    message: String,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error::Content { path: path.to_owned(), line: self.line, message: self.message }
    }
}

impl From<mlc_io_arff::Error> for Fault {
    fn from(error: mlc_io_arff::Error) -> Self {
        match error {
            mlc_io_arff::Error::Syntax { line, problem } => Self::at(line, problem.to_string()),
            other => Self::new(other.to_string()),
        }
    }
}

/// A user's value as a message shows it: in backticks, on one line, and cut short if it is long.
pub(crate) fn quoted(value: &str) -> String {
    const SHOWN: usize = 40;
    let start: String =
        value.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{start}{}`", if value.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
