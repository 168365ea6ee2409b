//! The training labels as regression targets.

use std::borrow::Cow;

use mlc_linear::{KernelModel, KernelRidge};
use mlc_matrix::{Dense, simd};

use crate::Error;

/// Times that unknown cells are replaced by their leave-one-out scores.
const IMPUTATIONS: usize = 2;

/// Label cells, and each label's share of the known ones.
#[derive(Clone)]
pub(super) struct Truth<'a> {
    pub(super) cells: Cow<'a, Dense<Option<bool>>>,
    pub(super) means: Vec<f32>,
    /// Whether the labels as given have no unknown cell.
    pub(super) complete: bool,
}

impl<'a> Truth<'a> {
    pub(super) fn new(cells: &'a Dense<Option<bool>>) -> Self {
        let (means, complete) = (known_means(cells), !cells.as_slice().contains(&None));
        Self { cells: Cow::Borrowed(cells), means, complete }
    }

    /// A part has its own means: those of the whole would give away how common each label is in the rest.
    fn with_cells(&self, cells: Dense<Option<bool>>) -> Self {
        Self { means: known_means(&cells), cells: Cow::Owned(cells), complete: self.complete }
    }

    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        self.with_cells(self.cells.select_rows(rows))
    }

    pub(super) fn select_labels(&self, labels: &[usize]) -> Self {
        self.with_cells(self.cells.select_cols(labels))
    }

    /// A copy in which every cell of `rows` is unknown.
    pub(super) fn hiding(&self, rows: &[usize]) -> Self {
        let mut cells = Dense::clone(&self.cells);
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

    /// The squared leave-one-out error over the known cells.
    ///
    /// Unknown cells stay at their label's mean: imputed, they would hand a row's labels back to it,
    /// and favour the sharpest kernel. That shrinks the scores, so they are stretched to fit.
    pub(super) fn left_out_error(&self, ridge: &KernelRidge<'_>) -> Result<f64, Error> {
        let targets = self.centred();
        let (_, scores) = ridge.leave_one_out(&targets).map_err(Error::solver)?;
        let pairs = targets.as_slice().iter().zip(scores.as_slice()).zip(self.cells.as_slice());
        let known = pairs
            .filter(|(_, cell)| cell.is_some())
            .map(|((&y, &s), _)| (f64::from(y), f64::from(s)));
        let [yy, ys, ss] =
            known.fold([0.0; 3], |[yy, ys, ss], (y, s)| [yy + y * y, ys + y * s, ss + s * s]);
        let stretch = if self.complete { 1.0 } else { (ys / ss).max(1.0) };
        Ok(yy - 2.0 * stretch * ys + stretch * stretch * ss)
    }

    /// The sum of squared differences from `scores`, over the known cells.
    pub(super) fn squared_error(&self, scores: &Dense) -> f64 {
        let pairs = self.cells.as_slice().iter().zip(scores.as_slice());
        pairs.filter_map(|(cell, score)| Some(f64::from(f32::from((*cell)?) - score).powi(2))).sum()
    }
}

fn known_means(cells: &Dense<Option<bool>>) -> Vec<f32> {
    let (mut yes, mut known) = (vec![0_u32; cells.cols()], vec![0_u32; cells.cols()]);
    for row in cells.iter_rows() {
        for ((yes, known), &cell) in yes.iter_mut().zip(&mut known).zip(row) {
            *yes += u32::from(cell == Some(true));
            *known += u32::from(cell.is_some());
        }
    }
    yes.iter().zip(known).map(|(&yes, known)| yes as f32 / known.max(1) as f32).collect()
}
