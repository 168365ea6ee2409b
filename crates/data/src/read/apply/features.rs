//! The values of one column that is not a label.

use std::borrow::Cow;
use std::sync::Arc;

use mlc_formats::{Cell, Strings, counted, quoted};
use mlc_matrix::Dense;

use crate::builder::Values;
use crate::error::Fault;
use crate::hint::Note;
use crate::number_columns::NumberColumn;
use crate::read::fields::{Field, text_of};
use crate::schema::{ColumnKind, DateOrder, NumberStyle};
use crate::spelling::{is_missing, is_plainly_missing, label_value, yes_or_no};
use crate::typed_table::Category;
use crate::values::{DateReading, Reading, in_unit, push_vector};

/// The column's values, and a note on any cells that were taken as missing.
///
/// In `verbatim` cells, `n/a` and its kin are words like any other.
pub(super) fn read<'t>(
    field: &Field<'t>,
    kind: &ColumnKind,
    verbatim: bool,
) -> Result<(Values<'t>, Option<Note>), Fault> {
    let as_typed = || field.cells().map(Cell::into_text).collect();
    let values = match kind {
        ColumnKind::Number(style) => Values::Numbers(numbers(field, style, false)?),
        &ColumnKind::YesNo { blank_is_no } => {
            let style = NumberStyle { blank_is_zero: blank_is_no, ..NumberStyle::default() };
            Values::Numbers(numbers(field, &style, true)?)
        }
        &ColumnKind::Category { na_is_value } => {
            Values::Category(declared(field).unwrap_or_else(|| {
                Category::from_cells(
                    words(field, |cell| verbatim || na_is_value && cell == "NA").iter(),
                )
            }))
        }
        ColumnKind::Text => Values::Text(words(field, |_| verbatim)),
        &ColumnKind::Date(order) => return Ok(dates(field, order)),
        &ColumnKind::Vector { width } => Values::Vectors(vectors(field, width)?),
        &ColumnKind::Time(order) => Values::Times(times(field, order)?, as_typed()),
        ColumnKind::Label | ColumnKind::Tags => Values::Labels,
        ColumnKind::Group => Values::Text(words(field, |cell| cell == "NA")),
        _ => Values::Text(as_typed()),
    };
    Ok((values, None))
}

/// An optional column that the table lacks.
pub(super) fn blank<'t>(kind: &ColumnKind, rows: usize) -> Values<'t> {
    let cells = std::iter::repeat_n("", rows);
    match *kind {
        _ if kind.blank_is_zero() => Values::Numbers(NumberColumn::Scattered(Vec::new())),
        ColumnKind::Number(_) | ColumnKind::YesNo { .. } => {
            Values::Numbers(NumberColumn::Double(vec![f64::NAN; rows].into()))
        }
        ColumnKind::Category { .. } => Values::Category(Category::from_cells(cells)),
        ColumnKind::Date(_) => Values::Dates(vec![f64::NAN; rows]),
        ColumnKind::Vector { width } => Values::Vectors(Dense::filled(rows, width, f32::NAN)),
        _ => Values::Text(cells.collect()),
    }
}

/// The cells, with `n/a` and its kin made blank unless `is_word` says otherwise.
fn words(field: &Field<'_>, is_word: impl Fn(&str) -> bool) -> Strings {
    let word = |cell| {
        let text = text_of(cell);
        if is_plainly_missing(&text) && !is_word(&text) { Cow::Borrowed("") } else { text }
    };
    field.cells().map(word).collect()
}

/// The category as the file declares it, if it does.
fn declared(field: &Field<'_>) -> Option<Category> {
    let (levels, codes) = field.declared_codes()?;
    let codes =
        codes.map(|code| if code.is_nan() { Category::MISSING } else { code as u32 }).collect();
    Some(Category { levels: Arc::new(levels.iter().collect()), codes, declared: true })
}

