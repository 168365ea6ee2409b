//! Writing a table: as it was typed where its own format is asked for, or else cell by cell.

mod arff;
mod delimited;
mod fasttext;
mod json;
mod libsvm;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;
mod sheet;
mod typing;
#[cfg(feature = "workbook")]
mod workbook;

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use crate::column::Column;
use crate::error::{Error, WriteError};
use crate::format::{Format, extensions};
use crate::original::Original;
use crate::output::Output;
use crate::table::Table;

pub use self::sheet::SheetWriter;

impl Format {
    /// The format in which a file of this name is written. `.txt` is [`Xc`](Self::Xc).
    ///
    /// # Errors
    /// [`Error::UnknownOutput`] if the name ends in none that is written.
    pub fn of_output(path: &Path) -> Result<Self, Error> {
        match &*extensions(path).0 {
            "txt" => Some(Self::Xc),
            "mat" | "xls" | "xlsb" | "ods" => None,
            other => other.parse().ok(),
        }
        .ok_or_else(|| Error::UnknownOutput { path: path.to_owned() })
    }
}

impl Table {
    /// Writes the table in the format that the extension names. A further `.gz` or `.bz2` packs it.
    ///
    /// The file appears whole or not at all. In the format that was read, every cell stays as it was
    /// typed. Returns notes for the user on what could not be kept.
    ///
    /// # Errors
    /// [`Error::UnknownOutput`], [`Error::Unwritable`] if the format cannot hold every value, or
    /// [`Error::Io`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        self.write_with(&[], path)
    }

    /// Like [`Self::write`], with further columns. One that has the name of a column replaces it.
    ///
    /// CSV keeps its separator, quotes and title. A workbook keeps its other sheets, formulas and
    /// formatting, and Parquet its types. A file with no header gets one, to name the new columns.
    ///
    /// # Errors
    /// As [`Self::write`], or [`Error::Invalid`] if a column lacks a cell for each row.
    pub fn write_with(
        &self,
        added: &[Column],
        path: impl AsRef<Path>,
    ) -> Result<Vec<String>, Error> {
        let path = path.as_ref();
        let format = match Format::of_output(path)? {
            Format::Xc if self.format == Some(Format::FastText) => Format::FastText,
            format => format,
        };
        let mut output = Output::create(path)?;
        let notes = self.write_as(added, &mut output, format, path)?;
        output.finish()?;
        Ok(notes)
    }

    /// Like [`Self::write`], to a stream, which should be buffered.
    ///
    /// # Errors
    /// [`Error::Unwritable`] or [`Error::Io`].
    pub fn write_to(&self, output: &mut dyn Write, format: Format) -> Result<Vec<String>, Error> {
        self.write_as(&[], output, format, Path::new("the output"))
    }

    fn write_as(
        &self,
        added: &[Column],
        output: &mut dyn Write,
        format: Format,
        path: &Path,
    ) -> Result<Vec<String>, Error> {
        self.check_columns(added)?;
        let mut notes = Vec::new();
        let is_new = |column: &Column| self.position(&column.name).is_none();
        let written = match !self.has_header() && added.iter().any(is_new) {
            true => self.write_headed(added, output, format, &mut notes).map(|()| true),
            false => self.write_back(added, output, format, path, &mut notes),
        };
        match written {
            Ok(true) => Ok(()),
            Ok(false) => self.with_columns(added).write_anew(output, format),
            Err(error) => Err(error),
        }
        .map_err(|error| error.in_file(path, format))?;
        Ok(notes)
    }

    /// Gives the table a header, without which no reader could tell the new columns from the old.
    fn write_headed(
        &self,
        added: &[Column],
        output: &mut dyn Write,
        format: Format,
        notes: &mut Vec<String>,
    ) -> Result<(), WriteError> {
        if self.format == Some(Format::Workbook) {
            return Err("the sheet has no header row to name new columns in; add one"
                .to_owned()
                .into());
        }
        notes.push(
            "the new file has a header, which calls the old columns 1, 2 and so on".to_owned(),
        );
        Self { no_header: false, ..self.with_columns(added).into_owned() }
            .write_anew(output, format)
    }

    /// Writes the original file again, and returns `false` if `format` does not allow that.
    fn write_back(
        &self,
        added: &[Column],
        output: &mut dyn Write,
        format: Format,
        path: &Path,
        notes: &mut Vec<String>,
    ) -> Result<bool, WriteError> {
        match &self.original {
            _ if self.columns.is_empty()
                && self.block.is_some()
                && !matches!(format, Format::Libsvm | Format::Xc) =>
            {
                return Err("its columns have no names; convert it first".to_owned().into());
            }
            #[cfg(feature = "workbook")]
            Original::Workbook(placement) => {
                return workbook::write_back(self, placement, added, output, format, path, notes);
            }
            Original::Delimited(csv) if self.is_own_text_format(format, path) => {
                delimited::write_back(self, csv, added, output)?;
            }
            Original::Json { text, spans, is_array } if format == Format::Jsonl => {
                let objects = spans.iter().map(|span| &text[span.clone()]);
                let as_array = *is_array && extensions(path).0 == "json";
                json::write_back(self, objects, added, as_array, output)?;
            }
            #[cfg(feature = "parquet")]
            Original::Parquet { file, rows } if format == Format::Parquet => {
                parquet::write_back(self, file, rows.as_deref(), added, output)?;
            }
            _ => {
                let lost = match (&self.original, self.format) {
                    (Original::Delimited(_), _) if !self.notes.is_empty() => {
                        Some("the lines that were skipped")
                    }
                    (Original::None, Some(Format::Jsonl)) => Some("the JSON object around it"),
                    _ => None,
                };
                notes.extend(lost.map(|lost| format!("only the table is written, without {lost}")));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A `.csv` file may hold tabs, and keeps them if the output is a `.csv` file too.
    fn is_own_text_format(&self, format: Format, path: &Path) -> bool {
        let is_named_alike = [&*self.path, path].map(Format::of_path) == [Some(format); 2];
        self.format == Some(format)
            || self.path == path
            || is_named_alike && matches!(format, Format::Csv | Format::Tsv)
    }

    fn write_anew(&self, output: &mut dyn Write, format: Format) -> Result<(), WriteError> {
        match format {
            Format::Arff => arff::write(&typing::typed(self), output),
            Format::Libsvm | Format::Xc => libsvm::write(self, format == Format::Xc, output),
            Format::FastText => fasttext::write(self, output),
            Format::Csv | Format::Tsv => sheet::write(self, output, format),
            _ => sheet::write(&typing::typed(self), output, format),
        }
    }

    fn with_columns(&self, added: &[Column]) -> Cow<'_, Self> {
        let mut table = Cow::Borrowed(self);
        for column in added {
            match self.position(&column.name) {
                Some(col) => table.to_mut().columns[col] = column.clone(),
                None => table.to_mut().columns.push(column.clone()),
            }
        }
        table
    }
}
