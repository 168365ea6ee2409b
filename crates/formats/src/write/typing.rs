//! Numbers for the columns of a CSV file that goes into a typed format.

use std::borrow::Cow;

use crate::cell::Cell;
use crate::column::Values;
use crate::table::Table;

/// `table` with numbers in each CSV column where that loses nothing. `007` and `250.10` stay text.
pub(super) fn typed(table: &Table) -> Cow<'_, Table> {
    let mut typed = Cow::Borrowed(table);
    // Beside any other separator, a point may group thousands.
    let has_decimals = table.separator() == Some(',');
    for (col, column) in table.columns.iter().enumerate() {
        if let Values::Delimited(_) = column.values
            && let Some(cells) =
                (0..table.rows).map(|row| number(table.verbatim(row, col), has_decimals)).collect()
        {
            typed.to_mut().columns[col].values = Values::Cells(cells);
        }
    }
    typed
}

fn number(cell: Cell<'_>, has_decimals: bool) -> Option<Cell<'static>> {
    let Some(text) = cell.as_str() else { return Some(Cell::Null) };
    let number = match text.parse() {
        Ok(whole) => Cell::Int(whole),
        Err(_) => Cell::Float(
            text.parse().ok().filter(|number: &f64| has_decimals && number.is_finite())?,
        ),
    };
    (number.to_string() == text.strip_suffix(".0").unwrap_or(text)).then_some(number)
}