fn numbers<'t>(
    field: &Field<'t>,
    style: &NumberStyle,
    is_yes_no: bool,
) -> Result<NumberColumn<'t>, Fault> {
    // Bags of words declare thousands of columns of 0 and 1, which their block holds as they are.
    if let Some(mlc_formats::Values::Block { col, levels: Some(levels) }) = field.values()
        && matches!(&levels[..], [no, yes] if (yes_or_no(no), yes_or_no(yes)) == (Some(false), Some(true)))
        && !style.blank_is_zero
    {
        return Ok(NumberColumn::InMatrix(*col));
    }
    let blank = if style.blank_is_zero { 0.0 } else { f64::NAN };
    let number = |(row, cell): (usize, Cell<'_>)| {
        if let Some(yes) = cell.as_str().and_then(|word| is_yes_no.then(|| yes_or_no(word))?) {
            return Ok((row as u32, f64::from(yes)));
        }
        let reading = Reading::of_cell(&cell)
            .filter(|cell| cell.unit.is_empty() || cell.has_unit(&style.unit));
        if let Some(reading) = reading {
            return Ok((row as u32, reading.value(style.decimal)));
        }
        let text = cell.into_text();
        let value =
            is_missing(&text).then_some(blank).or_else(|| label_value(&text).map(f64::from));
        value.map(|value| (row as u32, value)).ok_or_else(|| {
            let expected = format!("numbers{}, or yes and no", in_unit(&style.unit));
            Fault::cell(row, &field.name, &text, expected)
        })
    };
    let entries = field.filled().map(number);
    if style.blank_is_zero && field.is_scattered() {
        return entries.collect::<Result<_, _>>().map(NumberColumn::Scattered);
    }
    let mut values = vec![blank; field.rows()];
    for entry in entries {
        let (row, value) = entry?;
        values[row as usize] = value;
    }
    Ok(NumberColumn::Double(values.into()))
}

/// How a yes/no column spells no and yes.
pub(super) fn answer_words(field: &Field<'_>) -> Arc<[String]> {
    if let Some(mlc_formats::Values::Block { levels: Some(levels), .. }) = field.values()
        && levels.len() == 2
    {
        let is_reversed = yes_or_no(&levels[0]) == Some(true);
        return if is_reversed { levels.iter().rev().cloned().collect() } else { levels.clone() };
    }
    let word = |(answer, usual): (bool, &str)| {
        let mut words = field.filled().map(|(_, cell)| cell.into_text());
        words.find(|word| yes_or_no(word) == Some(answer)).map_or(usual.to_owned(), Cow::into_owned)
    };
    [(false, "no"), (true, "yes")].map(word).into()
}

fn dates<'t>(field: &Field<'_>, order: DateOrder) -> (Values<'t>, Option<Note>) {
    let (mut dates, mut strays) = (vec![f64::NAN; field.rows()], Vec::new());
    for (row, cell) in field.filled() {
        match DateReading::among_dates(&cell) {
            Some(date) => dates[row] = date.value(order),
            None if cell.as_str().is_some_and(is_missing) => {}
            None => strays.push(row),
        }
    }
    let note = strays.first().map(|&row| {
        let (name, rows, example) = (&field.name, counted(strays.len(), "row"), field.cell(row));
        let example = quoted(&example.into_text());
        Note::new(format!(
            "in {rows}, `{name}` is not a date and counts as missing, such as {example}"
        ))
    });
    (Values::Dates(dates), note)
}

fn times(field: &Field<'_>, order: Option<DateOrder>) -> Result<Vec<f64>, Fault> {
    let time = |(row, cell): (usize, Cell<'_>)| {
        let time = match order {
            Some(order) => DateReading::of_cell(&cell).map(|date| date.value(order)),
            None => Reading::of_cell(&cell).map(Reading::any),
        };
        time.ok_or_else(|| match cell.into_text() {
            text if text.is_empty() => {
                Fault::new(format!("the time in `{}` is blank", field.name)).in_row(row)
            }
            text => Fault::cell(row, &field.name, &text, "dates, or else numbers"),
        })
    };
    field.cells().enumerate().map(time).collect()
}

fn vectors(field: &Field<'_>, width: usize) -> Result<Dense, Fault> {
    let (mut vectors, mut numbers) = (Dense::filled(field.rows(), width, f32::NAN), Vec::new());
    for (row, cell) in field.filled().filter(|(_, cell)| !cell.as_str().is_some_and(is_missing)) {
        numbers.clear();
        match push_vector(&cell, &mut numbers).map(|()| numbers.len()) {
            Some(0) => {}
            Some(length) if length == width => vectors.row_mut(row).copy_from_slice(&numbers),
            _ => {
                let expected = format!("lists of {width} numbers");
                return Err(Fault::cell(row, &field.name, &cell.into_text(), expected));
            }
        }
    }
    Ok(vectors)
}
