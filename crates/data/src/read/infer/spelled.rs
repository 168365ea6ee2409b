//! Columns of numbers that are not spelled plainly: with units, separators or a decimal comma.

use foldhash::{HashMap, HashSet};
use mlc_formats::{Cell, quoted};

use super::guess::{Guess, Marks};
use super::numbers::{by_values, is_count};
use super::words::ENOUGH_ROWS;
use crate::error::Fault;
use crate::hint::{Hint, OptionName};
use crate::read::fields::Field;
use crate::schema::{ColumnKind, Decimal, NumberStyle};
use crate::spelling::is_missing;
use crate::values::{Reading, in_unit};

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

    /// Whether the strays are typos in a numeric column, and not a sign that the column holds
    /// codes (`A12`, `4471`) or a few categories (`2`, `3`, `4+`).
    fn has_only_typos(&self, field: &Field<'_>) -> bool {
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
        let expected = format!("numbers{}; correct or empty the cell", in_unit(self.unit));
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
pub(super) fn as_numbers(field: &Field<'_>, trained: Option<&NumberStyle>) -> Result<Guess, Fault> {
    let readings = Readings::of(field);
    let own = || NumberStyle { unit: readings.unit.to_owned(), ..NumberStyle::default() };
    if trained.is_none() {
        readings.refuse_strays(field)?;
    }
    let kind = ColumnKind::Number(trained.cloned().unwrap_or_else(own));
    Ok(Guess { kind, marks: readings.marks(field)?, note: None })
}

/// A column that is not spelled plainly, or `None` if it holds words rather than numbers.
pub(super) fn by_cells(field: &Field<'_>, sample: &[Cell<'_>]) -> Result<Option<Guess>, Fault> {
    let mut sample = sample.iter().filter(|cell| !cell.as_str().is_some_and(is_missing)).peekable();
    let may_be_numbers =
        sample.peek().is_none() || sample.any(|cell| Reading::of_cell(cell).is_some());
    if !may_be_numbers || are_digit_strings(field) {
        return Ok(None);
    }
    let readings = Readings::of(field);
    if !readings.strays.is_empty() && !readings.has_only_typos(field) {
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
