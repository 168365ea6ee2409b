//! The file formats and their names.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Serialize;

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
    /// fastText's lines of text with `__label__` words.
    FastText,
    /// Apache Parquet. It needs the cargo feature `parquet`.
    Parquet,
    /// An Excel or OpenDocument workbook; only `.xlsx` is written. It needs the cargo feature `workbook`.
    Workbook,
}

/// What marks a word as a label in [`Format::FastText`].
pub(crate) const FASTTEXT_PREFIX: &str = "__label__";

const NAMES: [(&str, Format); 20] = [
    ("arff", Format::Arff),
    ("csv", Format::Csv),
    ("tsv", Format::Tsv),
    ("tab", Format::Tsv),
    ("jsonl", Format::Jsonl),
    ("ndjson", Format::Jsonl),
    ("json", Format::Jsonl),
    ("svm", Format::Libsvm),
    ("libsvm", Format::Libsvm),
    ("svmlight", Format::Libsvm),
    ("xc", Format::Xc),
    ("mat", Format::Mat),
    ("fasttext", Format::FastText),
    ("parquet", Format::Parquet),
    ("pq", Format::Parquet),
    ("xlsx", Format::Workbook),
    ("xlsm", Format::Workbook),
    ("xlsb", Format::Workbook),
    ("xls", Format::Workbook),
    ("ods", Format::Workbook),
];

impl Format {
    /// The format that a file's name implies, looking past `.gz` and `.bz2`.
    pub fn of_path(path: &Path) -> Option<Self> {
        extensions(path).0.parse().ok()
    }

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        NAMES.iter().find(|&&(_, format)| format == self).map_or("", |&(name, _)| name)
    }

    /// Whether it holds any named columns, with no notion of labels: CSV, TSV, JSON Lines, Parquet
    /// or a workbook.
    pub fn is_sheet(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Jsonl | Self::Parquet | Self::Workbook)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Gzip,
    Bzip2,
}

/// A name's extension in lower case, and the packing that a further one names.
pub(crate) fn extensions(path: &Path) -> (String, Option<Packing>) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let (name, packing) = match name.rsplit_once('.') {
        Some((rest, "gz")) => (rest, Some(Packing::Gzip)),
        Some((rest, "bz2")) => (rest, Some(Packing::Bzip2)),
        _ => (&*name, None),
    };
    (name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned(), packing)
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.extension())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|(name, _)| text.eq_ignore_ascii_case(name));
        found.map(|&(_, format)| format).ok_or_else(|| {
            format!("`{text}` is not one of {}", NAMES.map(|(name, _)| name).join(", "))
        })
    }
}
