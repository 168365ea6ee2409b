//! The top of a delimited file: its separator, any title, and its header.

use std::borrow::Cow;

use super::numbers::Reading;
use super::records::{Flaw, Records};
use super::sheet::{raw_cell, unquote};
use super::source::line_of;
use super::{Context, LabelColumns};
use crate::error::Fault;
use crate::names::match_names;

/// In order of preference when several fit equally well.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
/// Stands in for the separator of a file with one column.
const NO_SEPARATOR: u8 = 0x1f;

/// One of the first records that are not blank.
pub(super) struct Record<'a> {
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) cells: Vec<Cow<'a, str>>,
}

impl Record<'_> {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn names_any(&self, wanted: &[Cow<'_, str>]) -> bool {
        match_names(wanted, &self.cells).iter().any(Option::is_some)
    }
}

/// Where the table starts.
pub(super) struct Start<'a> {
    pub(super) separator: u8,
    /// The header or, if there is none, the first row.
    pub(super) first: Record<'a>,
    /// Whether anything but blank lines comes before it.
    pub(super) has_title: bool,
}

pub(super) fn find_start<'a>(
    text: &'a str,
    no_header: bool,
    context: &Context<'_>,
) -> Result<Start<'a>, Fault> {
    let wanted = wanted_names(context);
    let (separator, mut sample) = choose_separator(text, context, &wanted)?;
    let width = commonest_width(&sample).0;
    let most_filled = sample.iter().map(Record::filled).max().unwrap_or(0);
    let is_title = |at: usize| {
        let record = &sample[at];
        let (cells, filled) = (record.cells.len(), record.filled());
        let is_named = filled > 1 && record.names_any(&wanted);
        let is_comment = record.cells[0].starts_with('#')
            && record.cells[0] != "#"
            && (cells != width
                || !no_header
                    && !wanted.is_empty()
                    && !is_named
                    && record.cells[0].starts_with("# "));
        // A data frame's header leaves its first cell blank.
        let is_scant = 2 * filled <= most_filled && !(cells == 2 && record.cells[0].is_empty());
        let names_groups = filled < width
            && sample
                .get(at + 1)
                .is_some_and(|next| next.filled() > filled && next.names_any(&wanted));
        let looks_like_one = cells + 1 < width || is_scant || names_groups;
        is_comment || !no_header && looks_like_one && !is_named
    };
    let at = (0..sample.len()).find(|&at| !is_title(at)).unwrap_or(0);
    if let Some([header, next]) = sample.get(at..at + 2)
        && !no_header
        && looks_like_data(header, next)
    {
        let message = "this should be the header, but looks like data; if it is, pass --no-header";
        return Err(Fault::at(line_of(text.as_bytes(), header.start), message));
    }
    if sample.is_empty() {
        return Err(Fault::new("there are no rows of data"));
    }
    Ok(Start { separator, first: sample.swap_remove(at), has_title: at > 0 })
}

/// Some names that the header is known to hold. Numbers are left out, as data could hold them too.
fn wanted_names<'a>(context: &Context<'a>) -> Vec<Cow<'a, str>> {
    let options = context.options;
    let mut names: Vec<Cow<'_, str>> =
        options.tags.iter().chain(&options.id).map(Into::into).collect();
    if let Some(LabelColumns::Named(labels)) = &options.labels {
        names.extend(labels.iter().map(Into::into));
    }
    if let Some(training) = context.training {
        names.extend(training.numbers.iter().take(3));
        names.extend(training.texts.iter().chain(&training.categories).map(|&name| name.into()));
    }
    names.retain(|name| Reading::of(name).is_none());
    names
}

fn choose_separator<'a>(
    text: &'a str,
    context: &Context<'_>,
    wanted: &[Cow<'_, str>],
) -> Result<(u8, Vec<Record<'a>>), Fault> {
    // Excel writes and obeys a first line such as `sep=;`.
    let first_line = text.split(['\n', '\r']).next().unwrap_or_default();
    if let Some(&[separator @ (b'\t' | b' '..=b'~'), ..]) =
        first_line.trim_start_matches('"').strip_prefix("sep=").map(str::as_bytes)
    {
        return Ok((separator, sample(text, separator, first_line.len())?));
    }
    // A model of one column may be given bare lines under that column's name, commas and all.
    if context.training.is_some()
        && match_names(wanted, &[unquote(first_line)]).contains(&Some(0))
        && wanted.len() == 1
    {
        return Ok((NO_SEPARATOR, sample(text, NO_SEPARATOR, 0)?));
    }
    let fit = |records: &[Record<'_>]| match commonest_width(records) {
        (0 | 1, _) => (0, false),
        (width, count) => (count, records[0].cells.len() == width),
    };
    let samples = SEPARATORS
        .iter()
        .rev()
        .map(|&separator| (separator, sample_until_flaw(text, separator, 0).0));
    let best =
        samples.max_by_key(|(_, records)| fit(records)).filter(|(_, records)| fit(records).0 > 0);
    let separator = best.map_or(b',', |(separator, _)| separator);
    Ok((separator, sample(text, separator, 0)?))
}

fn sample(text: &str, separator: u8, at: usize) -> Result<Vec<Record<'_>>, Fault> {
    let (records, flaw) = sample_until_flaw(text, separator, at);
    flaw.map_or(Ok(records), |(at, message)| Err(Fault::at(line_of(text.as_bytes(), at), message)))
}

fn sample_until_flaw(text: &str, separator: u8, at: usize) -> (Vec<Record<'_>>, Option<Flaw>) {
    const RECORDS: usize = 60;
    const BYTES: usize = 128 << 10;
    let (mut records, mut sample, mut bounds) =
        (Records::new(text, separator, at), Vec::new(), Vec::new());
    while sample.len() < if records.at < BYTES { RECORDS } else { 5 } {
        let start = records.at;
        bounds.clear();
        match records.read(&mut bounds) {
            Ok(true) => {}
            end => return (sample, end.err()),
        }
        let cells =
            (0..bounds.len() - 1).map(|col| unquote(raw_cell(text, &bounds, col))).collect();
        sample.extend(
            Some(Record { start, end: records.at, cells }).filter(|record| record.filled() > 0),
        );
    }
    (sample, None)
}

/// The commonest number of cells, the larger if two tie, and how many records have it.
fn commonest_width(records: &[Record<'_>]) -> (usize, usize) {
    let mut widths: Vec<usize> = records.iter().map(|record| record.cells.len()).collect();
    widths.sort_unstable();
    let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    commonest.map_or((0, 0), |same| (same[0], same.len()))
}

/// Whether a supposed header has numbers above numbers, and no name above any.
fn looks_like_data(header: &Record<'_>, next: &Record<'_>) -> bool {
    let number = |cell: &str| Reading::of(cell).map(|reading| reading.any());
    let above_numbers = header
        .cells
        .iter()
        .zip(&next.cells)
        .filter(|(above, below)| !above.is_empty() && number(below).is_some());
    let Some(numbers) = above_numbers.map(|(above, _)| number(above)).collect::<Option<Vec<f64>>>()
    else {
        return false;
    };
    // Columns may be named by position, by year or by wavelength, but then the names rise.
    let rising = numbers.is_sorted_by(|a, b| a < b);
    let are_years = numbers.iter().all(|number| (1900.0..2100.0).contains(number));
    let consecutive = numbers.array_windows().all(|[a, b]| b - a == 1.0);
    let are_names = rising && (are_years || numbers.len() >= if consecutive { 3 } else { 8 });
    !are_names
}
