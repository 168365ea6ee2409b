//! Telling measurements from counts of rows, codes, dates, vectors and words.

use foldhash::{HashMap, HashSet};
use mlc_formats::{Cell, quoted};

use super::guess::{Guess, Marks};
use super::words::ENOUGH_ROWS;
use crate::error::Fault;
use crate::hint::{Hint, OptionName};
use crate::read::fields::Field;
use crate::schema::{ColumnKind, DateOrder, Decimal, NumberStyle, Unused};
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

/// The kind of a column that holds words for yes and no.
pub(super) fn answers(field: &Field<'_>) -> Option<ColumnKind> {
    let (mut words, mut answered) = ([None, None], 0);
    for cell in field.filled().map(|(_, cell)| cell.into_text()).filter(|cell| !is_missing(cell)) {
        let yes = yes_or_no(&cell)?;
        words[usize::from(yes)].get_or_insert(cell);
        answered += 1;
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

/// The readings of a column's cells, and the cells that have none in the column's unit.
struct Readings {
    numbers: Vec<(usize, Reading)>,
    unit: &'static str,
    strays: Vec<usize>,
}

impl Readings {
    fn of(field: &Field<'_>) -> Self {
        let (mut numbers, mut strays) = (Vec::new(), Vec::new());
        let mut units = HashMap::<&'static str, usize>::default();
        for (row, cell) in field.filled() {
            match Reading::of_cell(&cell) {
                Some(reading) => {
                    *units.entry(reading.unit).or_default() += 1;
                    numbers.push((row, reading));
                }
                None if cell.as_str().is_some_and(is_missing) => {}
                None => strays.push(row),
            }
        }
        let commonest =
            units.into_iter().max_by_key(|&(unit, count)| (count, std::cmp::Reverse(unit)));
        let unit = commonest.map_or("", |(unit, _)| unit);
        strays.extend(numbers.iter().filter(|(_, cell)| !cell.has_unit(unit)).map(|&(row, _)| row));
        strays.sort_unstable();
        Self { numbers, unit, strays }
    }

    /// Whether the strays are slips in a numeric column, and not a sign that the column holds
    /// codes (`A12`, `4471`) or a few categories (`2`, `3`, `4+`).
    fn has_only_slips(&self, field: &Field<'_>) -> bool {
        let strays = || self.strays.iter().map(|&row| field.cell(row));
        let numbers: Vec<f64> = self.fitting().collect();
        let distinct_strays = strays().map(Cell::into_text).collect::<HashSet<_>>().len();
        let distinct_numbers = numbers.iter().map(|x| x.to_bits()).collect::<HashSet<_>>().len();
        let mixed_units = strays().all(|cell| Reading::of_cell(&cell).is_some());
        // Ids such as `4471` and `A12` never repeat.
        let are_ids = distinct_numbers == numbers.len()
            && numbers.iter().all(|&number| is_count(number))
            && strays().all(|cell| cell.as_str().is_some_and(is_code));
        let rare =
            self.strays.len() <= (numbers.len() / 9).max(1) && numbers.len() > self.strays.len();
        !are_ids
            && (rare || distinct_numbers > ENOUGH_ROWS && (distinct_strays <= 3 || mixed_units))
    }

    fn fitting(&self) -> impl Iterator<Item = f64> + Clone {
        let fitting = self.numbers.iter().filter(|(_, reading)| reading.has_unit(self.unit));
        fitting.map(|(_, reading)| reading.any())
    }

    fn refuse_strays(&self, field: &Field<'_>) -> Result<(), Fault> {
        let Some(&row) = self.strays.first() else { return Ok(()) };
        let unit = if self.unit.is_empty() { String::new() } else { format!(" in {}", self.unit) };
        let expected = format!("numbers{unit}; correct or empty the cell");
        Err(Fault::cell(row, &field.name, &field.cell(row).into_text(), expected).with_hints([
            Hint::new("to read it as categories", OptionName::Category).with_value(&field.name),
            Hint::new("to leave it out", OptionName::Ignore).with_value(&field.name),
        ]))
    }

    fn marks(&self, field: &Field<'_>) -> Result<Marks, Fault> {
        let needing = |fails: fn(&Reading) -> bool| -> Vec<usize> {
            self.numbers.iter().filter(|(_, cell)| fails(cell)).map(|&(row, _)| row).collect()
        };
        let (points, commas) =
            (needing(|cell| cell.comma.is_none()), needing(|cell| cell.point.is_none()));
        let text = |row: usize| field.cell(row).to_string();
        if let (Some(&point), Some(&comma)) = (points.first(), commas.first()) {
            let (odd, usual) =
                if points.len() < commas.len() { (point, comma) } else { (comma, point) };
            let (name, here, elsewhere) = (&field.name, quoted(&text(odd)), quoted(&text(usual)));
            let message = format!(
                "column `{name}` mixes decimal points and commas, with {here} here and {elsewhere} elsewhere"
            );
            return Err(Fault::new(message).in_row(odd));
        }
        let differs = |cell: &Reading| cell.point != cell.comma;
        let ambiguous = self.numbers.iter().find(|(_, cell)| differs(cell));
        Ok(Marks {
            shown: points
                .first()
                .map(|_| Decimal::Point)
                .or(commas.first().map(|_| Decimal::Comma)),
            ambiguous: ambiguous.map(|&(row, cell)| (row, text(row), cell)),
            all_ambiguous: self.numbers.iter().all(|(_, cell)| differs(cell) || cell.any() == 0.0),
        })
    }
}

/// Whether `text` is one word with a digit in it, which starts with a letter or ends in several.
fn is_code(text: &str) -> bool {
    !text.contains(' ')
        && text.contains(|c: char| c.is_ascii_digit())
        && text.len() > 2
        && Reading::of(text).is_none()
}

/// A column that must be numbers, and is not spelled plainly. Training may have settled its style.
pub(super) fn spelled(field: &Field<'_>, trained: Option<&NumberStyle>) -> Result<Guess, Fault> {
    let readings = Readings::of(field);
    let own = || NumberStyle { unit: readings.unit.to_owned(), ..NumberStyle::default() };
    if trained.is_none() {
        readings.refuse_strays(field)?;
    }
    let kind = ColumnKind::Number(trained.cloned().unwrap_or_else(own));
    Ok(Guess { kind, marks: readings.marks(field)?, note: None })
}

/// A column that is not spelled plainly, or `None` if it holds words rather than numbers.
pub(super) fn spelled_or_words(
    field: &Field<'_>,
    sample: &[Cell<'_>],
) -> Result<Option<Guess>, Fault> {
    let mut sample = sample.iter().filter(|cell| !cell.as_str().is_some_and(is_missing)).peekable();
    let may_be_numbers =
        sample.peek().is_none() || sample.any(|cell| Reading::of_cell(cell).is_some());
    if !may_be_numbers || are_digit_strings(field) {
        return Ok(None);
    }
    let readings = Readings::of(field);
    if !readings.strays.is_empty() && !readings.has_only_slips(field) {
        return Ok(None);
    }
    readings.refuse_strays(field)?;
    let marks = readings.marks(field)?;
    let kind = match by_values(readings.fitting(), field, false) {
        ColumnKind::Number(style) => NumberStyle { unit: readings.unit.to_owned(), ..style },
        // Dates, codes and row numbers have neither units nor separators.
        other
            if readings.unit.is_empty() && marks.ambiguous.is_none()
                || readings.numbers.is_empty() =>
        {
            return Ok(Some(other.into()));
        }
        _ => NumberStyle { unit: readings.unit.to_owned(), ..NumberStyle::default() },
    };
    Ok(Some(Guess { kind: ColumnKind::Number(kind), marks, note: None }))
}

/// Whether the cells are digits that would not survive as numbers: postcodes padded to one
/// length, or ids too long for a float.
fn are_digit_strings(field: &Field<'_>) -> bool {
    let mut cells =
        field.filled().map(|(_, cell)| cell.into_text()).filter(|cell| !is_missing(cell));
    let Some(length) = cells.clone().next().map(|cell| cell.len()) else { return false };
    let padded = || {
        length > 1
            && cells.clone().all(|cell| cell.len() == length)
            && cells.clone().any(|cell| cell.starts_with('0'))
    };
    cells.clone().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()))
        && (padded() || cells.any(|cell| cell.len() > 15))
}
