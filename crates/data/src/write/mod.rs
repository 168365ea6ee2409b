//! Writing a data set in another format, or refusing where values would be lost.

mod labels;
mod libsvm;
mod named;

use std::io::Write;
use std::path::Path;

use mlc_formats::{Format, Table};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::hint::Note;

impl Dataset {
    /// Writes the data in the [`Format`] that the extension names. A further `.gz` or `.bz2` packs it.
    ///
    /// It writes the values that were read. To keep cells as they were typed, write the
    /// [`Table`] that they came from. The file appears whole or not at all. Returns notes on what
    /// the format could not keep, such as names.
    ///
    /// # Errors
    /// [`Error::Unwritable`] if the format cannot hold every value, [`Error::Invalid`] for an
    /// unknown extension, or [`Error::Io`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<Vec<Note>, Error> {
        let (table, notes) = self.to_table(Format::of_output(path.as_ref())?)?;
        Ok(notes.into_iter().chain(table.write(path)?.into_iter().map(Note::new)).collect())
    }

    /// Like [`Self::write`], to a stream, which should be buffered.
    ///
    /// # Errors
    /// [`Error::Unwritable`] or [`Error::Io`].
    pub fn write_to(&self, output: &mut dyn Write, format: Format) -> Result<Vec<Note>, Error> {
        let (table, notes) = self.to_table(format)?;
        let more = table.write_to(output, format)?;
        Ok(notes.into_iter().chain(more.into_iter().map(Note::new)).collect())
    }

    /// The format in which to write a part of this data: that of its file if possible, else ARFF.
    pub fn output_format(&self) -> Format {
        self.format().filter(|&format| self.to_table(format).is_ok()).unwrap_or(Format::Arff)
    }

    /// The data as a table that `format` can hold, and notes on what it leaves out or renames.
    fn to_table(&self, format: Format) -> Result<(Table, Vec<Note>), Error> {
        let mut notes = Vec::new();
        let table = match format {
            Format::Libsvm | Format::Xc => libsvm::table(self, format, &mut notes)?,
            Format::Mat => {
                let reason = "MATLAB files are read, but not written".to_owned();
                return Err(Error::Unwritable { format, reason });
            }
            _ => named::table(self, format, &mut notes)?,
        };
        Ok((table, notes))
    }
}

/// [`mlc_formats::write_atomically`], with this crate's error.
///
/// # Errors
/// [`Error::Io`]. The old file is then left as it was.
pub fn write_atomically(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<(), Error> {
    Ok(mlc_formats::write_atomically(path.as_ref(), fill)?)
}
