//! CSV and its kin. Cells are located, but not copied.

mod records;
mod separator;

use std::ops::Range;

use rayon::prelude::*;

use self::records::{Records, SyntaxError};
use self::separator::{NO_SEPARATOR, Sample};
use super::header::{self, Expected};
use super::options::ReadOptions;
use super::text::Chunk;
use crate::cell::Cell;
use crate::column::{Column, Values};
use crate::error::{ReadError, counted};
use crate::format::Format;
use crate::limits;
use crate::original::{Delimited, Original, line_ends, raw_cell};
use crate::quoting::unquote;
use crate::table::Table;

/// Enough lines to find the header in.
pub(super) const SAMPLE_LINES: usize = 4 * header::SAMPLE_ROWS;
/// Rows may leave out this many nameless columns at the end, which stray separators make.
const MOST_SPARE_COLUMNS: usize = 32;

pub(super) struct Parser {
    separator: u8,
    /// The header's cells, or as many blanks as the first row has cells.
    names: Vec<String>,
    no_header: bool,
    keep_blank_rows: bool,
    /// What only the first chunk has.
    top: Option<Top>,
}

#[derive(Default)]
struct Top {
    header: Option<Vec<u32>>,
    /// Where the rows start.
    body: usize,
    notes: Vec<String>,
}

/// The rows that start within some span of the text.
#[derive(Default)]
struct Rows {
    bounds: Vec<u32>,
    repeated_headers: usize,
    /// Where the record after them starts.
    end: usize,
}

fn with_line(chunk: &Chunk, (at, message): SyntaxError) -> ReadError {
    ReadError::at(chunk.first_line + line_ends(&chunk.text.as_bytes()[..at]), message)
}

impl Parser {
    pub(super) fn start(chunk: &Chunk, options: &ReadOptions) -> Result<Option<Self>, ReadError> {
        let (expected, no_header) = (Expected::new(options), options.no_header);
        let mut sample = separator::choose(chunk, &expected, options)?;
        if let Some(error) = sample.error.take() {
            return Err(with_line(chunk, error));
        }
        let at = header::find(&sample.records, &expected, no_header);
        // A pipe's first row is answered at once, if the header above it is beyond doubt.
        let is_settled = match &sample.records[at..] {
            [_, ..] if no_header => true,
            [top, _, ..] => expected.is_empty() || expected.count_in(&top.cells) > 0,
            _ => false,
        };
        if !(is_settled || sample.is_full) {
            return Ok(None);
        }
        let first =
            sample.records.get(at).ok_or_else(|| ReadError::new("there are no rows of data"))?;
        let mut top = Top { body: sample.starts[at], ..Top::default() };
        top.notes.extend((at > 0).then(|| header::title_note(first.line)));
        let mut names = vec![String::new(); first.cells.len()];
        if !no_header {
            names = first.cells.iter().map(|name| name.to_string()).collect();
            if has_row_names(chunk, &sample, at) {
                names.insert(0, String::new());
            } else {
                header::check(&sample.records[at..])?;
            }
            let mut records = Records::new(chunk, sample.separator, top.body);
            records.read(top.header.insert(Vec::new())).map_err(|error| with_line(chunk, error))?;
            top.body = records.at;
        }
        let (separator, keep_blank_rows) = (sample.separator, options.keep_blank_rows);
        Ok(Some(Self { separator, names, no_header, keep_blank_rows, top: Some(top) }))
    }

    pub(super) fn parse(&mut self, chunk: &Chunk) -> Result<(Table, usize), ReadError> {
        let Top { header, body, mut notes } = self.top.take().unwrap_or_default();
        if chunk.text.len() > limits::DENSE_CELLS {
            let ends = memchr::memchr2_iter(self.separator, b'\n', chunk.text.as_bytes());
            limits::check("cells", ends.count(), limits::DENSE_CELLS)?;
        }
        let Rows { bounds, repeated_headers, end } = self.read_rows(chunk, body)?;
        notes.extend(header::repeats_note(repeated_headers));
        let mut csv = Delimited {
            text: chunk.text.clone(),
            first_line: chunk.first_line,
            separator: if self.separator == NO_SEPARATOR { b',' } else { self.separator },
            width: self.names.len(),
            bounds,
            header,
            is_whole: true,
            needs_mark: chunk.needs_mark,
        };
        let rows = csv.bounds.len() / (csv.width + 1);
        limits::check("rows", rows, limits::ROWS)?;
        // Without a header, one batch cannot tell a spare column from one that is blank so far.
        if !self.no_header || chunk.is_last && chunk.first_line == 1 {
            drop_spare_columns(&mut csv, &self.names, rows);
        }
        let column = |col: usize| {
            let name = if self.no_header { (col + 1).to_string() } else { self.names[col].clone() };
            Column::new(name, Values::Delimited(col))
        };
        let table = Table::from_header(rows, (0..csv.width).map(column).collect());
        let format = Some(if self.separator == b'\t' { Format::Tsv } else { Format::Csv });
        let original = Original::Delimited(csv);
        let table = Table { format, notes, no_header: self.no_header, original, ..table };
        Ok((table, end.min(chunk.text.len())))
    }

