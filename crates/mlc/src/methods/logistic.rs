//! The logistic learner under the problem transformations: its settings, its cost and its scores.

use std::cmp::Reverse;

use mlc_data::Labels;
use mlc_linear::{LinearModel, LogisticOptions, LogisticParams, Stop};
use mlc_matrix::{Dense, Rows, chunk_len, simd};
use mlc_splits::Split;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::require_positive;
use crate::learner::{Fitted, Scorer, Task};

/// Settings of the logistic regressions inside a method; see [`LogisticParams`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticSettings {
    /// The weight of the loss against the L2 penalty. By default it is chosen on held-out rows.
    pub cost: Option<f32>,
    /// The intercept's share of that penalty. Default 0.01.
    pub intercept_penalty: f32,
    /// Stop when a step lowers the objective by less than this fraction. Default 0.001.
    pub tolerance: f32,
}

impl Default for LogisticSettings {
    fn default() -> Self {
        let LogisticParams { intercept_penalty, tolerance, .. } = LogisticParams::default();
        Self { cost: None, intercept_penalty, tolerance }
    }
}

/// A method's lines of help, followed by those of its [`LogisticSettings`].
macro_rules! help_with_logistic {
    ($($line:expr),* $(,)?) => {
        &[
            $($line,)*
            ("cost", "weight of the loss against the L2 penalty; auto chooses on held-out rows"),
            ("intercept_penalty", "the intercept's share of the L2 penalty"),
            ("tolerance", "stop when a step lowers the objective by less than this fraction"),
        ]
    };
}
pub(super) use help_with_logistic;

impl LogisticSettings {
    pub(super) fn validate(&self) -> Result<(), Error> {
        require_positive("cost", self.cost.unwrap_or(1.0))?;
        require_positive("intercept-penalty", self.intercept_penalty)?;
        require_positive("tolerance", self.tolerance)
    }

    /// Settles the cost for these targets.
    pub(super) fn trainer<'a>(
        &self,
        rows: &Rows,
        targets: &Labels,
        task: &Task<'a>,
    ) -> Result<Trainer<'a>, Error> {
        let Self { intercept_penalty, tolerance, .. } = *self;
        let mut params = LogisticParams { intercept_penalty, tolerance, ..Default::default() };
        let mut notes = Vec::new();
        params.cost = match self.cost {
            Some(cost) => cost,
            None => {
                let cost = Trial::new(rows, targets, task).best_cost(&params, task)?;
                notes.push(format!("The `cost` chosen on held-out rows is {cost}."));
                cost
            }
        };
        Ok(Trainer { params, notes, task: *task })
    }
}

/// Fits logistic models, and keeps what users should hear about them.
pub(super) struct Trainer<'a> {
    pub(super) params: LogisticParams,
    pub(super) notes: Vec<String>,
    task: Task<'a>,
}

impl Trainer<'_> {
    pub(super) fn fit(&mut self, rows: &Rows, targets: &Labels) -> Result<LinearModel, Error> {
        self.fit_with(rows, targets, &LogisticOptions::default())
    }

    /// Fits on the features and the true `labels`, of which `uses(label, target)` picks some.
    ///
    /// Returns the model on the features, and the `labels × targets` weights of the labels.
    pub(super) fn fit_on_labels(
        &mut self,
        (rows, labels): (&Rows, &Labels),
        targets: &Labels,
        uses: impl Fn(usize, usize) -> bool + Sync,
    ) -> Result<(LinearModel, Dense), Error> {
        let (features, inputs) = (rows.cols(), rows.beside(&as_inputs(labels).into()));
        let uses = |input: usize, target| input < features || uses(input - features, target);
        let options = LogisticOptions { uses: Some(&uses), ..Default::default() };
        let LinearModel { weights, intercepts } = self.fit_with(&inputs, targets, &options)?;
        let (of_features, of_labels) = weights.view().split_at_row(features);
        let model = LinearModel { weights: Dense::from_view(of_features), intercepts };
        Ok((model, Dense::from_view(of_labels)))
    }

    fn fit_with(
        &mut self,
        rows: &Rows,
        targets: &Labels,
        options: &LogisticOptions<'_>,
    ) -> Result<LinearModel, Error> {
        let options = LogisticOptions { cancel: Some(self.task.cancel), ..*options };
        let fit = self.params.fit_with(rows, &targets.to_dense(), &options);
        self.task.cancelled()?;
        let fit = fit.map_err(Error::solver)?;
        let unfinished = fit.reports.iter().filter(|report| report.stop != Stop::Converged).count();
        if unfinished > 0 {
            self.notes.push(format!("Logistic models that did not converge: {unfinished}."));
        }
        Ok(fit.model)
    }

    pub(super) fn finish(self, scorer: impl Scorer + 'static, rule: Rule) -> Fitted {
        Fitted { notes: self.notes, ..Fitted::new(scorer, rule) }
    }
}

/// The labels as 0 and 1, with a label's frequency in its unknown cells.
fn as_inputs(labels: &Labels) -> Dense {
    let (counts, cells) = (labels.counts(), labels.to_dense());
    Dense::from_fn(labels.rows(), labels.cols(), |row, label| {
        cells[(row, label)].map_or_else(|| counts[label].frequency(), f32::from)
    })
}

/// A sample on which to compare costs: the most balanced targets, each with a fold held out.
struct Trial {
    rows: Rows,
    seen: Dense<Option<bool>>,
    held_out: Dense<Option<bool>>,
}

impl Trial {
    const MOST_ROWS: usize = 10_000;
    /// The solver fits this many in the time of one.
    const MOST_FITS: usize = 16;
    const FOLDS: usize = 4;

