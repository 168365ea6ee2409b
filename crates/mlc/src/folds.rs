//! Which rows are held out together, and the loop that scores them.

use mlc_matrix::Dense;
use mlc_splits::Split;
use rayon::prelude::*;

use crate::Error;

/// The one source of folds: every held-out score, search and threshold takes its splits from here.
#[derive(Clone, Debug, PartialEq)]
pub struct Folds {
    groups: Vec<u32>,
    seed: u64,
}

impl Folds {
    /// Random folds, in which every row stands alone.
    pub fn plain(rows: usize, seed: u64) -> Self {
        Self { groups: (0..rows as u32).collect(), seed }
    }

    /// Each row's group, numbered from 0 without gaps. A group is held out as a whole.
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// Each row's set of copies and near-copies, numbered like [`Self::groups`].
    pub fn copies(&self) -> &[u32] {
        &self.groups
    }

    /// Whether each split's training rows precede its test rows. The earliest are then never tested.
    pub fn in_time_order(&self) -> bool {
        false
    }

    /// Up to `count` splits whose test parts do not overlap; none if there is only one group.
    pub fn splits(&self, count: usize) -> Vec<Split> {
        let rows = self.groups.len();
        mlc_splits::random_folds(rows, count.min(rows), self.seed).unwrap_or_default()
    }

    /// The folds of the given rows, which are numbered anew.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self::plain(rows.len(), self.seed)
    }
}

/// Gathers `score(split)`, the scores of each split's test rows. A row in no test part gets `fallback`.
pub(crate) fn held_out_scores(
    splits: &[Split],
    rows: usize,
    fallback: &[f32],
    score: impl Fn(&Split) -> Result<Dense, Error> + Sync,
) -> Result<Dense, Error> {
    let parts: Vec<Dense> = splits.par_iter().map(&score).collect::<Result<_, _>>()?;
    let mut scores = Dense::from_fn(rows, fallback.len(), |_, label| fallback[label]);
    for (split, part) in splits.iter().zip(&parts) {
        for (&row, values) in split.test.iter().zip(part.iter_rows()) {
            scores.row_mut(row).copy_from_slice(values);
        }
    }
    Ok(scores)
}
