//! Finding the header among the first rows of a sheet, be it CSV or a workbook.

use std::borrow::Cow;

use foldhash::HashSet;

use super::options::ReadOptions;
use crate::error::{Problem, ReadError, counted};

/// How many rows that are not blank are looked at.
pub(super) const SAMPLE_ROWS: usize = 60;

/// One of the first rows that are not blank.
pub(super) struct Record<'a> {
    pub(super) line: usize,
    pub(super) cells: Vec<Cow<'a, str>>,
}

impl Record<'_> {
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Names that the header is known to hold. Numbers are left out, as data could hold them too.
pub(super) struct Expected(HashSet<String>);

impl Expected {
    pub(super) fn new(options: &ReadOptions) -> Self {
        let names = options.expected_names.iter().filter(|name| number(name).is_none());
        Self(names.map(|name| loosely(name)).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many of them are among `cells`.
    pub(super) fn count_in(&self, cells: &[impl AsRef<str>]) -> usize {
        if self.is_empty() {
            return 0;
        }
        let cells = cells.iter().map(|cell| loosely(cell.as_ref()));
        cells.filter(|cell| self.0.contains(cell)).collect::<HashSet<_>>().len()
    }
}

/// A name without its letter case, spaces, `_` and `-`.
pub(super) fn loosely(name: &str) -> String {
    let letters = name.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
    letters.flat_map(char::to_lowercase).collect()
}

/// The position in `sample` of the header or, if there is none, of the first row.
pub(super) fn find(sample: &[Record<'_>], expected: &Expected, no_header: bool) -> usize {
    let width = commonest_width(sample).0;
    let most_filled = sample.iter().map(Record::filled).max().unwrap_or(0);
    let is_named = |record: &Record<'_>| expected.count_in(&record.cells) > 0;
    let is_title = |at: usize| {
        let record = &sample[at];
        let (cells, filled, first) = (record.cells.len(), record.filled(), &record.cells[0]);
        let is_header = filled > 1 && is_named(record);
        let is_comment = first.starts_with('#')
            && first != "#"
            && (cells != width
                || !no_header && !expected.is_empty() && !is_header && first.starts_with("# "));
        // A data frame's header leaves its first cell blank.
        let is_scant = 2 * filled <= most_filled && !(cells == 2 && first.is_empty());
        let names_groups = filled < width
            && sample.get(at + 1).is_some_and(|next| next.filled() > filled && is_named(next));
        let looks_like_one = cells + 1 < width || is_scant || names_groups;
        is_comment || !no_header && looks_like_one && !is_header
    };
    let likely = (0..sample.len()).find(|&at| !is_title(at)).unwrap_or(0);
    if no_header || sample.get(likely).is_none_or(is_named) {
        return likely;
    }
    // Lines such as `Exported by | Ann` look like a header, but the real one is wider or set apart.
    let tops_table = |at: usize| {
        let is_wider = sample[..at].iter().all(|above| above.filled() < sample[at].filled());
        is_wider || sample[at].line > sample[at - 1].line + 1 && sample[at].filled() == most_filled
    };
    (likely + 1..sample.len())
        .find(|&at| is_named(&sample[at]))
        .filter(|&at| tops_table(at))
        .unwrap_or(likely)
}

/// Refuses a supposed header, the first of `records`, that has numbers above numbers and no name
/// above any.
pub(super) fn check(records: &[Record<'_>]) -> Result<(), ReadError> {
    let [header, next, ..] = records else { return Ok(()) };
    let pairs = header.cells.iter().zip(&next.cells);
    let above_numbers = pairs.filter(|(above, below)| !above.is_empty() && number(below).is_some());
    let numbers: Option<Vec<f64>> = above_numbers.map(|(above, _)| number(above)).collect();
    let Some(numbers) = numbers else { return Ok(()) };
    // Columns may be named by position, by year or by wavelength, but then the names rise.
    let rising = numbers.is_sorted_by(|a, b| a < b);
    let are_years = numbers.iter().all(|number| (1900.0..2100.0).contains(number));
    let consecutive = numbers.array_windows().all(|[a, b]| b - a == 1.0);
    let is_scale = rising && (are_years || numbers.len() >= if consecutive { 3 } else { 8 });
    if is_scale
        || has_positions_above_words(header, next)
        || has_codes_above_flags(header, &records[1..])
    {
        return Ok(());
    }
    Err(ReadError::Content(Some(header.line), Problem::HeaderLooksLikeData))
}

/// Whether the columns are counted from 0 or 1, as pandas and we name those of a file with no header.
fn has_positions_above_words(header: &Record<'_>, next: &Record<'_>) -> bool {
    let counts_from =
        |first| header.cells.iter().zip(first..).all(|(name, n)| name.parse() == Ok(n));
    (0..=1_usize).any(counts_from) && next.cells.iter().any(|cell| number(cell).is_none())
}

/// Whether the yes/no columns are named by codes, such as diagnoses: they all start differently, and
/// most with a number that is no yes or no.
fn has_codes_above_flags(header: &Record<'_>, rows: &[Record<'_>]) -> bool {
    let is_flag = |number: f64| [-1.0, 0.0, 1.0].contains(&number);
    let holds_flags = |&(col, _): &(usize, _)| {
        let mut numbers = rows.iter().filter_map(|row| number(row.cells.get(col)?)).peekable();
        numbers.peek().is_some() && numbers.all(is_flag)
    };
    let names = header.cells.iter().enumerate().filter(holds_flags).map(|(_, name)| name);
    let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
    let codes = names.iter().filter(|name| number(name).is_some_and(|code| !is_flag(code))).count();
    codes >= 2 && 2 * codes >= names.len() && HashSet::from_iter(&names).len() == names.len()
}

/// The commonest number of cells, the larger if two tie, and how many records have it.
pub(super) fn commonest_width(records: &[Record<'_>]) -> (usize, usize) {
    let mut widths: Vec<usize> = records.iter().map(|record| record.cells.len()).collect();
    widths.sort_unstable();
    let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    commonest.map_or((0, 0), |same| (same[0], same.len()))
}

pub(super) fn title_note(line: usize) -> String {
    format!("the table starts on line {line}; what is above it was skipped")
}

pub(super) fn repeats_note(rows: usize) -> Option<String> {
    (rows > 0).then(|| format!("skipped {} repeating the header", counted(rows, "row")))
}

/// Roughly what a cell is worth, if it is a number with either decimal mark and any currency sign.
fn number(cell: &str) -> Option<f64> {
    let digits = cell.trim_matches(['$', '€', '£', '¥', '%', ' ']);
    if !digits.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let (whole, fraction) = digits.rsplit_once(['.', ',']).unwrap_or((digits, ""));
    let whole = whole.replace(if digits[whole.len()..].starts_with('.') { ',' } else { '.' }, "");
    let plain = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") };
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}
