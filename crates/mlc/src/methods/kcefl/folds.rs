//! Which training rows are held out together, and which are sampled.

use mlc_matrix::Dense;
use mlc_splits::Split;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// Random folds, and a random order to draw samples and landmarks from.
pub(super) struct Folds {
    /// Empty for a single row.
    pub(super) splits: Vec<Split>,
    order: Vec<usize>,
}

impl Folds {
    pub(super) fn new(rows: usize, count: usize, seed: u64) -> Self {
        let mut order: Vec<usize> = (0..rows).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(!seed));
        let splits = mlc_splits::random_folds(rows, count.min(rows), seed).unwrap_or_default();
        Self { splits, order }
    }

    /// `count` random rows, or all.
    pub(super) fn sample(&self, count: usize) -> &[usize] {
        &self.order[..count.min(self.order.len())]
    }

    /// Puts the scores of each fold's test rows into one matrix. A row in no fold gets `means`.
    pub(super) fn gather(&self, parts: &[Dense], means: &[f32]) -> Dense {
        let mut scores = Dense::from_fn(self.order.len(), means.len(), |_, label| means[label]);
        for (split, part) in self.splits.iter().zip(parts) {
            for (&row, values) in split.test.iter().zip(part.iter_rows()) {
                scores.row_mut(row).copy_from_slice(values);
            }
        }
        scores
    }
}
