//! Recognising dates, and whether their days or their months come first.

use mlc_formats::{Cell, quoted};

use super::guess::Guess;
use crate::error::{Fault, Problem};
use crate::hint::Note;
use crate::read::fields::Field;
use crate::schema::{ColumnKind, DateOrder};
use crate::spelling::is_missing;
use crate::values::{DateReading, compact_date, date_cell};

/// A column of dates, if four in five of the cells in `sample` are.
pub(super) fn by_cells(field: &Field<'_>, sample: &[Cell<'_>]) -> Option<Guess> {
    let values = || sample.iter().filter(|cell| !cell.as_str().is_some_and(is_missing));
    let dates = values().filter(|cell| DateReading::of_cell(cell).is_some()).count();
    (dates > 0 && 5 * dates >= 4 * values().count())
        .then(|| in_order(field, DateOrder::Unambiguous))
}

/// A column of dates, in the order that it shows, or else in the `trained` one. Failing both, its
/// dates are taken to lie close together.
pub(super) fn in_order(field: &Field<'_>, trained: DateOrder) -> Guess {
    let doubtful = match shown_order(field) {
        Err(doubtful) if trained == DateOrder::Unambiguous => doubtful,
        Ok(DateOrder::Unambiguous) | Err(_) => return ColumnKind::Date(trained).into(),
        Ok(shown) => return ColumnKind::Date(shown).into(),
    };
    let span = |order| {
        let dates = doubtful.iter().map(|(_, date)| date.value(order));
        dates.clone().fold(f64::MIN, f64::max) - dates.fold(f64::MAX, f64::min)
    };
    let day_first = span(DateOrder::DayFirst) < span(DateOrder::MonthFirst);
    let order = if day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst };
    let (row, date) = doubtful[0];
    let (name, cell, read) =
        (&field.name, quoted(&field.cell(row).into_text()), date_cell(date.value(order)));
    let note =
        format!("in `{name}`, {cell} was read as {read}; a date written that way leaves no doubt");
    Guess { note: Some(Note::new(note)), ..ColumnKind::Date(order).into() }
}

/// The order that some date allows alone. If none does, the dates that depend on it are the error.
fn shown_order(field: &Field<'_>) -> Result<DateOrder, Vec<(usize, DateReading)>> {
    // A date that starts with its year is never in doubt.
    let starts_with_year = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    let may_depend = |cell: &Cell<'_>| cell.as_str().is_some_and(|text| !starts_with_year(text));
    let mut doubtful = Vec::new();
    for (row, cell) in field.filled().filter(|(_, cell)| may_depend(cell)) {
        match DateReading::of_cell(&cell) {
            Some(DateReading { month_first: None, .. }) => return Ok(DateOrder::DayFirst),
            Some(DateReading { day_first: None, .. }) => return Ok(DateOrder::MonthFirst),
            Some(date) if date.day_first != date.month_first => doubtful.push((row, date)),
            _ => {}
        }
    }
    if doubtful.is_empty() { Ok(DateOrder::Unambiguous) } else { Err(doubtful) }
}

/// The column that orders the rows. It has `numbers` if it holds nothing else.
pub(super) fn as_time(
    field: &Field<'_>,
    numbers: Option<impl Iterator<Item = f64>>,
) -> Result<Guess, Fault> {
    let are_dates = match numbers {
        Some(mut numbers) => numbers.all(|number| compact_date(number).is_some()),
        None => field.filled().any(|(_, cell)| DateReading::of_cell(&cell).is_some()),
    };
    match shown_order(field) {
        _ if !are_dates => Ok(ColumnKind::Time(None).into()),
        Ok(order) => Ok(ColumnKind::Time(Some(order)).into()),
        Err(doubtful) => {
            let (row, date) = doubtful[0];
            let readings = [DateOrder::DayFirst, DateOrder::MonthFirst]
                .map(|order| date_cell(date.value(order)).to_string());
            let (column, cell) = (field.name.to_string(), field.cell(row).to_string());
            Err(Fault::from(Problem::Ambiguous { column, cell, readings: readings.into() })
                .in_row(row))
        }
    }
}
