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

/// Whether the last row calls itself a total, as no row above it does, and has the sum of a column.
fn ends_with_totals(table: &Table, rows: Range<usize>) -> bool {
    const WORDS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "合计", "合計"];
    /// A later batch lacks the earlier rows, so its total need only be this many times the mean.
    const LEAST_MEANS: f64 = 50.0;
    if rows.is_empty() {
        return false;
    }
    let (last, mut cols) = (rows.end - 1, 0..table.columns().len());
    let is_total = |col| {
        let is_word = |text: &str| WORDS.contains(&fold(text.trim_end_matches(':')).as_str());
        let cell = table.cell(last, col);
        cell.as_str().is_some_and(is_word)
            && (rows.start..last).all(|row| table.cell(row, col) != cell)
    };
    let is_sum = |col| {
        let agrees = |under_mark: fn(Reading) -> Option<f64>| {
            let number = |row| under_mark(Reading::of_cell(&table.cell(row, col))?);
            let Some(total) = number(last).filter(|&total| total != 0.0) else { return false };
            let terms = Vec::from_iter((rows.start..last).filter_map(number).filter(|&x| x != 0.0));
            if table.first_row() == 0 {
                // A column of flags often has one other 1.
                let error = (total - terms.iter().sum::<f64>()).abs();
                return terms.len() > 1 && error <= 1e-3 * total.abs();
            }
            let magnitude: f64 = terms.iter().map(|x| x.abs()).sum();
            let least = magnitude * (LEAST_MEANS / terms.len() as f64).max(1.0);
            !terms.is_empty() && total.abs() >= least
        };
        agrees(|reading| reading.point) || agrees(|reading| reading.comma)
    };
    cols.clone().any(is_total) && cols.any(is_sum)
}
