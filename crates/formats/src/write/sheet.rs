//! Writing any named columns, batch by batch.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::{delimited, json};
use crate::error::{Error, WriteError};
use crate::format::Format;
use crate::limits;
use crate::table::Table;

/// Writes tables with the same columns one after another, as one file in a
/// [sheet format](Format::is_sheet). Text formats are flushed after each.
pub struct SheetWriter<'a> {
    state: State,
    output: &'a mut dyn Write,
    format: Format,
    name: PathBuf,
}

enum State {
    Delimited {
        separator: u8,
        is_first: bool,
    },
    Json(Option<json::Nest>),
    #[cfg(feature = "parquet")]
    Parquet(Box<super::parquet::Writer>),
    #[cfg(feature = "workbook")]
    Workbook(Box<super::workbook::Writer>),
}

impl<'a> SheetWriter<'a> {
    /// A writer to `output`, which errors call by `name`.
    ///
    /// # Errors
    /// [`Error::Unwritable`] if `format` is no sheet format, or its cargo feature is off.
    pub fn new(output: &'a mut dyn Write, format: Format, name: &Path) -> Result<Self, Error> {
        let state = State::new(format).map_err(|error| error.in_file(name, format))?;
        Ok(Self { state, output, format, name: name.to_owned() })
    }

    /// In JSON Lines, puts the last columns whose names start with `prefix` into an object at `key`.
    #[must_use]
    pub fn nesting(mut self, prefix: &str, key: &str) -> Self {
        if let State::Json(nest) = &mut self.state {
            *nest = Some(json::Nest { prefix: prefix.to_owned(), key: key.to_owned() });
        }
        self
    }

    /// Writes the rows of `table`. The first table gives the header, and Parquet's types.
    ///
    /// # Errors
    /// [`Error::Unwritable`] or [`Error::Io`].
    pub fn push(&mut self, table: &Table) -> Result<(), Error> {
        let pushed = self.state.push(table, self.output).and_then(|()| Ok(self.output.flush()?));
        pushed.map_err(|error| error.in_file(&self.name, self.format))
    }

    /// Ends the file.
    ///
    /// # Errors
    /// [`Error::Unwritable`] or [`Error::Io`].
    pub fn finish(self) -> Result<(), Error> {
        self.state.finish(self.output).map_err(|error| error.in_file(&self.name, self.format))
    }
}

pub(super) fn write(
    table: &Table,
    output: &mut dyn Write,
    format: Format,
) -> Result<(), WriteError> {
    let cells = table.rows.saturating_mul(table.columns.len());
    if cells > limits::DENSE_CELLS {
        return Err(format!(
            "it would have {cells} cells, mostly zeros; write ARFF or LIBSVM, which stay sparse"
        )
        .into());
    }
    let mut state = State::new(format)?;
    state.push(table, output)?;
    state.finish(output)
}

impl State {
    fn new(format: Format) -> Result<Self, WriteError> {
        Ok(match format {
            Format::Csv => Self::Delimited { separator: b',', is_first: true },
            Format::Tsv => Self::Delimited { separator: b'\t', is_first: true },
            Format::Jsonl => Self::Json(None),
            #[cfg(feature = "parquet")]
            Format::Parquet => Self::Parquet(Box::default()),
            #[cfg(feature = "workbook")]
            Format::Workbook => Self::Workbook(Box::default()),
            Format::Mat => return Err("MATLAB files are read, but not written".to_owned().into()),
            _ if format.is_sheet() => return Err("its cargo feature is off".to_owned().into()),
            _ => return Err("write CSV, TSV, JSON Lines, Parquet or a workbook".to_owned().into()),
        })
    }

    fn push(&mut self, table: &Table, output: &mut dyn Write) -> Result<(), WriteError> {
        match self {
            Self::Delimited { separator, is_first } => {
                let with_header = std::mem::take(is_first) && table.has_header();
                Ok(delimited::write(table, *separator, with_header, output)?)
            }
            Self::Json(nest) => Ok(json::write(table, nest.as_ref(), output)?),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.push(table, output),
            #[cfg(feature = "workbook")]
            Self::Workbook(writer) => writer.push(table),
        }
    }

    fn finish(self, output: &mut dyn Write) -> Result<(), WriteError> {
        match self {
            Self::Delimited { .. } | Self::Json(_) => {}
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.finish(output)?,
            #[cfg(feature = "workbook")]
            Self::Workbook(writer) => writer.finish(output)?,
        }
        Ok(output.flush()?)
    }
}
