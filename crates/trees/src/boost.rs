//! Boosting one label on one set of training rows.

use mlc_matrix::simd;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::bins::Column;
use crate::grow::Grower;
use crate::params::BoostParams;
use crate::sample::{ColumnSample, RowSample};
use crate::tree::Tree;

/// In log odds. A Newton step overshoots wildly where a rare label is confidently missed.
const LONGEST_STEP: f32 = 8.0;

/// What all boosters read.
pub(crate) struct Shared<'a> {
    pub(crate) params: &'a BoostParams,
    pub(crate) columns: &'a [Column],
    /// The columns that vary.
    pub(crate) usable: Vec<usize>,
    /// Random numbers in `0..1`, two for each row. A tree reads them from a random place.
    pub(crate) uniform: Vec<f32>,
}

/// Room for the work of one round.
pub(crate) struct Scratch {
    grower: Grower,
    sample: RowSample,
    gradients: Vec<f32>,
    hessians: Vec<f32>,
    leaves: Vec<u8>,
}

impl Scratch {
    pub(crate) fn new(params: &BoostParams, rows: usize) -> Self {
        Self {
            grower: Grower::new(params),
            sample: RowSample::default(),
            gradients: vec![0.0; rows],
            hessians: vec![0.0; rows],
            leaves: vec![0; rows],
        }
    }
}

/// A sum of trees in the making. It follows every row, and learns from those with a weight.
pub(crate) struct Booster<'a> {
    shared: &'a Shared<'a>,
    /// 1 for yes and 0 for no.
    targets: &'a [f32],
    weights: Vec<f32>,
    sample_size: f32,
    columns: ColumnSample,
    rng: ChaCha8Rng,
    /// The first has one leaf: the label's log odds.
    pub(crate) trees: Vec<Tree>,
    /// Each row's log odds so far.
    pub(crate) margins: Vec<f32>,
}

impl<'a> Booster<'a> {
    pub(crate) fn new(
        shared: &'a Shared<'a>,
        targets: &'a [f32],
        weights: Vec<f32>,
        rng: ChaCha8Rng,
    ) -> Self {
        let yes = simd::dot(&weights, targets);
        let prior = ((yes + 0.5) / ((simd::sum(&weights) - yes).max(0.0) + 0.5)).ln();
        let rows = weights.iter().filter(|&&weight| weight > 0.0).count() as f32;
        Self {
            shared,
            targets,
            weights,
            sample_size: (0.6 * rows).min(40.0 * rows.sqrt()),
            columns: ColumnSample::new(&shared.usable),
            rng,
            trees: vec![Tree { branches: Vec::new(), values: vec![prior] }],
            margins: vec![prior; targets.len()],
        }
    }

    /// Adds a tree.
    pub(crate) fn step(&mut self, scratch: &mut Scratch) {
        let Scratch { grower, sample, gradients, hessians, leaves } = scratch;
        let Shared { params, columns, uniform, .. } = self.shared;
        gradients.copy_from_slice(&self.margins);
        simd::sigmoid(gradients);
        hessians.copy_from_slice(gradients);
        simd::update(hessians, &self.weights, |p, weight| weight * p * (1.0 - p));
        simd::update(gradients, self.targets, |p, target| p - target);
        simd::update(gradients, &self.weights, |error, weight| weight * error);

        let offset = self.rng.random_range(0..=self.margins.len() as u32) as usize;
        sample.draw(gradients, hessians, self.sample_size, &uniform[offset..]);
        let branches = grower.grow(columns, self.columns.draw(&mut self.rng), sample);
        let mut tree = Tree { branches, values: Vec::new() };
        tree.route(|column| &columns[column].bins, leaves);

        // The values come from all rows, which tempers what the sample showed by chance.
        let value = |(gradient, hessian): (f32, f32)| {
            -params.learning_rate
                * (gradient / (hessian + params.ridge)).clamp(-LONGEST_STEP, LONGEST_STEP)
        };
        let sums = leaf_sums(leaves, gradients, hessians, tree.branches.len() + 1);
        tree.values = sums.map(value).collect();
        tree.add(leaves, &mut self.margins);
        self.trees.push(tree);
    }
}

/// The sums of the gradients and of the hessians in each of `count` leaves.
fn leaf_sums(
    leaves: &[u8],
    gradients: &[f32],
    hessians: &[f32],
    count: usize,
) -> impl Iterator<Item = (f32, f32)> {
    // Most rows share a leaf. With a tally for each of several lanes, none waits for the last.
    const LANES: usize = 4;
    let mut sums = [[(0.0, 0.0); LANES]; 256];
    for (row, ((&leaf, gradient), hessian)) in
        leaves.iter().zip(gradients).zip(hessians).enumerate()
    {
        let sum = &mut sums[usize::from(leaf)][row % LANES];
        *sum = (sum.0 + gradient, sum.1 + hessian);
    }
    (0..count).map(move |leaf| sums[leaf].iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1)))
}
