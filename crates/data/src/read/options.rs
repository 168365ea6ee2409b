//! What a user can say about a file, and what a model remembers of its training file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::names::Names;

/// How to read a file. The default works out everything that the file itself says.
///
/// Column names may differ from the file's in letter case, spaces, `_` and `-`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The label columns. ARFF falls back on a Mulan XML file beside it, then on MEKA's `-C`.
    pub labels: Option<LabelColumns>,
    /// The column that lists each row's tags, in place of `labels`.
    pub tags: Option<String>,
    /// The column that identifies rows. By default, the first that looks like an identifier.
    pub id: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to read as free text.
    pub text: Vec<String>,
    /// Columns to read as categories.
    pub category: Vec<String>,
    /// Columns to read as numbers, even if they look like codes, dates or running numbers.
    pub numeric: Vec<String>,
    /// What a row with no positive label means. By default a blank list of tags is unknown, and
    /// explicit zeros or a LIBSVM row with no labels are negative.
    pub untagged: Option<Untagged>,
    /// Whether the first row of a CSV or TSV file is data. Its columns are then `1`, `2`, ….
    pub no_header: bool,
    /// The decimal mark, for a file whose numbers could be read either way.
    pub decimal: Option<Decimal>,
    /// The text encoding, such as `windows-1252`. By default UTF-8; a byte-order mark overrides it.
    pub encoding: Option<String>,
    /// The format. By default it follows from the file's name and content.
    pub format: Option<Format>,
    /// Whether a file with no labels is accepted. It then has no label columns.
    pub allow_unlabelled: bool,
}

impl ReadOptions {
    /// Options that take the labels from the list of tags in `column`.
    pub fn with_tags(column: impl Into<String>) -> Self {
        Self { tags: Some(column.into()), ..Self::default() }
    }

    /// Options that take the labels from these columns.
    pub fn with_labels(labels: LabelColumns) -> Self {
        Self { labels: Some(labels), ..Self::default() }
    }

    /// Checks the options against each other.
    ///
    /// # Errors
    /// [`Error::Invalid`] if both `labels` and `tags` are set, or the encoding is unknown.
    pub fn validate(&self) -> Result<(), Error> {
        if self.labels.is_some() && self.tags.is_some() {
            return Err(Error::Invalid("give either --labels or --tags, not both".to_owned()));
        }
        self.text_encoding().map(drop)
    }

    pub(super) fn text_encoding(&self) -> Result<&'static encoding_rs::Encoding, Error> {
        let Some(name) = &self.encoding else { return Ok(encoding_rs::UTF_8) };
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            Error::Invalid(format!(
                "`{name}` is not a known encoding; try windows-1252, latin1, utf-16le, shift_jis or gbk"
            ))
        })
    }
}

/// Which columns are labels. It parses from `a,b`, `first:N`, `last:N` or `FILE.xml`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LabelColumns {
    /// The columns with these names. They stay in the file's order.
    Named(Vec<String>),
    /// This many columns at the start.
    First(usize),
    /// This many columns at the end.
    Last(usize),
    /// The columns that a Mulan XML file names.
    Xml(PathBuf),
}

impl FromStr for LabelColumns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = || {
            Error::Invalid(format!(
                "`{text}` is not of the form a,b or first:N or last:N or FILE.xml"
            ))
        };
        let count = |count: &str| count.trim().parse().ok().filter(|&n| n > 0).ok_or_else(invalid);
        if let Some(first) = text.strip_prefix("first:") {
            return count(first).map(Self::First);
        }
        if let Some(last) = text.strip_prefix("last:") {
            return count(last).map(Self::Last);
        }
        if Path::new(text).extension().is_some_and(|end| end.eq_ignore_ascii_case("xml")) {
            return Ok(Self::Xml(text.into()));
        }
        let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
        let names: Vec<_> = names.map(str::to_owned).collect();
        if names.is_empty() { Err(invalid()) } else { Ok(Self::Named(names)) }
    }
}

/// What a row with no positive label means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Untagged {
    /// Nobody has tagged it yet: all its labels are unknown.
    Unknown,
    /// It has none of the labels.
    Negative,
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// A file format. It displays as, and parses from, its usual extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Weka's ARFF, dense or sparse.
    Arff,
    /// Values separated by commas, semicolons or bars.
    Csv,
    /// Values separated by tabs.
    Tsv,
    /// JSON Lines: an object for each row.
    Jsonl,
    /// Multi-label LIBSVM.
    Libsvm,
    /// LIBSVM under the Extreme Classification repository's `rows features labels` header.
    Xc,
    /// MATLAB, versions 5 to 7. It is read but not written.
    Mat,
}

impl Format {
    /// The format that a file's name implies, looking past `.gz` and `.bz2`.
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let name = name.strip_suffix(".gz").or(name.strip_suffix(".bz2")).unwrap_or(&name);
        name.rsplit_once('.')?.1.parse().ok()
    }

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Arff => "arff",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Jsonl => "jsonl",
            Self::Libsvm => "svm",
            Self::Xc => "xc",
            Self::Mat => "mat",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.extension())
    }
}

fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let found = choices.iter().find(|(name, _)| text.eq_ignore_ascii_case(name));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        Error::Invalid(format!("`{text}` is not one of {}", names.join(", ")))
    })
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        use Format::{Arff, Csv, Jsonl, Libsvm, Mat, Tsv, Xc};
        let names = [
            ("arff", Arff),
            ("csv", Csv),
            ("tsv", Tsv),
            ("tab", Tsv),
            ("jsonl", Jsonl),
            ("ndjson", Jsonl),
            ("json", Jsonl),
            ("svm", Libsvm),
            ("libsvm", Libsvm),
            ("svmlight", Libsvm),
            ("xc", Xc),
            ("mat", Mat),
        ];
        choose(text, &names)
    }
}

impl FromStr for Untagged {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose(text, &[("unknown", Self::Unknown), ("negative", Self::Negative)])
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose(text, &[("point", Self::Point), ("comma", Self::Comma)])
    }
}

/// How a file was laid out, so that the next one can be read alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    /// The names of the labels, which are also their columns' names unless there is a tags column.
    pub(crate) labels: Vec<String>,
    pub(crate) tags: Option<String>,
    /// Whether spaces separate the tags.
    pub(crate) tags_by_space: bool,
    pub(crate) id: Option<String>,
    pub(crate) untagged: Option<Untagged>,
    /// The number of columns, if the file had no header.
    pub(crate) headerless: Option<usize>,
    /// The separator of the cells and the decimal mark, if the numbers showed one.
    pub(crate) decimal: Option<(char, Decimal)>,
    /// Each numeric column whose cells carried a unit, with that unit.
    pub(crate) units: Vec<(String, String)>,
}

/// What a fitted encoder expects of a new file.
pub(crate) struct Training<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) numbers: &'a Names,
    pub(crate) categories: Vec<&'a str>,
    pub(crate) texts: Vec<&'a str>,
}
