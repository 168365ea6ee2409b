//! CSV and its kin, from text to a [`Sheet`].

use std::ops::Range;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Context;
use super::numbers::{Reading, known_unit};
use super::preamble::{Start, find_start};
use super::records::{Flaw, Records};
use super::sheet::{Sheet, Syntax, raw_cell, unquote};
use super::source::line_of;
use crate::dataset::Origin;
use crate::error::{Fault, counted, quoted};
use crate::spelling::fold;
use crate::{Format, limits};

const MOST_SPARE_COLUMNS: usize = 32;

pub(super) fn read<'a>(
    text: &'a str,
    context: &Context<'_>,
    origin: &mut Origin,
) -> Result<Sheet<'a>, Fault> {
    let trained_without =
        context.training.is_some_and(|training| training.layout.headerless.is_some());
    let no_header = context.options.no_header || trained_without;
    let start = find_start(text, no_header, context)?;
    let first_line = line_of(text.as_bytes(), start.first.start);
    if start.has_title {
        origin
            .notes
            .push(format!("the table starts on line {first_line}; what is above it was skipped"));
    }
    let bounds = read_rows(text, &start, no_header, origin)?;
    let names = start.first.cells.iter().map(|name| name.to_string()).collect();
    let mut sheet =
        Sheet { names, text: text.into(), bounds, syntax: Syntax::Delimited(start.separator) };
    drop_spare_columns(&mut sheet);
    if no_header {
        sheet.names = numbered_columns(sheet.names.len(), context)
            .map_err(|message| Fault::at(first_line, message))?;
        origin.layout.headerless = Some(sheet.names.len());
    } else {
        name_columns(&mut sheet.names).map_err(|message| Fault::at(first_line, message))?;
        drop_units(&mut sheet, origin);
    }
    drop_totals(&mut sheet, origin);
    origin.format = Some(if start.separator == b'\t' { Format::Tsv } else { Format::Csv });
    Ok(sheet)
}

/// The rows that start within some span of the text.
#[derive(Default)]
struct Rows {
    bounds: Vec<u32>,
    repeated_headers: usize,
    /// Where the record after them starts.
    end: usize,
}

/// The bounds of every row.
///
/// Jobs start at line ends, on the guess that these are not inside quotes. A job that does not
/// start where the one before it ended is done again.
fn read_rows(
    text: &str,
    start: &Start<'_>,
    no_header: bool,
    origin: &mut Origin,
) -> Result<Vec<u32>, Fault> {
    const JOB_BYTES: usize = 256 << 10;
    let first = if no_header { start.first.start } else { start.first.end };
    let mut cuts = vec![first];
    while let Some(rest) = text.as_bytes().get(cuts[cuts.len() - 1] + JOB_BYTES..)
        && let Some(line_end) = memchr::memchr(b'\n', rest)
    {
        cuts.push(text.len() - rest.len() + line_end + 1);
    }
    cuts.push(text.len());
    let guesses: Vec<_> =
        cuts.par_windows(2).map(|cut| read_span(text, cut[0]..cut[1], start, no_header)).collect();

    let mut all = Rows { end: first, ..Rows::default() };
    all.bounds.reserve(guesses.iter().flatten().map(|rows| rows.bounds.len()).sum());
    for (guess, &[from, to]) in guesses.into_iter().zip(cuts.array_windows()) {
        let rows =
            if all.end == from { guess } else { read_span(text, all.end..to, start, no_header) };
        let rows =
            rows.map_err(|(at, message)| Fault::at(line_of(text.as_bytes(), at), message))?;
        all.bounds.extend(rows.bounds);
        all.repeated_headers += rows.repeated_headers;
        all.end = rows.end;
    }
    limits::check("cells", all.bounds.len(), limits::DENSE_CELLS)?;
    if all.repeated_headers > 0 {
        origin
            .notes
            .push(format!("skipped {} repeating the header", counted(all.repeated_headers, "row")));
    }
    Ok(all.bounds)
}

