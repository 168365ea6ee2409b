//! Boosted trees that turn the terms of a candidate into a probability, learned on held-out rows.

use mlc_matrix::Dense;
use mlc_splits::Split;
use mlc_trees::{BoostParams, Forest, Training};

use super::ballot::{Ranker, TERMS, plain_score};
use crate::archive::{Reader, Writer};
use crate::learner::Task;
use crate::methods::trees::{boost, load_forest, save_forest};
use crate::sample::evenly;
use crate::{Error, HeldOut};

const NAME: &str = "label_tree.blend";
const COUNT: &str = "label_tree.blends";

/// The blend learns from about this many candidates, and if it can from at least half as many.
const CELLS: usize = 400_000;

const FOLDS: usize = 5;
const BLEND_FOLDS: usize = 3;

/// The weight of a candidate's plain score, which breaks the ties that trees leave.
const TIE_BREAK: f32 = 0.02;

/// The splits whose test rows get held-out scores, the latest first.
pub(super) fn splits(task: &Task<'_>, width: usize) -> Vec<Split> {
    let mut cells = 0;
    let is_needed = |split: &Split| {
        let is_needed = task.every_row || cells < CELLS / 2;
        cells += split.test.len() * width;
        is_needed
    };
    task.folds.splits(FOLDS).into_iter().rev().take_while(is_needed).collect()
}

/// `None` if no rows could be held out.
pub(super) struct Blend(Option<Forest>);

impl Blend {
    /// `rankers[i]` has learned from the training rows of `splits[i]`.
    pub(super) fn fit(
        task: &Task<'_>,
        splits: &[Split],
        rankers: &[Ranker],
    ) -> Result<(Self, Option<HeldOut>), Error> {
        let Some(width) = rankers.first().map(|ranker| ranker.width) else {
            return Ok((Self(None), None));
        };
        let (mut rows, mut candidates, mut terms) = (Vec::new(), Vec::new(), Vec::new());
        for (split, ranker) in splits.iter().zip(rankers) {
            let sample = evenly(&split.test, (CELLS / width).div_ceil(splits.len()).max(1));
            let (labels, own) = ranker.rank(task.features, &sample, Dense::into_vec);
            rows.extend(sample);
            candidates.extend(labels);
            terms.extend(own);
        }
        let terms = Dense::from_vec(candidates.len(), TERMS, terms).map_err(Error::solver)?;
        let is_true =
            |cell: usize| task.labels.positives(rows[cell / width]).contains(&candidates[cell]);
        let outcomes = Dense::from_fn(candidates.len(), 1, |cell, _| Some(is_true(cell)));
        let fold_of = |cell: &usize| task.folds.groups()[rows[cell / width]] as usize % BLEND_FOLDS;
        let folds = Vec::from_iter((0..BLEND_FOLDS).map(|fold| {
            let (test, train) = (0..candidates.len()).partition(|cell| fold_of(cell) == fold);
            Split { train, test }
        }));
        let params = BoostParams {
            learning_rate: 0.2,
            least_rows: 20,
            ridge: 2.0,
            seed: task.seed,
            ..BoostParams::default()
        };
        let training =
            Training { splits: &folds, ..Training::new(&terms, &[false; TERMS], &outcomes) };
        let fit = boost(&params, &Task { progress: &|_| {}, ..*task }, training)?;
        let mut scores = vec![0.0; candidates.len()];
        for (fold, chances) in folds.iter().zip(&fit.held_out) {
            for (&cell, &chance) in fold.test.iter().zip(chances.as_slice()) {
                scores[cell] = break_tie(chance, terms.row(cell));
            }
        }

        let blend = Self(Some(fit.forest));
        let mut is_scored = vec![false; task.labels.rows()];
        rows.iter().for_each(|&row| is_scored[row] = true);
        for (split, ranker) in splits.iter().zip(rankers).filter(|_| task.every_row) {
            task.cancelled()?;
            let rest = Vec::from_iter(split.test.iter().copied().filter(|&row| !is_scored[row]));
            let (labels, own) = ranker.rank(task.features, &rest, |terms| blend.scores(&terms));
            rows.extend(rest);
            candidates.extend(labels);
            scores.extend(own);
        }
        Ok((blend, Some(in_row_order(rows, &candidates, &scores, width))))
    }

    /// A probability for each row of `terms`.
    pub(super) fn scores(&self, terms: &Dense) -> Vec<f32> {
        let Some(forest) = &self.0 else { return terms.iter_rows().map(plain_score).collect() };
        let chances = forest.probabilities(terms).into_vec().into_iter();
        chances.zip(terms.iter_rows()).map(|(chance, terms)| break_tie(chance, terms)).collect()
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        archive.indices(COUNT, &[usize::from(self.0.is_some())]);
        self.0.iter().for_each(|forest| save_forest(archive, NAME, forest));
    }

    pub(super) fn load(archive: &Reader<'_>) -> Result<Self, Error> {
        let is_there = archive.indices(COUNT, 1, 2)?[0] == 1;
        is_there.then(|| load_forest(archive, NAME, TERMS, 1)).transpose().map(Self)
    }
}

fn break_tie(chance: f32, terms: &[f32]) -> f32 {
    chance + TIE_BREAK * (plain_score(terms) - chance)
}

fn in_row_order(mut rows: Vec<usize>, candidates: &[u32], scores: &[f32], width: usize) -> HeldOut {
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_unstable_by_key(|&place| rows[place]);
    rows.sort_unstable();
    let cell = |row: usize, col: usize| order[row] * width + col;
    HeldOut {
        scores: Dense::from_fn(rows.len(), width, |row, col| scores[cell(row, col)]),
        candidates: Some(Dense::from_fn(rows.len(), width, |row, col| candidates[cell(row, col)])),
        rows,
    }
}
