//! How often a label goes with a word, or with another label.

use mlc_matrix::Sparse;
use rayon::prelude::*;

/// The labels that are kept for each item.
const MOST_LABELS: usize = 16;

/// The rows of an item at which its shares count half.
const HALF_TRUSTED_AT: f32 = 3.0;

/// The rows that an item and a label share.
#[derive(Clone, Copy, Default)]
struct Shared {
    rows: u32,
    first: u32,
    /// Whether one of them is no copy of the first.
    differ: bool,
}

/// `items × labels`: the share of an item's rows that have the label, for its likeliest labels.
///
/// `items` is `rows × items`. A pair that only one row and its `copies` have is left out, as it
/// would show what that row holds.
pub(super) fn shares(items: &Sparse, labels: &Sparse, copies: &[u32]) -> Sparse {
    let rows_of_items = items.transposed();
    let part = |shared: &mut Vec<Shared>, items: &[usize]| {
        let (mut part, mut met, mut best) = (Sparse::new(labels.cols()), Vec::new(), Vec::new());
        for &item in items {
            let rows = rows_of_items.row(item).0;
            for &row in rows {
                for &label in labels.row(row as usize).0 {
                    let (pair, copy) = (&mut shared[label as usize], copies[row as usize]);
                    if pair.rows == 0 {
                        pair.first = copy;
                        met.push(label);
                    }
                    pair.rows += 1;
                    pair.differ |= copy != pair.first;
                }
            }
            best.extend(met.drain(..).filter_map(|label| {
                let pair = std::mem::take(&mut shared[label as usize]);
                pair.differ
                    .then(|| (label, pair.rows as f32 / (rows.len() as f32 + HALF_TRUSTED_AT)))
            }));
            keep_highest(&mut best, MOST_LABELS);
            part.push_row(best.drain(..));
        }
        part
    };
    let all: Vec<usize> = (0..items.cols()).collect();
    let room = || vec![Shared::default(); labels.cols()];
    Sparse::stacked(labels.cols(), all.par_chunks(1024).map_init(room, part).collect())
}

/// Keeps the `count` labels with the highest values, which are not negative, in rising order.
pub(super) fn keep_highest(entries: &mut Vec<(u32, f32)>, count: usize) {
    if count < entries.len() {
        let rank =
            |&(label, value): &(u32, f32)| u64::from(!value.to_bits()) << 32 | u64::from(label);
        entries.select_nth_unstable_by_key(count, rank);
        entries.truncate(count);
    }
    entries.sort_unstable_by_key(|&(label, _)| label);
}
