//! The training labels as regression targets.

use mlc_linear::{KernelModel, KernelRidge};
use mlc_matrix::{Dense, simd};

use crate::Error;

/// Times that unknown cells are replaced by their held-out scores.
const IMPUTATIONS: usize = 2;

/// Label cells, and each label's share of the known ones.
#[derive(Clone)]
pub(super) struct Targets {
    pub(super) cells: Dense<Option<bool>>,
    pub(super) means: Vec<f32>,
    /// Whether the labels as given have no unknown cell.
    pub(super) complete: bool,
}

impl Targets {
    pub(super) fn new(cells: Dense<Option<bool>>) -> Self {
        Self { means: known_means(&cells), complete: !cells.as_slice().contains(&None), cells }
    }

    /// A part has its own means: those of the whole would give away how common each label is in the rest.
    fn with_cells(&self, cells: Dense<Option<bool>>) -> Self {
        Self { means: known_means(&cells), cells, complete: self.complete }
    }

    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        self.with_cells(self.cells.select_rows(rows))
    }

    pub(super) fn select_labels(&self, labels: &[usize]) -> Self {
        self.with_cells(self.cells.select_cols(labels))
    }

    /// A copy in which every cell of `rows` is unknown.
    pub(super) fn hiding(&self, rows: &[usize]) -> Self {
        let mut cells = self.cells.clone();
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
            let (_, guesses) = ridge.fit_and_hold_out(&targets).map_err(Error::solver)?;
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

    /// [`Self::fit`], and each row's scores from the fit without its group.
    pub(super) fn fit_and_hold_out(
        &self,
        ridge: &KernelRidge<'_>,
    ) -> Result<(KernelModel, Dense), Error> {
        let (mut model, mut scores) =
            ridge.fit_and_hold_out(&self.imputed(ridge)?).map_err(Error::solver)?;
        simd::axpy(&mut model.intercepts, 1.0, &self.means);
        scores.iter_rows_mut().for_each(|row| simd::axpy(row, 1.0, &self.means));
        Ok((model, scores))
    }

    /// `Σ f(cell, its label's mean, its score)` over the known cells.
    pub(super) fn sum_known(&self, scores: &Dense, f: impl Fn(f32, f32, f32) -> f32) -> f64 {
        let row_sum = |(cells, scores): (&[Option<bool>], &[f32])| {
            let cells = cells.iter().zip(&self.means).zip(scores);
            let known = cells.filter_map(|((&y, &mean), &score)| Some(f(y?.into(), mean, score)));
            f64::from(known.sum::<f32>())
        };
        self.cells.iter_rows().zip(scores.iter_rows()).map(row_sum).sum()
    }

    /// The sum of squared differences from `scores`, cut off at 0 and 1, over the known cells.
    pub(super) fn squared_error(&self, scores: &Dense) -> f64 {
        self.sum_known(scores, |y, _, score| (y - score.clamp(0.0, 1.0)).powi(2))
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