    fn new(rows: &Rows, targets: &Labels, task: &Task<'_>) -> Self {
        let mut sample: Vec<usize> = (0..rows.rows()).collect();
        sample.shuffle(&mut ChaCha8Rng::seed_from_u64(task.seed));
        sample.truncate(Self::MOST_ROWS);
        let (counts, mut chosen) = (targets.counts(), Vec::from_iter(0..targets.cols()));
        chosen.sort_by_key(|&target| Reverse(counts[target].no.min(counts[target].yes)));

        // Groups are numbered as they come in the sample, so the remainder deals them at random.
        let folds = task.folds.select_rows(&sample);
        let by_time = folds.in_time_order().then(|| folds.holdout(0.25, None).ok()).flatten();
        let fits = Self::MOST_FITS.min(Self::FOLDS * chosen.len());
        let [seen, held_out] = [false, true].map(|wants_held_out| {
            Dense::from_fn(sample.len(), fits, |row, fit| {
                let (repeat, rank) = (fit / chosen.len(), fit % chosen.len());
                let is_wanted = match &by_time {
                    Some(Split { train, test }) => {
                        (if wants_held_out { test } else { train }).binary_search(&row).is_ok()
                    }
                    None => {
                        let turn = folds.groups()[row] as usize + repeat + rank;
                        turn.is_multiple_of(Self::FOLDS) == wants_held_out
                    }
                };
                targets[(sample[row], chosen[rank])].filter(|_| is_wanted)
            })
        });
        Self { rows: rows.select_rows(&sample), seen, held_out }
    }

    /// Raises the cost, from one that suits the length of the rows, until the held-out loss rises.
    fn best_cost(&self, params: &LogisticParams, task: &Task<'_>) -> Result<f32, Error> {
        let mean_norm = self.rows.squared_norms().iter().sum::<f32>() / self.rows.rows() as f32;
        let first = (0.25 / mean_norm).log2().round().clamp(-60.0, 0.0).exp2();
        let (mut best, mut last) = ((f32::INFINITY, first), None);
        for cost in (0..9).map(|step| first * 3_f32.powi(step)) {
            task.cancelled()?;
            let options = LogisticOptions { start: last.as_ref(), ..Default::default() };
            let params = LogisticParams { cost, tolerance: 0.01, ..params.clone() };
            let fit = params.fit_with(&self.rows, &self.seen, &options).map_err(Error::solver)?;
            let loss = self.held_out_loss(&fit.model);
            if loss >= best.0 {
                break;
            }
            (best, last) = ((loss, cost), Some(fit.model));
        }
        Ok(best.1)
    }

    fn held_out_loss(&self, model: &LinearModel) -> f32 {
        let margins = model.margins(&self.rows);
        let cells = margins.as_slice().iter().zip(self.held_out.as_slice());
        let mut losses: Vec<f32> = cells
            .filter_map(|(&margin, &cell)| Some(if cell? { -margin } else { margin }))
            .collect();
        simd::softplus(&mut losses);
        losses.iter().sum()
    }
}

/// What it takes to fit `models` logistic regressions.
pub(super) fn cost_of(models: f64, size: &Size) -> Cost {
    let per_model = 300.0 * size.stored + 1500.0 * size.rows + 10_000.0 * size.features;
    Cost {
        bytes: models * (12.0 * size.features + size.rows) + 1000.0 * (size.rows + size.features),
        operations: models.max(16.0) * per_model,
    }
}

/// [`cost_of`] models that also take the labels as inputs.
pub(super) fn cost_on_labels(models: f64, size: &Size) -> Cost {
    let (features, stored) = (size.features + size.labels, size.stored + size.positives);
    let Cost { bytes, operations } = cost_of(models, &Size { features, stored, ..*size });
    Cost { bytes: bytes + 8.0 * stored + 4.0 * size.rows * size.labels, operations }
}

/// Calls `score(margins, out)` for each row, with `width` cells to fill. The margins of a large
/// ensemble are never all in memory.
pub(super) fn score_rows<T: Copy + Default + Send>(
    model: &LinearModel,
    rows: &Rows,
    width: usize,
    score: impl Fn(&mut [f32], &mut [T]) + Sync,
) -> Dense<T> {
    let (models, chunk) = (model.intercepts.len(), chunk_len(rows.rows(), 128));
    let mut out = Dense::zeros(rows.rows(), width);
    out.as_mut_slice().par_chunks_mut(chunk * width).enumerate().for_each(|(index, out)| {
        let range = index * chunk..index * chunk + out.len() / width;
        let mut margins = Dense::zeros(range.len(), models);
        rows.range_times_into(range, model.weights.as_slice(), models, margins.as_mut_slice());
        for (margins, out) in margins.iter_rows_mut().zip(out.chunks_mut(width)) {
            simd::axpy(margins, 1.0, &model.intercepts);
            score(margins, out);
        }
    });
    out
}

pub(super) fn save_linear(archive: &mut Writer, name: &str, model: &LinearModel) {
    archive.dense(&format!("{name}.weights"), &model.weights);
    archive.vector(&format!("{name}.intercepts"), &model.intercepts);
}

pub(super) fn load_linear(
    archive: &Reader<'_>,
    name: &str,
    features: usize,
    models: usize,
) -> Result<LinearModel, Error> {
    Ok(LinearModel {
        weights: archive.dense(&format!("{name}.weights"), features, models)?,
        intercepts: archive.vector(&format!("{name}.intercepts"), models)?,
    })
}
