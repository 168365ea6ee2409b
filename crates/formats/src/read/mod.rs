//! Reading a table from any format, whole or in batches.

mod arff;
mod delimited;
mod fasttext;
mod header;
mod json;
mod libsvm;
mod mat;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod parser;
mod source;
mod text;
#[cfg(feature = "workbook")]
mod workbook;

use std::path::{Path, PathBuf};

use self::parser::Parser;
use self::source::Source;
use self::text::TextReader;
use crate::error::{Error, ReadError};
use crate::format::Format;
use crate::table::Table;

pub use self::arff::mulan_columns;
pub use self::options::ReadOptions;

/// Reads a file, which may be packed with gzip or bzip2. The path `-` is standard input.
///
/// # Errors
/// [`Error::Content`] with the line and the cause, [`Error::Io`], or [`Error::Invalid`] for an
/// unknown encoding.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Table, Error> {
    let path = path.as_ref();
    read_whole(Source::open(path), path, options)
}

/// Like [`read`], for content that is in memory.
///
/// `name` stands for the path: in messages, for its extension, and to find a Mulan XML file.
///
/// # Errors
/// As [`read`].
pub fn parse(
    content: &[u8],
    name: impl AsRef<Path>,
    options: &ReadOptions,
) -> Result<Table, Error> {
    read_whole(Source::new(Box::new(content), Some(content.len())), name.as_ref(), options)
}

fn read_whole(
    source: Result<Source<'_>, ReadError>,
    path: &Path,
    options: &ReadOptions,
) -> Result<Table, Error> {
    let encoding = options.text_encoding()?;
    let table = source.and_then(|source| match binary_format(&source, path, options)? {
        Some(format) => read_binary(source, format, options),
        None => {
            let chunk = TextReader::new(source, encoding).whole()?;
            let parsed = Parser::default().parse(&chunk, path, options)?;
            parsed
                .map(|(table, _)| table)
                .ok_or_else(|| ReadError::new("there are no rows of data"))
        }
    });
    Ok(Table { path: path.to_owned(), ..table.map_err(|error| error.in_file(path))? })
}

/// The content decides, except that a damaged file gets the message of the format that it claims.
/// Many programs export text under the name of a workbook.
fn binary_format(
    source: &Source<'_>,
    path: &Path,
    options: &ReadOptions,
) -> Result<Option<Format>, ReadError> {
    let named = Format::of_path(path).filter(|&format| format != Format::Workbook);
    let is_binary = |format: &_| matches!(format, Format::Mat | Format::Parquet | Format::Workbook);
    Ok(source.binary_format()?.or(options.format.or(named).filter(is_binary)))
}

fn read_binary(
    source: Source<'_>,
    format: Format,
    options: &ReadOptions,
) -> Result<Table, ReadError> {
    let table = match format {
        Format::Mat => mat::read(&source.into_bytes()?, options),
        #[cfg(feature = "parquet")]
        Format::Parquet => parquet::read(source.into_bytes()?.into()),
        #[cfg(feature = "workbook")]
        Format::Workbook => workbook::read(source.into_bytes()?.into(), options),
        _ => {
            let feature = if format == Format::Parquet { "parquet" } else { "workbook" };
            Err(ReadError::new(format!("reading .{format} needs the cargo feature `{feature}`")))
        }
    };
    Ok(Table { format: Some(format), ..table? })
}

/// Reads a file in tables of about `rows` rows at most, with memory that does not grow with it.
///
/// From a pipe, a table holds the rows that have arrived. There is always a first table, even if it
/// has no rows. Workbooks and MATLAB files are read whole, and handed out in parts.
///
/// # Errors
/// As [`read`], here or from the iterator, which then ends.
pub fn batches(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    rows: usize,
) -> Result<Batches, Error> {
    let (path, rows, encoding) = (path.as_ref(), rows.max(1), options.text_encoding()?);
    let open = || -> Result<Tables, ReadError> {
        let source = Source::open(path)?;
        Ok(match binary_format(&source, path, options)? {
            #[cfg(feature = "parquet")]
            Some(Format::Parquet) if source.size.is_some() => {
                Box::new(parquet::batches(std::fs::File::open(path)?, rows)?)
            }
            Some(format) => Box::new(parts(read_binary(source, format, options)?, rows).map(Ok)),
            None => {
                let reader = TextReader::new(source, encoding);
                Box::new(parser::batches(reader, path.to_owned(), options.clone(), rows))
            }
        })
    };
    let tables = Some(open().map_err(|error| error.in_file(path))?);
    Ok(Batches { tables, path: path.to_owned(), rows: 0 })
}

fn parts(whole: Table, rows: usize) -> impl Iterator<Item = Table> {
    (0..whole.rows.max(1)).step_by(rows).map(move |start| {
        let part: Vec<usize> = (start..whole.rows).take(rows).collect();
        let notes = if start == 0 { whole.notes.clone() } else { Vec::new() };
        Table { notes, ..whole.select_rows(&part) }
    })
}

type Tables = Box<dyn Iterator<Item = Result<Table, ReadError>> + Send>;

/// The tables that [`batches`] reads.
pub struct Batches {
    tables: Option<Tables>,
    path: PathBuf,
    rows: usize,
}

impl Iterator for Batches {
    type Item = Result<Table, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.tables.as_mut()?.next()? {
            Ok(table) => {
                let first_row = self.rows;
                self.rows += table.rows;
                Ok(Table { first_row, path: self.path.clone(), ..table })
            }
            Err(error) => {
                self.tables = None;
                Err(error.in_file(&self.path))
            }
        })
    }
}
