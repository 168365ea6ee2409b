//! Training all labels, each for as long as its held-out rows gain.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use mlc_matrix::{Dense, simd};
use mlc_splits::Split;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::bins::Column;
use crate::boost::{Booster, Scratch, Shared};
use crate::stopping::Stopping;
use crate::tree::Tree;
use crate::{BoostParams, Error, Forest};

/// What to learn from.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// `rows × columns`. NaN is a gap.
    pub values: &'a Dense,
    /// For each column, whether its values name categories.
    pub categorical: &'a [bool],
    /// `rows × labels`. An unknown cell counts neither way.
    pub labels: &'a Dense<Option<bool>>,
    /// How much each row counts, with 1 for an ordinary row.
    pub weights: Option<&'a [f32]>,
    /// Each split trains a model. A label's models stop together, when their test rows no longer gain.
    pub splits: &'a [Split],
    /// Whether the forest is trained anew on all rows, or is the mean of the splits' models. With
    /// no splits it is always trained on all rows.
    pub refit: bool,
    /// Told the share of the labels that are done before each round, from several threads.
    /// It may cancel the training.
    pub progress: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync),
}

impl<'a> Training<'a> {
    /// Training with no weights, splits or callback.
    pub fn new(
        values: &'a Dense,
        categorical: &'a [bool],
        labels: &'a Dense<Option<bool>>,
    ) -> Self {
        let progress = &|_| ControlFlow::Continue(());
        Self { values, categorical, labels, weights: None, splits: &[], refit: false, progress }
    }

    fn validate(&self) -> Result<(), Error> {
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(Error::Input(fault)) };
        let rows = self.values.rows();
        require(u32::try_from(rows).is_ok(), "there are too many rows")?;
        require(self.labels.rows() == rows, "the values and labels differ in their rows")?;
        require(self.categorical.len() == self.values.cols(), "each column needs a kind")?;
        let are_weights = |weights: &[f32]| {
            weights.len() == rows && weights.iter().all(|w| w.is_finite() && *w >= 0.0)
        };
        let fault = "each row needs a weight that is finite and not negative";
        require(self.weights.is_none_or(are_weights), fault)?;
        let mut named = self.splits.iter().flat_map(|split| split.train.iter().chain(&split.test));
        require(named.all(|&row| row < rows), "a split names a row that does not exist")
    }
}

/// The outcome of training.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The model.
    pub forest: Forest,
    /// For each split, the probabilities that its model gives its test rows: `test rows × labels`.
    pub held_out: Vec<Dense>,
    /// For each label, the round at which its models were best.
    pub rounds: Vec<usize>,
}

struct LabelFit {
    trees: Vec<Tree>,
    /// The log odds of each split's test rows.
    held_out: Vec<Vec<f32>>,
    rounds: usize,
}

impl BoostParams {
    /// Trains a sum of trees for each label. The result is the same at any thread count.
    ///
    /// # Errors
    /// If a setting is out of range, the parts of `training` disagree, or its callback cancels.
    pub fn fit(&self, training: &Training<'_>) -> Result<Fit, Error> {
        self.validate()?;
        training.validate()?;
        let columns = Column::all(training.values, training.categorical, self.least_rows);
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let shared = Shared {
            params: self,
            usable: (0..columns.len()).filter(|&column| columns[column].varies()).collect(),
            columns: &columns,
            uniform: (0..2 * training.values.rows()).map(|_| rng.random()).collect(),
        };
        let (labels, done) = (training.labels.cols(), AtomicUsize::new(0));
        let proceed = || {
            let answer = (training.progress)(done.load(Ordering::Relaxed) as f64 / labels as f64);
            answer.continue_value().ok_or(Error::Cancelled)
        };
        let fit = |label| {
            let fit = fit_label(&shared, training, label, &proceed);
            done.fetch_add(1, Ordering::Relaxed);
            fit
        };
        let fits: Vec<_> =
            (0..labels).into_par_iter().with_max_len(1).map(fit).collect::<Result<_, _>>()?;

        let probabilities = |(index, split): (usize, &Split)| {
            let margin = |row: usize, label: usize| fits[label].held_out[index][row];
            let mut scores = Dense::from_fn(split.test.len(), labels, margin);
            simd::sigmoid(scores.as_mut_slice());
            scores
        };
        let held_out = training.splits.iter().enumerate().map(probabilities).collect();
        let rounds = fits.iter().map(|fit| fit.rounds).collect();
        let binnings = columns.into_iter().map(|column| column.binning).collect();
        let forest = Forest::new(binnings, fits.into_iter().map(|fit| fit.trees).collect());
        Ok(Fit { forest, held_out, rounds })
    }
}

fn fit_label(
    shared: &Shared<'_>,
    training: &Training<'_>,
    label: usize,
    proceed: &dyn Fn() -> Result<(), Error>,
) -> Result<LabelFit, Error> {
    let (params, splits, rows) = (shared.params, training.splits, training.labels.rows());
    let cells = training.labels.column(label);
    let targets: Vec<f32> = cells.clone().map(|cell| f32::from(cell == Some(true))).collect();
    let weight = |row: usize| training.weights.map_or(1.0, |weights| weights[row]);
    let weights: Vec<f32> =
        cells.enumerate().map(|(row, cell)| cell.map_or(0.0, |_| weight(row))).collect();
    let booster = |index: usize, weights: Vec<f32>| {
        let mut rng = ChaCha8Rng::seed_from_u64(params.seed);
        rng.set_stream((label as u64 + 1) << 32 | index as u64);
        Booster::new(shared, &targets, weights, rng)
    };
    let split_booster = |(index, split): (usize, &Split)| {
        let mut own = vec![0.0; rows];
        split.train.iter().for_each(|&row| own[row] = weights[row]);
        booster(index, own)
    };
    let mut boosters: Vec<_> = splits.iter().enumerate().map(split_booster).collect();
    let mut scratch = Scratch::new(params, rows);

    let tested: Vec<usize> = splits.iter().flat_map(|split| &split.test).copied().collect();
    let mut stopping = Stopping::new(&tested, &targets, &weights, params);
    loop {
        let margins = boosters.iter().zip(splits);
        let margins = margins.flat_map(|(b, split)| split.test.iter().map(|&row| b.margins[row]));
        if stopping.is_over(margins) {
            break;
        }
        proceed()?;
        boosters.iter_mut().for_each(|booster| booster.step(&mut scratch));
    }
    let Stopping { best_round: rounds, best_margins, .. } = stopping;
    let mut best_margins = best_margins.into_iter();
    let held_out =
        splits.iter().map(|split| best_margins.by_ref().take(split.test.len()).collect()).collect();

    if training.refit || splits.is_empty() {
        let mut whole = booster(splits.len(), weights.clone());
        for _ in 0..rounds {
            proceed()?;
            whole.step(&mut scratch);
        }
        boosters = vec![whole];
    }
    let share = (boosters.len() as f32).recip();
    let kept = boosters.into_iter().flat_map(|booster| booster.trees.into_iter().take(1 + rounds));
    let mut trees: Vec<Tree> = kept.collect();
    trees.iter_mut().flat_map(|tree| &mut tree.values).for_each(|value| *value *= share);
    Ok(LabelFit { trees, held_out, rounds })
}
