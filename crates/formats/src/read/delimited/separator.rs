//! Choosing the separator from the first rows.

use super::records::{Records, SyntaxError};
use crate::cell::Cell;
use crate::error::ReadError;
use crate::original::{line_ends, raw_cell};
use crate::quoting::unquote;
use crate::read::header::{Expected, Record, SAMPLE_ROWS, commonest_width, loosely};
use crate::read::options::ReadOptions;
use crate::read::text::Chunk;

/// The later is preferred when two fit equally well.
const SEPARATORS: [u8; 4] = *b"|,;\t";
/// Stands in for the separator of a file with one column.
pub(super) const NO_SEPARATOR: u8 = 0x1f;

/// The first records that are not blank, under one separator.
pub(super) struct Sample<'a> {
    pub(super) separator: u8,
    pub(super) records: Vec<Record<'a>>,
    /// Where each starts in the text.
    pub(super) starts: Vec<usize>,
    /// Whether more text would not have made it longer.
    pub(super) is_full: bool,
    /// What cut it short.
    pub(super) error: Option<SyntaxError>,
}

impl<'a> Sample<'a> {
    fn new(chunk: &'a Chunk, separator: u8, at: usize) -> Self {
        const BYTES: usize = 128 << 10;
        let (records, starts) = (Vec::new(), Vec::new());
        let mut sample = Self { separator, records, starts, is_full: true, error: None };
        let (mut reader, mut bounds) = (Records::new(chunk, separator, at), Vec::new());
        let (text, mut line, mut counted) = (chunk.text.as_str(), chunk.first_line, 0);
        while sample.records.len() < if reader.at < BYTES { SAMPLE_ROWS } else { 5 } {
            let start = reader.at;
            bounds.clear();
            match reader.read(&mut bounds) {
                Ok(true) => {}
                Ok(false) => return Self { is_full: chunk.is_last, ..sample },
                Err(error) => return Self { error: Some(error), ..sample },
            }
            line += line_ends(&text.as_bytes()[std::mem::replace(&mut counted, start)..start]);
            let cell =
                |col| Cell::Text(unquote(raw_cell(text, &bounds, col))).trimmed().into_text();
            let record = Record { line, cells: (0..bounds.len() - 1).map(cell).collect() };
            if record.filled() > 0 {
                sample.records.push(record);
                sample.starts.push(start);
            }
        }
        sample
    }

    /// How many records have the commonest width, and whether the first is one of them.
    fn fit(&self) -> (usize, bool) {
        match commonest_width(&self.records) {
            (0 | 1, _) => (0, false),
            (width, count) => (count, self.records[0].cells.len() == width),
        }
    }

    /// Whether each comma in the cells could be a decimal mark or punctuation.
    fn commas_are_inner(&self) -> bool {
        let is_inner = |cell: &str, at: usize| {
            let (before, after) = (cell[..at].bytes().next_back(), cell.as_bytes().get(at + 1));
            matches!((before, after), (_, Some(b' ')) | (Some(b'0'..=b'9'), Some(b'0'..=b'9')))
        };
        let mut cells = self.records.iter().flat_map(|record| &record.cells);
        cells.all(|cell| cell.match_indices(',').all(|(at, _)| is_inner(cell, at)))
    }
}

pub(super) fn choose<'a>(
    chunk: &'a Chunk,
    expected: &Expected,
    options: &ReadOptions,
) -> Result<Sample<'a>, ReadError> {
    // Excel writes and obeys a first line such as `sep=;`.
    let first_line = chunk.text.split(['\n', '\r']).next().unwrap_or_default();
    if let Some(&[separator @ (b'\t' | b' '..=b'~'), ..]) =
        first_line.trim_start_matches('"').strip_prefix("sep=").map(str::as_bytes)
    {
        return Ok(Sample::new(chunk, separator, first_line.len()));
    }
    let is_only_name = |name: &String| loosely(name) == loosely(&unquote(first_line));
    if options.single_column && options.expected_names.first().is_some_and(is_only_name) {
        return Ok(Sample::new(chunk, NO_SEPARATOR, 0));
    }
    let samples = SEPARATORS.map(|separator| Sample::new(chunk, separator, 0));
    let [_, commas, semicolons, tabs] = &samples;
    if options.no_header
        && commas.fit() == semicolons.fit()
        && commas.fit() > tabs.fit()
        && !semicolons.commas_are_inner()
    {
        return Err(ReadError::new(
            "both `,` and `;` could separate the cells; say which with a first line of sep=, or sep=;",
        ));
    }
    let rank = |sample: &Sample<'_>| {
        let top = sample.records.first().filter(|top| top.cells.len() > 1 && !options.no_header);
        let is_named = top.is_some_and(|top| expected.count_in(&top.cells) > 0);
        (is_named, sample.fit(), sample.fit().0 == 0 && sample.separator == b',')
    };
    Ok(samples.into_iter().max_by_key(rank).expect("there are several separators"))
}
