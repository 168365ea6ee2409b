//! Writing a data set in another format, or refusing where values would be lost.

mod arff;
mod delimited;
mod fields;
mod jsonl;
mod libsvm;

use std::io::{self, Write};
use std::path::Path;

use crate::{Dataset, Error, Format, write_atomically};

/// Writes a data set that has passed its format's checks.
type Writer<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

impl Dataset {
    /// Writes the data in the format that the extension names: `arff`, `csv`, `tsv`, `jsonl`, `svm`,
    /// or `xc` or `txt` for LIBSVM with a header. A further `.gz` or `.bz2` packs it.
    ///
    /// The file appears whole or not at all. Returns notes for the user on what the format could
    /// not keep, such as names.
    ///
    /// # Errors
    /// [`Error::Unwritable`] if the format cannot hold every value, [`Error::Invalid`] for an
    /// unknown extension, or [`Error::Io`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let path = path.as_ref();
        let name = path.to_string_lossy().to_ascii_lowercase();
        let is_txt = [".txt", ".txt.gz", ".txt.bz2"].iter().any(|end| name.ends_with(end));
        let format = Format::of_path(path).or(is_txt.then_some(Format::Xc)).ok_or_else(|| {
            Error::Invalid(format!(
                "{} must end in .arff, .csv, .tsv, .jsonl, .svm or .xc",
                path.display()
            ))
        })?;
        let mut notes = Vec::new();
        let write = self.writer(format, &mut notes)?;
        write_atomically(path, |output| {
            if name.ends_with(".gz") {
                let packer = flate2::write::GzEncoder::new(output, flate2::Compression::default());
                buffered(packer, write)?.try_finish()
            } else if name.ends_with(".bz2") {
                let packer = bzip2::write::BzEncoder::new(output, bzip2::Compression::default());
                buffered(packer, write)?.try_finish()
            } else {
                write(output)
            }
        })?;
        Ok(notes)
    }

    /// Like [`Self::write`], to a stream, which should be buffered.
    ///
    /// # Errors
    /// [`Error::Unwritable`] before anything is written, or [`Error::Io`].
    pub fn write_to(&self, output: &mut dyn Write, format: Format) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        let written = self.writer(format, &mut notes)?(output);
        written.map_err(|source| Error::Io {
            action: "write",
            path: "the output".into(),
            source,
        })?;
        Ok(notes)
    }

    /// The format in which to write a part of this data: that of its file if possible, else ARFF.
    pub fn output_format(&self) -> Format {
        self.format()
            .filter(|&format| self.writer(format, &mut Vec::new()).is_ok())
            .unwrap_or(Format::Arff)
    }

    fn writer(&self, format: Format, notes: &mut Vec<String>) -> Result<Writer<'_>, Error> {
        match format {
            Format::Arff => arff::writer(self, notes),
            Format::Csv | Format::Tsv => delimited::writer(self, format, notes),
            Format::Jsonl => jsonl::writer(self, notes),
            Format::Libsvm | Format::Xc => libsvm::writer(self, format, notes),
            Format::Mat => Err("MATLAB files are read, but not written".to_owned()),
        }
        .map_err(|reason| Error::Unwritable { format, reason })
    }
}

fn buffered<W: Write>(output: W, write: Writer<'_>) -> io::Result<W> {
    let mut buffer = io::BufWriter::with_capacity(1 << 16, output);
    write(&mut buffer)?;
    buffer.into_inner().map_err(io::IntoInnerError::into_error)
}
