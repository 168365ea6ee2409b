//! The sizes past which a file is refused before memory is spent on it.

pub use mlc_formats::limits::{
    DENSE_CELLS, FEATURE_INDEX, FILE_BYTES, LINE_BYTES, ROWS, UNPACKED_BYTES,
};

use crate::error::{Fault, Problem};

/// The number of labels.
pub const LABELS: usize = 10_000_000;
/// Rows × keys, for JSON keys that some rows lack and that do not hold counts.
pub const OPTIONAL_CELLS: usize = 100_000_000;
/// Rows × labels, in a file of predictions that is read to be scored.
pub const PREDICTION_CELLS: usize = 2_000_000_000;

pub(crate) fn check(what: &str, count: usize, limit: usize) -> Result<(), Fault> {
    if count > limit {
        return Err(Problem::Limit { what: what.to_owned(), count, limit }.into());
    }
    Ok(())
}

pub(crate) fn check_cells(rows: usize, cols: usize, what: &str, limit: usize) -> Result<(), Fault> {
    check(&format!("cells ({rows} rows × {cols} {what})"), rows.saturating_mul(cols), limit)
}
