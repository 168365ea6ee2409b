//! Rows of a sheet that are not data: units under the header, and totals at the end.

use std::ops::Range;

use mlc_formats::{Format, Table};

use crate::hint::Note;
use crate::spelling::fold;
use crate::values::{Reading, known_unit};

/// The rows between those, with a note on each that is left out.
pub(super) fn data_rows(table: &Table, notes: &mut Vec<Note>) -> Range<usize> {
    let mut rows = 0..table.rows();
    if !matches!(table.format(), Some(Format::Csv | Format::Tsv | Format::Workbook)) {
        return rows;
    }
    if starts_with_units(table) {
        notes.push(Note::new(format!("line {} holds units and was skipped", table.line(0))));
        rows.start += 1;
    }
    if ends_with_totals(table, rows.clone()) {
        rows.end -= 1;
        notes
            .push(Note::new(format!("line {} holds totals and was skipped", table.line(rows.end))));
    }
    rows
}

/// Whether the first row gives the units of numeric columns, such as `kg`, `[%]` or a dash for none.
fn starts_with_units(table: &Table) -> bool {
    let is_unit = |col| {
        let cell = table.cell(0, col).into_text();
        let unit = cell.trim_matches(['(', ')', '[', ']']);
        let is_above_number = || Reading::of_cell(&table.cell(1, col)).is_some();
        unit.is_empty() || unit == "-" || known_unit(unit).is_some() && is_above_number()
    };
    let cols = 0..table.columns().len();
    (table.has_header() && table.first_row() == 0 && table.rows() > 1 && cols.len() > 1)
        && cols.clone().all(is_unit)
        && cols.into_iter().any(|col| !table.cell(0, col).is_null())
}

/// Whether the last row calls itself a total and has the sum of a column.
fn ends_with_totals(table: &Table, rows: Range<usize>) -> bool {
    const WORDS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "合计", "合計"];
    if rows.len() < 3 {
        return false;
    }
    let (last, mut cols) = (rows.end - 1, 0..table.columns().len());
    let is_total = |col| {
        let is_word = |text: &str| WORDS.contains(&fold(text.trim_end_matches(':')).as_str());
        table.cell(last, col).as_str().is_some_and(|text| text.len() > 2 && is_word(text))
    };
    let is_sum = |col| {
        let reading = |row| Reading::of_cell(&table.cell(row, col));
        let agrees = |number: fn(Reading) -> Option<f64>| {
            let sum = || (rows.start..last).filter_map(|row| number(reading(row)?)).sum::<f64>();
            let total = reading(last).and_then(number).filter(|&total| total != 0.0);
            total.is_some_and(|total| (total - sum()).abs() <= 1e-3 * total.abs())
        };
        agrees(|reading| reading.point) || agrees(|reading| reading.comma)
    };
    cols.clone().any(is_total) && cols.any(is_sum)
}
