//! Taking some of the rows, where all would cost too much.

/// At most `most` of `rows`, evenly spaced.
pub(crate) fn evenly(rows: &[usize], most: usize) -> Vec<usize> {
    let count = rows.len().min(most);
    (0..count).map(|place| rows[place * rows.len() / count]).collect()
}
