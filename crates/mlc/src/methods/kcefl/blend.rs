//! One logistic model over all cells, which turns the stages' scores into probabilities.
//!
//! It sees how they differ, how common the label is, and how the cell stands in its row. Its dozen
//! weights are shared by every label.

use mlc_matrix::{Dense, simd};
use mlc_splits::Split;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::first_stage::Tested;
use super::folds::Folds;
use super::truth::Truth;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::cell_model::Examples;

/// Terms beside those for each stage's difference from their mean.
const COMMON_TERMS: usize = 9;

/// The best labels of a row that another is compared with.
const RIVALS: usize = 16;

/// About this many cells are sampled to fit on.
const MOST_CELLS: f32 = 200_000.0;

pub(super) struct Blend {
    /// Each label's log odds.
    priors: Vec<f32>,
    /// One for each term, and then the intercept.
    weights: Vec<f32>,
}

/// The terms of one row's cells.
struct Terms {
    /// `terms × labels`.
    cells: Dense,
    rivals: Vec<f32>,
}

impl Blend {
    /// `opinions` holds each stage's held-out scores. Each fold is blended by a fit on the others.
    pub(super) fn fit(
        opinions: &[Dense],
        truth: &Truth<'_>,
        folds: &Folds,
        seed: u64,
    ) -> Result<Tested<Self>, Error> {
        let sample_fold = |(fold, Split { train, test }): (usize, &Split)| {
            let priors = log_odds(&truth.select_rows(train));
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(fold as u64 + 1);
            (sample(opinions, truth, test, &priors, &mut rng), priors)
        };
        let (samples, priors): (Vec<_>, Vec<_>) =
            folds.splits.par_iter().enumerate().map(sample_fold).unzip();
        let terms = COMMON_TERMS + opinions.len();
        let without = |skipped: Option<usize>| {
            let kept = samples.iter().enumerate().filter(|(fold, _)| Some(*fold) != skipped);
            kept.fold(Examples::new(terms), |all, (_, sample)| all.and(sample)).fit()
        };
        let fold_scores = |(fold, priors)| {
            let rows: &Split = &folds.splits[fold];
            let opinions: Vec<_> =
                opinions.iter().map(|stage| stage.select_rows(&rows.test)).collect();
            Ok(Self { priors, weights: without(Some(fold))? }.probabilities(&opinions))
        };
        let parts: Vec<_> =
            priors.into_par_iter().enumerate().map(fold_scores).collect::<Result<_, Error>>()?;
        Ok((
            Self { priors: log_odds(truth), weights: without(None)? },
            folds.gather(&parts, &truth.means),
        ))
    }

    pub(super) fn probabilities(&self, opinions: &[Dense]) -> Dense {
        let intercept = self.weights[self.weights.len() - 1];
        let mut out = Dense::filled(opinions[0].rows(), self.priors.len(), intercept);
        out.par_rows_mut().enumerate().for_each_init(
            || Terms::new(opinions),
            |terms, (row, out)| {
                terms.set(opinions, row, &self.priors);
                terms
                    .cells
                    .iter_rows()
                    .zip(&self.weights)
                    .for_each(|(term, &w)| simd::axpy(out, w, term));
                simd::sigmoid(out);
            },
        );
        out
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        archive.vector("blend.priors", &self.priors);
        archive.vector("blend.weights", &self.weights);
    }

    pub(super) fn load(archive: &Reader<'_>, stages: usize, labels: usize) -> Result<Self, Error> {
        let weights = archive.vector("blend.weights", COMMON_TERMS + stages + 1)?;
        Ok(Self { priors: archive.vector("blend.priors", labels)?, weights })
    }
}

fn log_odds(truth: &Truth<'_>) -> Vec<f32> {
    let half = 0.5 / truth.cells.rows() as f32;
    truth.means.iter().map(|p| ((p + half) / (1.0 - p + half)).ln()).collect()
}

/// Known cells of `rows`. Nearly all are clear negatives, so a few of those stand for the rest.
fn sample(
    opinions: &[Dense],
    truth: &Truth<'_>,
    rows: &[usize],
    priors: &[f32],
    rng: &mut ChaCha8Rng,
) -> Examples {
    let (labels, per_row) = (priors.len() as f32, truth.means.iter().sum::<f32>());
    let least_chance = (4.0 * per_row).max(1.0) / labels;
    let expected = truth.cells.rows() as f32 * labels.min(10.0 * per_row);
    let mut terms = Terms::new(opinions);
    let mut examples = Examples::new(terms.cells.rows());
    for &row in rows.iter().step_by((expected / MOST_CELLS) as usize + 1) {
        terms.set(opinions, row, priors);
        for (label, cell) in truth.cells.row(row).iter().enumerate() {
            let Some(is_true) = *cell else { continue };
            let likely = least_chance + 5.0 * terms.mean_scores()[label].max(0.0);
            let chance = if is_true { 1.0 } else { likely.min(1.0) };
            if rng.random::<f32>() < chance {
                examples.push(terms.cells.column(label), is_true, chance.recip());
            }
        }
    }
    examples
}

impl Terms {
    fn new(opinions: &[Dense]) -> Self {
        let cells = Dense::zeros(COMMON_TERMS + opinions.len(), opinions[0].cols());
        Self { cells, rivals: Vec::new() }
    }

    fn mean_scores(&self) -> &[f32] {
        self.cells.row(1)
    }

    fn set(&mut self, opinions: &[Dense], row: usize, priors: &[f32]) {
        let mut terms = self.cells.iter_rows_mut();
        let [odds, score, squared, prior, by_prior, top, by_top, total, behind] =
            std::array::from_fn::<_, COMMON_TERMS, _>(|_| terms.next().unwrap_or_default());

        score.fill(0.0);
        opinions
            .iter()
            .for_each(|stage| simd::axpy(score, 1.0 / opinions.len() as f32, stage.row(row)));
        for (difference, stage) in terms.zip(opinions) {
            difference.copy_from_slice(stage.row(row));
            simd::update(difference, score, |own, mean| (own - mean).clamp(-1.0, 1.0));
        }
        score.iter_mut().for_each(|s| *s = s.clamp(-0.1, 1.1));

        self.rivals.clear();
        self.rivals.extend_from_slice(score);
        if self.rivals.len() > RIVALS {
            self.rivals.select_nth_unstable_by(RIVALS, |a, b| b.total_cmp(a));
            self.rivals.truncate(RIVALS);
        }
        let best = simd::max(&self.rivals);
        behind.fill(0.1);
        self.rivals
            .iter()
            .for_each(|rival| simd::update(behind, score, |sum, s| sum + (rival - s).max(0.0)));
        simd::ln(behind);

        simd::update(odds, score, |_, s| (s.max(0.0) + 0.02) / ((1.0 - s).max(0.0) + 0.02));
        simd::ln(odds);
        simd::update(squared, score, |_, s| s * s);
        prior.copy_from_slice(priors);
        by_prior.copy_from_slice(priors);
        simd::update(by_prior, score, |prior, s| prior * s);
        top.fill(best);
        simd::update(by_top, score, |_, s| best * s);
        total.fill((0.1 + score.iter().map(|s| s.max(0.0)).sum::<f32>()).ln());
    }
}
