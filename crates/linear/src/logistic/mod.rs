//! L2-penalised logistic regression for many labels at once.

mod loss;
mod newton;
mod params;
mod products;

use mlc_matrix::{Dense, Rows};
use rayon::prelude::*;

use self::loss::Loss;
use self::newton::{Newton, Point};
pub use self::params::{LabelReport, LogisticParams, Stop};
use crate::error::check_positive;
use crate::error::check_size;
use crate::lanes::{Lanes, WIDTH};
use crate::{Error, LinearModel};

/// The optional inputs of [`LogisticParams::fit_with`].
#[derive(Clone, Copy, Default)]
pub struct LogisticOptions<'a> {
    /// A model to start from, such as one fitted with another cost or on most of the same rows.
    pub start: Option<&'a LinearModel>,
    /// `uses(feature, label)` says whether that weight may differ from zero. By default all may.
    pub uses: Option<&'a (dyn Fn(usize, usize) -> bool + Sync)>,
    /// Asked before each block of labels; true ends the fit with [`Error::Cancelled`].
    pub cancel: Option<&'a (dyn Fn() -> bool + Sync)>,
}

/// A fitted model, and how the solver fared.
#[derive(Clone, Debug, PartialEq)]
pub struct LogisticFit {
    /// The weights and intercepts.
    pub model: LinearModel,
    /// One for each label.
    pub reports: Vec<LabelReport>,
}

impl LogisticParams {
    /// Checks that every setting is in range.
    pub fn validate(&self) -> Result<(), Error> {
        check_positive("cost", self.cost)?;
        check_positive("intercept_penalty", self.intercept_penalty)?;
        check_positive("tolerance", self.tolerance)
    }

    /// Fits one model for each column of `labels`, where `None` is an unknown cell.
    pub fn fit(&self, features: &Rows, labels: &Dense<Option<bool>>) -> Result<LogisticFit, Error> {
        self.fit_with(features, labels, &LogisticOptions::default())
    }

    /// [`Self::fit`], with a warm start or with some weights held at zero.
    pub fn fit_with(
        &self,
        features: &Rows,
        labels: &Dense<Option<bool>>,
        options: &LogisticOptions<'_>,
    ) -> Result<LogisticFit, Error> {
        self.validate()?;
        check_size("rows of labels", labels.rows(), features.rows())?;
        if let Some(start) = options.start {
            check_size("features in the starting model", start.weights.rows(), features.cols())?;
            check_size("labels in the starting model", start.weights.cols(), labels.cols())?;
            check_size("starting intercepts", start.intercepts.len(), labels.cols())?;
        }
        let mut model = LinearModel {
            weights: Dense::zeros(features.cols(), labels.cols()),
            intercepts: log_odds(labels),
        };
        // A block runs until its last label is done, and labels about as common take about as long.
        let mut order: Vec<usize> = (0..labels.cols()).collect();
        order.sort_by(|&a, &b| model.intercepts[b].total_cmp(&model.intercepts[a]));
        let blocks: Vec<&[usize]> = order.chunks(WIDTH).collect();
        let shards = shard_count(features, blocks.len());

        let solve = |block: &&[usize]| {
            if options.cancel.is_some_and(|cancel| cancel()) {
                return Err(Error::Cancelled);
            }
            let start = options.start.unwrap_or(&model);
            let (start, free) = starting_point(start, block, options.uses);
            Ok(Newton::new(self, Loss::new(features, labels, block, shards), start, free)
                .minimize())
        };
        let solved: Vec<_> =
            blocks.par_iter().with_max_len(1).map(solve).collect::<Result<_, _>>()?;

        let mut reports = Vec::with_capacity(labels.cols());
        for (block, (point, block_reports)) in blocks.into_iter().zip(solved) {
            for (feature, weights) in point.weights.iter().enumerate() {
                let row = model.weights.row_mut(feature);
                block.iter().zip(weights.0).for_each(|(&label, weight)| row[label] = weight);
            }
            block.iter().zip(point.intercept.0).for_each(|(&label, b)| model.intercepts[label] = b);
            reports.extend(block.iter().copied().zip(block_reports));
        }
        if reports.iter().any(|(_, report)| !report.objective.is_finite()) {
            return Err(Error::NotFinite);
        }
        reports.sort_by_key(|&(label, _)| label);
        Ok(LogisticFit { model, reports: reports.into_iter().map(|(_, report)| report).collect() })
    }
}

/// Each label's smoothed log odds: close to the best intercept while the weights are zero.
fn log_odds(labels: &Dense<Option<bool>>) -> Vec<f32> {
    let (mut yes, mut no) = (vec![0_u32; labels.cols()], vec![0_u32; labels.cols()]);
    for row in labels.iter_rows() {
        for ((cell, yes), no) in row.iter().zip(&mut yes).zip(&mut no) {
            *yes += u32::from(*cell == Some(true));
            *no += u32::from(*cell == Some(false));
        }
    }
    yes.into_iter().zip(no).map(|(yes, no)| ((yes as f32 + 0.5) / (no as f32 + 0.5)).ln()).collect()
}

/// Into how many runs the rows are cut, so that threads find work even among few labels.
///
/// Each run has sums as wide as the features, so it must hold many more cells than that. The count
/// ignores the number of threads, because it sets the order of the additions.
fn shard_count(features: &Rows, blocks: usize) -> usize {
    const TASKS: usize = 8;
    let worthwhile = features.values().len() / (8 * features.cols()).max(1 << 15);
    1 << worthwhile.min(TASKS / blocks.max(1)).max(1).ilog2()
}

/// The block's columns of `model`, and the mask of those weights that may move.
fn starting_point(
    model: &LinearModel,
    block: &[usize],
    uses: Option<&(dyn Fn(usize, usize) -> bool + Sync)>,
) -> (Point, Option<Vec<Lanes>>) {
    let pick = |row: &[f32]| Lanes::from_fn(|lane| block.get(lane).map_or(0.0, |&at| row[at]));
    let mut weights: Vec<Lanes> = model.weights.iter_rows().map(pick).collect();
    let free = uses.map(|uses| {
        let is_free = |feature, lane| block.get(lane).is_some_and(|&label| uses(feature, label));
        let mask = |feature| Lanes::from_fn(|lane| f32::from(is_free(feature, lane)));
        let free: Vec<Lanes> = (0..weights.len()).map(mask).collect();
        weights.iter_mut().zip(&free).for_each(|(weight, &free)| *weight = *weight * free);
        free
    });
    (Point { weights, intercept: pick(&model.intercepts) }, free)
}
