//! The sizes past which a file is refused before memory is spent on it.

use crate::error::ReadError;

/// The size of a file that is read whole, just under 4 GiB.
pub const FILE_BYTES: usize = u32::MAX as usize - 1;
/// The size of a compressed file once unpacked: 2 GiB.
pub const UNPACKED_BYTES: usize = 2 << 30;
/// The length of a line: 64 MiB.
pub const LINE_BYTES: usize = mlc_io_arff::MAX_LINE_BYTES;
/// The number of rows.
pub const ROWS: usize = 100_000_000;
/// The highest feature index, 2²⁴, which leaves room for hashed features.
pub const FEATURE_INDEX: usize = 1 << 24;
/// Rows × columns, for columns that cannot be kept sparse.
pub const DENSE_CELLS: usize = 1_000_000_000;

pub(crate) fn check(what: &str, count: usize, limit: usize) -> Result<(), ReadError> {
    if count > limit {
        return Err(ReadError::new(format!("{count} {what} are more than the limit of {limit}")));
    }
    Ok(())
}

pub(crate) fn check_dense(rows: usize, columns: usize) -> Result<(), ReadError> {
    check("rows", rows, ROWS)?;
    let what = format!("cells ({rows} rows × {columns} columns)");
    check(&what, rows.saturating_mul(columns), DENSE_CELLS)
}

pub(crate) fn check_bytes(bytes: usize, limit: usize) -> Result<(), ReadError> {
    if bytes > limit {
        return Err(too_large(limit));
    }
    Ok(())
}

pub(crate) fn too_large(limit: usize) -> ReadError {
    ReadError::new(format!(
        "the content is larger than the limit of {} GiB",
        limit.div_ceil(1 << 30)
    ))
}