/// Reads rows, and brings each to the width of the first.
fn read_span(
    text: &str,
    span: Range<usize>,
    start: &Start<'_>,
    no_header: bool,
) -> Result<Rows, Flaw> {
    let (first, width) = (&start.first.cells, start.first.cells.len());
    // Rows may leave out a few nameless columns at the end, which stray separators make.
    let nameless = first.iter().rev().take_while(|name| !no_header && name.is_empty()).count();
    let needed = width - nameless.min(MOST_SPARE_COLUMNS);
    let mut records = Records::new(text, start.separator, span.start);
    let (mut bounds, mut row_start, mut repeated_headers) = (Vec::new(), 0, 0);
    while records.at < span.end && records.read(&mut bounds)? {
        let row = &bounds[row_start..];
        let (cells, cell) = (row.len() - 1, |col| unquote(raw_cell(text, row, col)));
        let leading = cell(0);
        let is_blank = leading.is_empty() && (1..cells).all(|col| cell(col).is_empty());
        let is_comment = cells == 1 && width > 1 && leading.starts_with("# ");
        // Files that were joined end to end repeat their header.
        let is_header = !no_header
            && cells == width
            && width > 1
            && leading == first[0]
            && (1..width).all(|col| cell(col) == first[col]);
        if is_blank || is_comment || is_header {
            repeated_headers += usize::from(is_header);
            bounds.truncate(row_start);
            continue;
        }
        if cells < needed || (width..cells).any(|col| !cell(col).is_empty()) {
            return Err((row[0] as usize, ragged(cells, width, start.separator)));
        }
        row_start += width + 1;
        bounds.truncate(row_start);
        while bounds.len() < row_start {
            bounds.push(bounds[bounds.len() - 1].saturating_add(1));
        }
    }
    Ok(Rows { bounds, repeated_headers, end: records.at })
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
fn drop_spare_columns(sheet: &mut Sheet<'_>) {
    let is_used = |col: usize| {
        !sheet.names[col].is_empty()
            || (0..sheet.rows()).any(|row| !sheet.cell(row, col).is_empty())
    };
    let width = (0..sheet.names.len()).rposition(is_used).map_or(0, |last| last + 1);
    if width < sheet.names.len() {
        sheet.bounds =
            (0..sheet.rows()).flat_map(|row| &sheet.row_bounds(row)[..=width]).copied().collect();
        sheet.names.truncate(width);
    }
}

/// Names blank columns as pandas does, and refuses a name that is used twice.
fn name_columns(names: &mut [String]) -> Result<(), String> {
    for (col, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = format!("Unnamed: {col}");
    }
    let mut seen = HashSet::default();
    match names.iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(format!("two columns are called {}; rename one", quoted(name))),
        None => Ok(()),
    }
}

/// `1`, `2`, …, skipping the training file's label columns if this file comes without them.
fn numbered_columns(width: usize, context: &Context<'_>) -> Result<Vec<String>, String> {
    let numbered = |count: usize| (1..=count).map(|col| col.to_string());
    let Some(layout) = context.training.map(|training| training.layout) else {
        return Ok(numbered(width).collect());
    };
    let Some(trained) = layout.headerless else {
        return Err("the model matches columns by name, so this file needs a header".to_owned());
    };
    let labels = if layout.tags.is_some() { layout.tags.as_slice() } else { &layout.labels };
    let labels: HashSet<&String> = labels.iter().collect();
    let unlabelled = trained.saturating_sub(labels.len());
    if width == trained {
        Ok(numbered(width).collect())
    } else if width == unlabelled {
        Ok(numbered(trained).filter(|name| !labels.contains(name)).take(width).collect())
    } else {
        Err(format!(
            "the model was trained without a header, so this file needs the same {trained} columns, \
             or the {unlabelled} that are not labels, but it has {width}"
        ))
    }
}

/// Drops a first row that gives the units of numeric columns, such as `kg`, `[%]` or a dash for none.
fn drop_units(sheet: &mut Sheet<'_>, origin: &mut Origin) {
    let is_unit = |col| {
        let cell = sheet.cell(0, col);
        let unit = cell.trim_matches(['(', ')', '[', ']']);
        unit.is_empty()
            || unit == "-"
            || known_unit(unit).is_some() && Reading::of(&sheet.cell(1, col)).is_some()
    };
    if sheet.rows() > 1 && sheet.names.len() > 1 && (0..sheet.names.len()).all(is_unit) {
        origin.notes.push(format!("line {} holds units and was skipped", sheet.line(0)));
        sheet.bounds.drain(..=sheet.names.len());
    }
}

/// Drops a last row that calls itself a total and has the sum of a column.
fn drop_totals(sheet: &mut Sheet<'_>, origin: &mut Origin) {
    const WORDS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "合计", "合計"];
    let Some(last @ 2..) = sheet.rows().checked_sub(1) else { return };
    let cols = 0..sheet.names.len();
    let is_total =
        |col| WORDS.contains(&fold(sheet.cell(last, col).trim_end_matches(':')).as_str());
    let is_sum = |col| {
        let reading = |row| Reading::of(&sheet.cell(row, col));
        let agrees = |number: fn(Reading) -> Option<f64>| {
            let sum: f64 = (0..last).filter_map(|row| number(reading(row)?)).sum();
            reading(last)
                .and_then(number)
                .is_some_and(|total| total != 0.0 && (total - sum).abs() <= 1e-3 * total.abs())
        };
        agrees(|reading| reading.point) || agrees(|reading| reading.comma)
    };
    if cols.clone().any(is_total) && cols.into_iter().any(is_sum) {
        origin.notes.push(format!("line {} holds totals and was skipped", sheet.line(last)));
        sheet.bounds.truncate(last * (sheet.names.len() + 1));
    }
}
