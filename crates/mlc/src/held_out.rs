//! Scores that training rows got as if they were new.

use mlc_data::Labels;
use mlc_matrix::Dense;
use mlc_splits::Split;

use crate::Folds;
use crate::folds::held_out_scores;

/// Scores of training rows that owe nothing to the labels of the row, its copies or its group.
///
/// They estimate the tag as it was recorded; see [`Model::true_tag_score`](crate::Model::true_tag_score).
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    /// A row for each of `rows`, and a column for each label unless there are `candidates`.
    pub scores: Dense,
    /// If only a few labels were scored: the label of each cell, rising within a row.
    pub candidates: Option<Dense<u32>>,
    /// The rows that were scored, rising.
    pub rows: Vec<usize>,
}

impl HeldOut {
    /// The folds of [`Self::cross_validate`].
    pub const FOLDS: usize = 4;

    /// Gathers `score(split)`: the scores of the split's test rows from a fit on its training rows.
    /// If the rows make no folds, none is scored.
    ///
    /// # Errors
    /// One that `score` gives.
    pub fn cross_validate<E: Send>(
        labels: &Labels,
        folds: &Folds,
        score: impl Fn(&Split) -> Result<Dense, E> + Sync,
    ) -> Result<Self, E> {
        let splits = folds.splits(Self::FOLDS);
        let scores = held_out_scores(&splits, labels.rows(), &vec![0.0; labels.cols()], score)?;
        let mut tested = Vec::from_iter(splits.into_iter().flat_map(|split| split.test));
        tested.sort_unstable();
        Ok(Self::from(scores).among(&tested))
    }

    /// Without the rows that are not in `rows`, which rise.
    pub(crate) fn among(self, rows: &[usize]) -> Self {
        let is_kept = |&place: &usize| rows.binary_search(&self.rows[place]).is_ok();
        let places = Vec::from_iter((0..self.rows.len()).filter(is_kept));
        if places.len() == self.rows.len() { self } else { self.select(&places) }
    }

    /// Without the copies that [another row stands for](Folds::stand_ins).
    pub(crate) fn originals(&self, folds: &Folds, labels: &Labels) -> Self {
        let stand_ins = folds.stand_ins(&self.rows, labels);
        self.select(&Vec::from_iter(
            (0..self.rows.len()).filter(|&place| stand_ins[place] == place),
        ))
    }

    fn select(&self, places: &[usize]) -> Self {
        Self {
            scores: self.scores.select_rows(places),
            candidates: self.candidates.as_ref().map(|labels| labels.select_rows(places)),
            rows: places.iter().map(|&place| self.rows[place]).collect(),
        }
    }

    /// The label that a cell of `scores` is about.
    pub(crate) fn label(&self, place: usize, col: usize) -> usize {
        self.candidates.as_ref().map_or(col, |labels| labels[(place, col)] as usize)
    }

    /// The true cell for each of `scores`.
    pub(crate) fn cells(&self, labels: &Labels) -> Dense<Option<bool>> {
        if self.candidates.is_none() {
            return labels.select_rows(&self.rows).to_dense();
        }
        let cell = |place: usize, col| labels.get(self.rows[place], self.label(place, col));
        Dense::from_fn(self.scores.rows(), self.scores.cols(), cell)
    }
}

/// Scores of every row and label.
impl From<Dense> for HeldOut {
    fn from(scores: Dense) -> Self {
        Self { rows: (0..scores.rows()).collect(), scores, candidates: None }
    }
}
