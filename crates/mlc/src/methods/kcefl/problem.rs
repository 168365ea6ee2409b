//! What every part of kCeFL learns from.

use mlc_data::Features;
use mlc_matrix::{Dense, simd};
use mlc_splits::Split;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::params::KceflParams;
use super::targets::Targets;
use crate::folds::held_out_scores;
use crate::learner::Task;
use crate::{Error, Folds};

/// Larger groups are held out by fitting again, which then costs less.
const LARGEST_GROUP: usize = 512;

/// A trained model, and its held-out scores of the training rows.
pub(super) type Tested<T> = (T, Dense);

pub(crate) struct Problem<'a> {
    pub(super) params: &'a KceflParams,
    pub(super) task: &'a Task<'a>,
    pub(super) features: &'a Features,
    pub(super) folds: &'a Folds,
    pub(super) targets: Targets,
    /// Empty if the rows are all of one group.
    pub(super) splits: Vec<Split>,
    /// The rows in a random order.
    shuffled: Vec<usize>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(params: &'a KceflParams, task: &'a Task<'a>) -> Self {
        let mut shuffled: Vec<usize> = (0..task.labels.rows()).collect();
        shuffled.shuffle(&mut ChaCha8Rng::seed_from_u64(!task.seed));
        Self {
            params,
            task,
            features: task.features,
            folds: task.folds,
            targets: Targets::new(task.labels.to_dense()),
            splits: task.folds.splits(params.folds),
            shuffled,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.shuffled.len()
    }

    /// `count` random rows, or all.
    pub(super) fn sample(&self, count: usize) -> &[usize] {
        &self.shuffled[..count.min(self.rows())]
    }

    /// The split with the most training rows, for a trial.
    pub(super) fn trial_split(&self) -> Option<&Split> {
        self.splits.iter().max_by_key(|split| split.train.len())
    }

    /// For each row, the block that kernel ridge holds it out with: whole groups from one fold.
    /// `None` if only fitting again will do.
    ///
    /// A row left out alone would get a smooth function of its features less a share of its own
    /// labels, which later stages can learn to read. In a block, that share drowns among the others'.
    pub(super) fn held_out_blocks(&self, most_rows: usize) -> Option<Vec<u32>> {
        let (groups, mut blocks, mut block) = (self.folds.groups(), vec![0; self.rows()], 0);
        for split in &self.splits {
            let mut rows = split.test.clone();
            rows.sort_by_key(|&row| groups[row]);
            let (even, mut size) =
                (rows.len().div_ceil(rows.len().div_ceil(most_rows)), usize::MAX);
            for group in rows.chunk_by(|&a, &b| groups[a] == groups[b]) {
                if group.len() > LARGEST_GROUP {
                    return None;
                }
                if size >= even {
                    (block, size) = (block + 1, 0);
                }
                size += group.len();
                group.iter().for_each(|&row| blocks[row] = block);
            }
        }
        (block > 0 && !self.folds.in_time_order()).then_some(blocks)
    }

    /// Gathers `score(split)`, the scores of each split's test rows. Other rows get the labels' means.
    pub(super) fn held_out(
        &self,
        score: impl Fn(&Split) -> Result<Dense, Error> + Sync,
    ) -> Result<Dense, Error> {
        self.held_out_by(&self.splits, &score)
    }

    /// The mean of two [`Self::held_out`], each on twice as many folds, dealt differently.
    ///
    /// A row's score depends on which like rows share its fold. That evens out in an estimate, but
    /// not where rows are judged one by one.
    pub(super) fn steady_held_out(
        &self,
        score: impl Fn(&Split) -> Result<Dense, Error> + Sync,
    ) -> Result<Dense, Error> {
        let deal = |seed| {
            let splits =
                self.folds.clone().with_seed(seed).splits(self.params.folds.saturating_mul(2));
            self.held_out_by(&splits, &score)
        };
        let (mut first, second) = (deal(self.task.seed)?, deal(!self.task.seed)?);
        simd::update(first.as_mut_slice(), second.as_slice(), f32::midpoint);
        Ok(first)
    }

    fn held_out_by(
        &self,
        splits: &[Split],
        score: &(impl Fn(&Split) -> Result<Dense, Error> + Sync),
    ) -> Result<Dense, Error> {
        held_out_scores(splits, self.rows(), &self.targets.means, |split| {
            self.task.cancelled()?;
            score(split)
        })
    }

    /// Runs `fit` on all rows, and `score` on each split.
    pub(super) fn cross_fit<T: Send>(
        &self,
        fit: impl FnOnce() -> Result<T, Error> + Send,
        score: impl Fn(&Split) -> Result<Dense, Error> + Sync + Send,
    ) -> Result<Tested<T>, Error> {
        let (model, scores) = rayon::join(fit, || self.held_out(score));
        Ok((model?, scores?))
    }
}
