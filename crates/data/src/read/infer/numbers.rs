//! Telling measurements from counts of rows, codes, dates, vectors, and yes and no.

use foldhash::{HashMap, HashSet};

use super::words::ENOUGH_ROWS;
use crate::read::fields::Field;
use crate::schema::{ColumnKind, DateOrder, NumberStyle, Unused};
use crate::spelling::{first_is_yes, is_missing, yes_or_no};
use crate::values::{Reading, compact_date, push_vector};

/// What a column of numbers is. A blank is NaN or left out. Each test ends at the first value that
/// fails it, so that a wide table of measurements or word counts costs next to nothing.
///
/// A file that has `declared` them numbers, and its blanks missing, is taken at its word.
pub(super) fn by_values(
    column: impl Iterator<Item = f64> + Clone,
    field: &Field<'_>,
    declared: bool,
) -> ColumnKind {
    let values = column.filter(|value| !value.is_nan());
    if values.clone().next().is_none() {
        ColumnKind::Unused(Unused::Empty)
    } else if values.clone().all(|value| compact_date(value).is_some()) {
        ColumnKind::Date(DateOrder::Unambiguous)
    } else if is_running(values.clone()) {
        ColumnKind::Unused(Unused::RowNumber)
    } else if !declared && are_codes(values.clone()) {
        ColumnKind::CATEGORY
    } else {
        let blank_is_zero = !declared && leaves_out_zeros(values, field);
        ColumnKind::Number(NumberStyle { blank_is_zero, ..NumberStyle::default() })
    }
}

pub(super) fn is_count(value: f64) -> bool {
    value >= 0.0 && value.fract() == 0.0
}

/// Whether whole numbers that all differ count the rows, perhaps shuffled or with rows removed.
fn is_running(values: impl Iterator<Item = f64> + Clone) -> bool {
    let mut seen = HashSet::default();
    if !values.clone().all(|value| is_count(value) && seen.insert(value as u64)) {
        return false;
    }
    let (low, high) = values.clone().fold((f64::MAX, 0.0_f64), |(a, b), x| (a.min(x), b.max(x)));
    let (count, span) = (seen.len() as f64, high - low + 1.0);
    let consecutive = span == count && values.is_sorted();
    // Measurements drawn from so narrow a span would be expected to repeat this many times.
    let expected_repeats = count * count / (2.0 * span);
    consecutive && seen.len() >= ENOUGH_ROWS / 2 || expected_repeats >= 10.0
}

/// Whether a few scattered numbers of one length recur, as postcodes and status codes do.
///
/// Ages and years fill their range, and prices end in 0, 5 or 9.
fn are_codes(mut values: impl Iterator<Item = f64>) -> bool {
    const MOST: usize = 200;
    let (mut codes, mut rows, mut digits) = (HashSet::default(), 0, None);
    let alike = values.all(|value| {
        let code = value as u64;
        rows += 1;
        is_count(value) && code >= 100 && *digits.get_or_insert(code.ilog10()) == code.ilog10() && {
            codes.insert(code);
            codes.len() <= MOST
        }
    });
    let span = codes.iter().max().zip(codes.iter().min()).map_or(0, |(high, low)| high - low);
    let round = codes.iter().filter(|&code| matches!(code % 10, 0 | 5 | 9)).count();
    (alike && codes.len() >= 3 && rows >= 10 * codes.len())
        && span >= 10 * codes.len() as u64
        && 3 * round <= 2 * codes.len()
}

/// Whether blanks stand where zeros would: no 0 is written, and the column has one value, or counts
/// of which 1 is the commonest, or a key that hardly any row has.
fn leaves_out_zeros(values: impl Iterator<Item = f64> + Clone, field: &Field<'_>) -> bool {
    let rows = field.rows();
    if field.is_scattered() && 10 * field.present().len() <= rows {
        return values.into_iter().all(|value| value > 0.0);
    }
    let mut counts = HashMap::<u64, usize>::default();
    let is_tally = |value: f64| {
        *counts.entry(value.to_bits()).or_default() += 1;
        value != 0.0 && (counts.len() == 1 || is_count(value)) && counts.len() <= 1000
    };
    if !values.into_iter().all(is_tally) {
        return false;
    }
    let blanks = rows - counts.values().sum::<usize>();
    let ones = counts.remove(&1.0_f64.to_bits()).unwrap_or(0);
    // Ratings with gaps are spread evenly, or peak above 1.
    let fall_from_one = counts.values().all(|&count| 3 * count <= 2 * ones) && blanks >= ones;
    blanks > 0
        && (counts.len() + ones.min(1) == 1 && rows >= ENOUGH_ROWS / 2
            || ones >= 5 && fall_from_one)
}

/// The kind of a column that holds words for yes and no. If it is known to hold `nothing_else`,
/// one of each settles it.
pub(super) fn answers(field: &Field<'_>, nothing_else: bool) -> Option<ColumnKind> {
    let (mut words, mut answered) = ([None, None], 0);
    for cell in field.filled().map(|(_, cell)| cell.into_text()).filter(|cell| !is_missing(cell)) {
        let yes = yes_or_no(&cell)?;
        words[usize::from(yes)].get_or_insert(cell);
        answered += 1;
        if nothing_else && words.iter().all(Option::is_some) {
            break;
        }
    }
    match words {
        [Some(no), Some(yes)] if no.starts_with('0') && yes.starts_with('1') => {
            Some(ColumnKind::number())
        }
        [Some(no), Some(yes)] => {
            first_is_yes(&no, &yes).map(|_| ColumnKind::YesNo { blank_is_no: false })
        }
        // A short word alone may be a code, such as `T`.
        [None, Some(yes)] if yes.len() > 2 && !yes.starts_with('1') => {
            Some(ColumnKind::YesNo { blank_is_no: answered < field.rows() })
        }
        _ => None,
    }
}

/// The kind of a column whose cells are lists of numbers, all of one length.
pub(super) fn vectors(field: &Field<'_>) -> Option<ColumnKind> {
    let (mut numbers, mut width) = (Vec::new(), None);
    for (_, cell) in field.filled().filter(|(_, cell)| !cell.as_str().is_some_and(is_missing)) {
        numbers.clear();
        push_vector(&cell, &mut numbers)?;
        // `(5)` is how accountants write -5.
        let is_odd =
            numbers.len() == 1 || cell.as_str().is_some_and(|text| Reading::of(text).is_some());
        if is_odd || !numbers.is_empty() && *width.get_or_insert(numbers.len()) != numbers.len() {
            return None;
        }
    }
    width.map(|width| ColumnKind::Vector { width })
}