    /// The bounds of every row from `first` on.
    ///
    /// Jobs start at line ends, on the guess that these are not inside quotes. A job that does not
    /// start where the one before it ended is done again.
    fn read_rows(&self, chunk: &Chunk, first: usize) -> Result<Rows, ReadError> {
        const JOB_BYTES: usize = 256 << 10;
        let text = chunk.text.as_str();
        // Empty lines at the end of a file are never rows.
        let last = if chunk.is_last { text.trim_end_matches(['\n', '\r']) } else { text }.len();
        let mut cuts = vec![first];
        while let Some(rest) = text.as_bytes().get(cuts[cuts.len() - 1] + JOB_BYTES..last)
            && let Some(line_end) = memchr::memchr(b'\n', rest)
        {
            cuts.push(last - rest.len() + line_end + 1);
        }
        cuts.push(last);
        let guesses: Vec<_> =
            cuts.par_windows(2).map(|cut| self.read_span(chunk, cut[0]..cut[1])).collect();

        let mut all = Rows { end: first, ..Rows::default() };
        all.bounds.reserve(guesses.iter().flatten().map(|rows| rows.bounds.len()).sum());
        for (guess, &[from, to]) in guesses.into_iter().zip(cuts.array_windows()) {
            let rows = if all.end == from { guess } else { self.read_span(chunk, all.end..to) };
            let rows = rows.map_err(|error| with_line(chunk, error))?;
            all.bounds.extend(rows.bounds);
            all.repeated_headers += rows.repeated_headers;
            all.end = rows.end;
        }
        Ok(all)
    }

    /// Reads rows, and brings each to the width of the first.
    fn read_span(&self, chunk: &Chunk, span: Range<usize>) -> Result<Rows, SyntaxError> {
        let (names, width) = (&self.names, self.names.len());
        let nameless = names.iter().rev().take_while(|name| !self.no_header && name.is_empty());
        let needed = width - nameless.count().min(MOST_SPARE_COLUMNS);
        let mut records = Records::new(chunk, self.separator, span.start);
        let (mut bounds, mut row_start, mut repeated_headers) = (Vec::new(), 0, 0);
        while records.at < span.end && records.read(&mut bounds)? {
            let row = &bounds[row_start..];
            let cells = row.len() - 1;
            let cell =
                |col| Cell::Text(unquote(raw_cell(&chunk.text, row, col))).trimmed().into_text();
            let leading = cell(0);
            let is_blank = leading.is_empty() && (1..cells).all(|col| cell(col).is_empty());
            let is_comment = cells == 1 && width > 1 && leading.starts_with("# ");
            // Files that were joined end to end repeat their header.
            let is_header = !is_blank
                && (2..=width).contains(&cells)
                && leading == names[0]
                && (1..cells).all(|col| cell(col) == names[col]);
            if is_blank && !(self.keep_blank_rows && cells >= needed) || is_comment || is_header {
                repeated_headers += usize::from(is_header);
                bounds.truncate(row_start);
                continue;
            }
            if cells < needed || (width..cells).any(|col| !cell(col).is_empty()) {
                return Err((row[0] as usize, ragged(cells, width, self.separator)));
            }
            row_start += width + 1;
            bounds.truncate(row_start);
            while bounds.len() < row_start {
                bounds.push(bounds[bounds.len() - 1].saturating_add(1));
            }
        }
        Ok(Rows { bounds, repeated_headers, end: records.at })
    }
}

/// Whether the header is one cell short because the first column names the rows, as R writes it.
///
/// Unquoted separators in a cell look alike, so the names must be quoted or be the rows' numbers.
fn has_row_names(chunk: &Chunk, sample: &Sample<'_>, at: usize) -> bool {
    let (width, rows) = (sample.records[at].cells.len() + 1, &sample.records[at + 1..]);
    let mut names: Vec<&str> = rows.iter().map(|row| &*row.cells[0]).collect();
    let are_numbers = names.iter().zip(1..).all(|(name, number)| name.parse() == Ok(number));
    let are_quoted = sample.starts[at..].iter().all(|&start| chunk.text[start..].starts_with('"'));
    names.sort_unstable();
    rows.iter().all(|row| row.cells.len() == width)
        && rows.iter().any(|row| !row.cells[width - 1].is_empty())
        && names.is_sorted_by(|a, b| a < b)
        && (are_quoted || are_numbers && rows.len() > 1 || sample.separator == b'\t')
}

fn ragged(cells: usize, width: usize, separator: u8) -> String {
    let hint = match char::from(separator) {
        _ if cells < width => "is it cut short?".to_owned(),
        '\t' => "a cell with a tab in it needs quotes".to_owned(),
        separator => format!("a cell with `{separator}` in it needs quotes"),
    };
    format!(
        "the row has {}, but the table has {}; {hint}",
        counted(cells, "cell"),
        counted(width, "column")
    )
}

/// Drops the columns at the end that have neither a name nor a value.
fn drop_spare_columns(csv: &mut Delimited, names: &[String], rows: usize) {
    let is_blank = |row, col| unquote(raw_cell(&csv.text, csv.row(row), col)).trim().is_empty();
    let is_used = |col: usize| !names[col].is_empty() || !(0..rows).all(|row| is_blank(row, col));
    let width = (0..csv.width).rposition(is_used).map_or(0, |last| last + 1);
    if width < csv.width {
        csv.bounds = (0..rows).flat_map(|row| &csv.row(row)[..=width]).copied().collect();
        csv.header.iter_mut().for_each(|header| header.truncate(width + 1));
        csv.width = width;
    }
}
