//! Simulates forgotten tags.

use crate::Error;
use crate::positives::Positives;
use crate::random::Stream;
use crate::random::shuffle;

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
    let positives = Positives::from_cells(cells, labels)?;
    let hidden = cells_to_hide(&positives, rate, seed)?;
    hidden.iter().for_each(|&(row, label)| cells[row * labels + label] = Some(false));
    let all: usize = (0..positives.rows()).map(|row| positives.of_row(row).len()).sum();
    Ok(hidden.len() as f64 / all.max(1) as f64)
}

/// The `(row, label)` cells that [`hide_labels`] would hide.
///
/// # Errors
/// If `rate` is outside `[0, 1]`.
pub fn cells_to_hide(
    positives: &Positives,
    rate: f64,
    seed: u64,
) -> Result<Vec<(usize, usize)>, Error> {
    if !(0.0..=1.0).contains(&rate) {
        return Err(Error::Rate(rate));
    }
    let rows = 0..positives.rows();
    let mut left_in_row: Vec<usize> = rows.clone().map(|row| positives.of_row(row).len()).collect();
    let mut cells: Vec<(usize, usize)> =
        rows.flat_map(|row| positives.of_row(row).iter().map(move |&label| (row, label))).collect();
    let mut left_in_label = vec![0_usize; positives.width()];
    cells.iter().for_each(|&(_, label)| left_in_label[label] += 1);
    shuffle(&mut cells, seed, Stream::Hide);

    let wanted = (rate * cells.len() as f64).round() as usize;
    let take = |&(row, label): &(usize, usize)| {
        let is_spare = left_in_row[row] > 1 && left_in_label[label] > 1;
        left_in_row[row] -= usize::from(is_spare);
        left_in_label[label] -= usize::from(is_spare);
        is_spare
    };
    Ok(cells.into_iter().filter(take).take(wanted).collect())
}
