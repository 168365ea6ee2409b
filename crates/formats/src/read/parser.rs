//! Telling the text formats apart, and handing each chunk to the right one.

use std::path::{Path, PathBuf};

use super::options::ReadOptions;
use super::text::{Chunk, TextReader};
use super::{arff, delimited, fasttext, json, libsvm};
use crate::error::ReadError;
use crate::format::Format;
use crate::table::Table;

/// What the top of a file said about the rows under it.
#[derive(Default)]
pub(super) enum Parser {
    #[default]
    Undecided,
    Arff(arff::Parser),
    Delimited(delimited::Parser),
    FastText,
    Json(json::Parser),
    Libsvm(libsvm::Parser),
}

impl Parser {
    /// The finished rows of `chunk` and the bytes that they take, or `None` if its top is too short
    /// to tell how it is laid out.
    pub(super) fn parse(
        &mut self,
        chunk: &Chunk,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<Option<(Table, usize)>, ReadError> {
        if let Self::Undecided = self {
            *self = Self::start(chunk, path, options)?.unwrap_or_default();
        }
        let all = |table| (table, chunk.text.len());
        Ok(Some(match self {
            Self::Undecided => return Ok(None),
            Self::Arff(parser) => all(parser.parse(chunk)?),
            Self::Delimited(parser) => parser.parse(chunk)?,
            Self::FastText => all(fasttext::parse(chunk, options)),
            Self::Json(parser) => parser.parse(chunk, options)?,
            Self::Libsvm(parser) => all(parser.parse(chunk)?),
        }))
    }

    fn start(chunk: &Chunk, path: &Path, options: &ReadOptions) -> Result<Option<Self>, ReadError> {
        if chunk.text.trim_start().is_empty() {
            return if chunk.is_last { Err(ReadError::new("the file is empty")) } else { Ok(None) };
        }
        Ok(match options.format.unwrap_or_else(|| recognise(&chunk.text, Format::of_path(path))) {
            Format::Arff => arff::Parser::start(chunk, path)?.map(Self::Arff),
            Format::FastText => Some(Self::FastText),
            Format::Jsonl => Some(Self::Json(json::Parser::default())),
            Format::Libsvm | Format::Xc => libsvm::Parser::start(chunk)?.map(Self::Libsvm),
            _ => delimited::Parser::start(chunk, options)?.map(Self::Delimited),
        })
    }
}

/// The format of a text file. An ARFF header is unmistakable, whatever the file is `named`.
fn recognise(text: &str, named: Option<Format>) -> Format {
    let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty());
    let first = lines.find(|line| !line.starts_with('%')).unwrap_or_default();
    let is_json = |rest: &str| rest.trim_start().starts_with(['"', '{', '}']);
    match named.filter(|&named| named != Format::Workbook) {
        _ if first.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("@relation")) => {
            Format::Arff
        }
        Some(named) => named,
        None if text.trim_start().strip_prefix(['{', '[']).is_some_and(is_json) => Format::Jsonl,
        None if fasttext::recognises(text) => Format::FastText,
        None if libsvm::recognises(text) => Format::Libsvm,
        None => Format::Csv,
    }
}

/// The tables of a text file. Only the first can be without rows.
pub(super) fn batches(
    mut reader: TextReader<'static>,
    path: PathBuf,
    options: ReadOptions,
    rows: usize,
) -> impl Iterator<Item = Result<Table, ReadError>> {
    let (mut parser, mut is_first, mut ended) = (Parser::default(), true, false);
    let mut next = move || {
        let mut unfinished = 0;
        while !ended {
            // The top of a file is judged from as many lines as when it is read whole.
            let most = if is_first { rows.max(delimited::SAMPLE_LINES) } else { rows };
            let chunk = reader.lines(most, unfinished)?;
            ended = chunk.is_last;
            let (table, used) = parser.parse(&chunk, &path, &options)?.unzip();
            reader.consume(used.unwrap_or(0));
            unfinished = chunk.text.len() - used.unwrap_or(0);
            if let Some(table) = table.filter(|table| table.rows > 0 || is_first && ended) {
                is_first = false;
                return Ok(Some(table));
            }
        }
        Ok(None)
    };
    std::iter::from_fn(move || next().transpose())
}
