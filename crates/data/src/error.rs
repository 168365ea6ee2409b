//! Why data could not be read, encoded or written.

use std::path::{Path, PathBuf};

use mlc_formats::Format;
pub(crate) use mlc_formats::{counted, quoted};

use crate::hint::{Hint, Note};

/// Why data could not be read, encoded or written.
///
/// Its text names no option. [`Error::hints`] gives those that would get past it.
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
    /// A table's content is wrong, ambiguous, past a limit, or does not fit the options.
    #[error("{}{problem}", place(.path, *.line))]
    Content {
        /// The file. It is empty for a table in memory.
        path: PathBuf,
        /// The physical line, or else the row, counted from 1, if one is at fault.
        line: Option<usize>,
        /// The cause.
        problem: Box<Problem>,
        /// See [`Error::hints`].
        hints: Vec<Hint>,
    },
    /// The target format cannot hold the data.
    #[error("cannot write this data as .{format}: {reason}")]
    Unwritable {
        /// The target format.
        format: Format,
        /// What would be lost.
        reason: String,
    },
    /// The data cannot be used as it is, but could be with other options.
    #[error("{}", .0.text)]
    Unusable(Note),
    /// An option, or data given in memory, is not valid.
    #[error("{0}")]
    Invalid(String),
}

/// What is wrong with a table.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The file is not a table of its format.
    #[error(transparent)]
    Syntax(mlc_formats::Problem),
    /// An option names a column that is not there.
    #[error("there is no column `{name}`; {}", match .closest {
        Some(other) => format!("did you mean `{other}`?"),
        None => format!("the columns are {}", listed(.columns)),
    })]
    NoSuchColumn {
        /// The name that was given.
        name: String,
        /// A column of a similar name.
        closest: Option<String>,
        /// The columns that there are.
        columns: Vec<String>,
    },
    /// A column that the model was trained with is not there.
    #[error("the model was trained with a column `{name}`, which this data lacks{}",
        .closest.as_ref().map(|other| format!("; is it now called `{other}`?")).unwrap_or_default())]
    MissingColumn {
        /// The column's name in training.
        name: String,
        /// A spare column of a similar name.
        closest: Option<String>,
    },
    /// Neither the options nor the file mark any labels.
    #[error("nothing says which of the columns {} are labels", listed(.columns))]
    NoLabels {
        /// The columns that there are.
        columns: Vec<String>,
    },
    /// A cell is not of its column's kind.
    #[error("column `{column}` has {}, but should hold {expected}", quoted(.cell))]
    Cell {
        /// The column's name.
        column: String,
        /// The cell as text.
        cell: String,
        /// What the column holds, such as `numbers in kg`.
        expected: String,
    },
    /// A cell has two readings, and nothing decides between them.
    #[error("in column `{column}`, {} could be {} or {}", quoted(.cell), .readings[0], .readings[1])]
    Ambiguous {
        /// The column's name.
        column: String,
        /// The cell as text.
        cell: String,
        /// What it could mean.
        readings: Box<[String; 2]>,
    },
    /// The tags that a column gives look like pieces of names, or like several names in one.
    #[error("column `{column}` gives the tag {}, which looks like {likeness}", quoted(.tag))]
    DoubtfulTag {
        /// The column's name.
        column: String,
        /// One such tag.
        tag: String,
        /// What it looks like, such as `several tags in one`.
        likeness: &'static str,
    },
    /// There is more of something than [`limits`](crate::limits) allows.
    #[error("{count} {what} are more than the limit of {limit}")]
    Limit {
        /// What is counted.
        what: String,
        /// How many there are.
        count: usize,
        /// How many there may be.
        limit: usize,
    },
    /// Any other cause.
    #[error("{0}")]
    Other(String),
}

impl Error {
    /// The options that would get past this error.
    pub fn hints(&self) -> &[Hint] {
        match self {
            Self::Content { hints, .. } | Self::Unusable(Note { hints, .. }) => hints,
            _ => &[],
        }
    }
}

impl From<mlc_formats::Error> for Error {
    fn from(error: mlc_formats::Error) -> Self {
        use mlc_formats::Error::{Content, Io, Unwritable};
        match error {
            Io { action, path, source } => Self::Io { action, path, source },
            Unwritable { format, reason } => Self::Unwritable { format, reason },
            Content { path, line, problem } => {
                let hints = Hint::for_syntax(&problem).into_iter().collect();
                Self::Content { path, line, problem: Box::new(Problem::Syntax(problem)), hints }
            }
            other => Self::Invalid(other.to_string()),
        }
    }
}

fn shown(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

fn place(path: &Path, line: Option<usize>) -> String {
    match line {
        Some(row) if path.is_empty() => format!("row {row}: "),
        Some(line) => format!("{}, line {line}: ", shown(path)),
        None if path.is_empty() => String::new(),
        None => format!("{}: ", shown(path)),
    }
}

fn listed(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// An [`Error::Content`] that has yet to learn its file, and the line of its row.
#[derive(Debug)]
pub(crate) struct Fault {
    row: Option<usize>,
    problem: Box<Problem>,
    hints: Vec<Hint>,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Problem::Other(message.into()).into()
    }

    pub(crate) fn cell(row: usize, column: &str, cell: &str, expected: impl Into<String>) -> Self {
        let (column, cell) = (column.to_owned(), cell.to_owned());
        Self::from(Problem::Cell { column, cell, expected: expected.into() }).in_row(row)
    }

    pub(crate) fn in_row(self, row: usize) -> Self {
        Self { row: Some(row), ..self }
    }

    pub(crate) fn with_hints(mut self, hints: impl IntoIterator<Item = Hint>) -> Self {
        self.hints.extend(hints);
        self
    }

    pub(crate) fn in_table(self, table: &mlc_formats::Table) -> Error {
        let (path, line) = (table.path().to_owned(), self.row.map(|row| table.line(row)));
        Error::Content { path, line, problem: self.problem, hints: self.hints }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self { row: None, problem: Box::new(problem), hints: Vec::new() }
    }
}
