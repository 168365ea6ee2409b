//! The training labels as regression targets, and the folds that hide some of them.

use std::borrow::Cow;

use mlc_data::Labels;
use mlc_linear::{KernelModel, KernelRidge};
use mlc_matrix::{Dense, simd};
use mlc_splits::Split;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::Error;

/// Times that unknown cells are replaced by their leave-one-out scores.
const IMPUTATIONS: usize = 4;

/// Label cells, and each label's share of the known ones.
///
/// A part keeps the shares of the whole. Its own would be higher just where a label is rarer in the
/// rows left out, and the blend would learn to read that.
#[derive(Clone)]
pub(super) struct Truth<'a> {
    pub(super) cells: Cow<'a, Labels>,
    pub(super) means: Vec<f32>,
    /// Whether the labels as given have no unknown cell.
    pub(super) complete: bool,
}

impl<'a> Truth<'a> {
    pub(super) fn new(cells: &'a Labels) -> Self {
        let yes = cells.map(|cell| u8::from(cell == Some(true))).column_means();
        let known = cells.map(|cell| u8::from(cell.is_some())).column_means();
        let mean =
            |(yes, &known): (&f64, &f64)| if known > 0.0 { (yes / known) as f32 } else { 0.0 };
        let means = yes.iter().zip(&known).map(mean).collect();
        Self {
            cells: Cow::Borrowed(cells),
            means,
            complete: known.iter().all(|&share| share == 1.0),
        }
    }

    fn with_cells(&self, cells: Labels) -> Self {
        Self { cells: Cow::Owned(cells), means: self.means.clone(), complete: self.complete }
    }

    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        self.with_cells(self.cells.select_rows(rows))
    }

    pub(super) fn select_labels(&self, labels: &[usize]) -> Self {
        let means = labels.iter().map(|&label| self.means[label]).collect();
        Self { cells: Cow::Owned(self.cells.select_cols(labels)), means, complete: self.complete }
    }

    /// A copy in which every cell of `rows` is unknown.
    pub(super) fn hiding(&self, rows: &[usize]) -> Self {
        let mut cells = Labels::clone(&self.cells);
        rows.iter().for_each(|&row| cells.row_mut(row).fill(None));
        self.with_cells(cells)
    }

    /// The `count` labels that vary most, in their own order.
    pub(super) fn most_varied(&self, count: usize) -> Vec<usize> {
        let variance = |label: usize| self.means[label] * (1.0 - self.means[label]);
        let mut labels: Vec<usize> = (0..self.means.len()).collect();
        labels.sort_by(|&a, &b| variance(b).total_cmp(&variance(a)));
        labels.truncate(count);
        labels.sort_unstable();
        labels
    }

    /// Each cell less its label's mean, and 0 where it is unknown.
    pub(super) fn centred(&self) -> Dense {
        let mut centred = self.cells.map(|cell| cell.map_or(f32::NAN, f32::from));
        for row in centred.iter_rows_mut() {
            simd::update(row, &self.means, |y, mean| if y.is_nan() { 0.0 } else { y - mean });
        }
        centred
    }

    /// [`Self::centred`], with unknown cells set to what the other rows say of them.
    fn imputed(&self, ridge: &KernelRidge<'_>) -> Result<Dense, Error> {
        let mut targets = self.centred();
        for _ in 0..if self.complete { 0 } else { IMPUTATIONS } {
            let (_, guesses) = ridge.leave_one_out(&targets).map_err(Error::solver)?;
            let cells = self.cells.as_slice().iter().zip(self.means.iter().cycle());
            let pairs = targets.as_mut_slice().iter_mut().zip(guesses.as_slice());
            for ((target, guess), (_, &mean)) in
                pairs.zip(cells).filter(|(_, (cell, _))| cell.is_none())
            {
                *target = guess.clamp(-mean, 1.0 - mean);
            }
        }
        Ok(targets)
    }

    /// The ridge model of these labels.
    pub(super) fn fit(&self, ridge: &KernelRidge<'_>) -> Result<KernelModel, Error> {
        let mut model = ridge.fit(&self.imputed(ridge)?).map_err(Error::solver)?;
        simd::axpy(&mut model.intercepts, 1.0, &self.means);
        Ok(model)
    }

    /// [`Self::fit`], and each row's leave-one-out scores.
    pub(super) fn leave_one_out(
        &self,
        ridge: &KernelRidge<'_>,
    ) -> Result<(KernelModel, Dense), Error> {
        let (mut model, mut scores) =
            ridge.leave_one_out(&self.imputed(ridge)?).map_err(Error::solver)?;
        simd::axpy(&mut model.intercepts, 1.0, &self.means);
        scores.iter_rows_mut().for_each(|row| simd::axpy(row, 1.0, &self.means));
        Ok((model, scores))
    }

    /// The sum of squared differences from `scores`, over the known cells.
    pub(super) fn squared_error(&self, scores: &Dense) -> f64 {
        let pairs = self.cells.as_slice().iter().zip(scores.as_slice());
        pairs.filter_map(|(cell, score)| Some(f64::from(f32::from((*cell)?) - score).powi(2))).sum()
    }

    /// A guess at the share of true labels that the rows lack.
    ///
    /// If a share `m` is missing, even the surest cells say yes only `1 − m` of the time, so their
    /// errors bound `m`. The guess leans high, because F1 is flat near its best threshold: one that
    /// is too low costs little when nothing is missing, and gains much when something is.
    pub(super) fn guess_missing(&self, scores: &Dense) -> f32 {
        let known =
            || self.cells.as_slice().iter().zip(scores.as_slice()).filter(|(c, _)| c.is_some());
        let surest = known().filter(|(cell, _)| **cell == Some(true)).count() / 10;
        let mut chances: Vec<f32> = known().map(|(_, &score)| score).collect();
        let (top, last, _) = chances.select_nth_unstable_by(surest, |a, b| b.total_cmp(a));
        let precision = (top.iter().sum::<f32>() + *last) / (surest + 1) as f32;
        (0.15 + 0.55 * (1.0 - precision)).min(0.4)
    }
}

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
