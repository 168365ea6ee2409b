/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The underlying stream failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A line breaks the format.
    #[error("line {line}: {problem}")]
    Syntax {
        /// The physical line, counted from 1.
        line: usize,
        /// What is wrong with it.
        problem: Problem,
    },
    /// The relation name's `-C` does not fit the attributes.
    #[error("the relation name says `-C {count}`, but there are {attributes} attributes")]
    LabelCount {
        /// The number after `-C`.
        count: isize,
        /// How many attributes are declared.
        attributes: usize,
    },
    /// A label file is not well-formed XML, or a `<label>` has no name.
    #[error("invalid label file: {0}")]
    Xml(String),
    /// A label file is XML of some other kind.
    #[error("not a Mulan label file: its root element is not <labels>")]
    NotMulan,
    /// A row given to the [`Writer`](crate::Writer) does not fit its header.
    #[error("cannot write the row: {0}")]
    Unwritable(Problem),
}

/// What is wrong with one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message is its variant's description")]
pub enum Problem {
    #[error("the text is not valid UTF-8")]
    NotUtf8,
    #[error("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    LineTooLong,
    #[error("the file ends before its @data line")]
    NoData,
    #[error("expected {expected}, but found {}", shown(.found))]
    Expected { expected: &'static str, found: String },
    #[error("a quote is never closed")]
    UnclosedQuote,
    #[error("attribute `{0}` is declared twice")]
    RepeatedAttribute(String),
    #[error("attribute `{0}` is relational (multi-instance), which is not supported")]
    Relational(String),
    #[error("the row has {found} values, but {expected} attributes are declared")]
    TooFewValues { found: usize, expected: usize },
    #[error("the row has more values than the {expected} declared attributes")]
    TooManyValues { expected: usize },
    #[error("index {index} is past the last of {attributes} attributes, which count from 0")]
    IndexTooLarge { index: usize, attributes: usize },
    #[error("index {0} is repeated or out of order")]
    RepeatedIndex(usize),
    #[error("attribute `{attribute}` needs a finite number, but found {}", shown(.found))]
    NotANumber { attribute: String, found: String },
    #[error("attribute `{attribute}` does not declare the value {}", shown(.found))]
    UndeclaredValue { attribute: String, found: String },
}

/// Quotes the start of what was found, since a damaged line can be very long.
fn shown(found: &str) -> String {
    match found.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", &found[..end]),
        None if found.is_empty() => "nothing".to_owned(),
        None => format!("`{found}`"),
    }
}

/// The longest line that a [`Reader`](crate::Reader) holds in memory: 64 MiB.
pub const MAX_LINE_BYTES: usize = 64 << 20;
