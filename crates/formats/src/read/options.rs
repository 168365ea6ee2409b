//! What a caller can say about a file.

use encoding_rs::Encoding;

use crate::error::Error;
use crate::format::Format;

/// How to read a file. The default works out everything that the file itself says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The format. By default it follows from the file's name and content.
    pub format: Option<Format>,
    /// The text encoding, such as `windows-1252`. By default UTF-8; a byte-order mark overrides it.
    pub encoding: Option<String>,
    /// Whether the first row of CSV, TSV or a workbook is data. Its columns are then `1`, `2`, ….
    pub no_header: bool,
    /// The name of a workbook's sheet. By default, the one whose header has the `expected_names`.
    pub sheet: Option<String>,
    /// Names that the header should hold. They help to find it, its separator and its sheet.
    pub expected_names: Vec<String>,
    /// How many features there should be. It turns a MATLAB matrix that comes without targets.
    pub expected_width: Option<usize>,
    /// Whether only the first of the `expected_names` is needed. Lines under that name alone are
    /// then not split.
    pub single_column: bool,
    /// Whether a row of blank cells is a row. An empty line is one only in a table of one column.
    pub keep_blank_rows: bool,
}

impl ReadOptions {
    /// Checks the options.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the encoding is unknown.
    pub fn validate(&self) -> Result<(), Error> {
        self.text_encoding().map(drop)
    }

    pub(super) fn text_encoding(&self) -> Result<&'static Encoding, Error> {
        let Some(name) = &self.encoding else { return Ok(encoding_rs::UTF_8) };
        Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            Error::Invalid(format!(
                "`{name}` is not a known encoding; try windows-1252, latin1, utf-16le, shift_jis or gbk"
            ))
        })
    }
}
