//! Simulates forgotten tags.

use crate::positives::Positives;
use crate::{Error, Stream, shuffle};

/// Turns the share `rate` of the positive cells negative, at random, and returns the share achieved.
///
/// No row and no label loses its last positive, so the share achieved is lower when rows have few
/// labels. Unknown cells stay as they are. With the same seed, a higher rate hides what a lower one
/// does, and more. `cells` is row-major, with `labels` columns.
///
/// # Errors
/// If `rate` is outside `[0, 1]`, or `cells` is not whole rows.
pub fn hide_labels(
    cells: &mut [Option<bool>],
    labels: usize,
    rate: f64,
    seed: u64,
) -> Result<f64, Error> {
    if !(0.0..=1.0).contains(&rate) {
        return Err(Error::Rate(rate));
    }
    let positives = Positives::find(cells, labels)?;
    let rows = 0..positives.rows();
    let mut left_in_row: Vec<usize> = rows.clone().map(|row| positives.of_row(row).len()).collect();
    let mut left_in_label = positives.label_counts.clone();
    let mut candidates: Vec<(usize, usize)> =
        rows.flat_map(|row| positives.of_row(row).iter().map(move |&label| (row, label))).collect();
    shuffle(&mut candidates, seed, Stream::Hide);

    let wanted = (rate * candidates.len() as f64).round() as usize;
    let mut hidden = 0;
    for &(row, label) in &candidates {
        if hidden == wanted {
            break;
        }
        if left_in_row[row] > 1 && left_in_label[label] > 1 {
            cells[row * labels + label] = Some(false);
            left_in_row[row] -= 1;
            left_in_label[label] -= 1;
            hidden += 1;
        }
    }
    Ok(hidden as f64 / candidates.len().max(1) as f64)
}
