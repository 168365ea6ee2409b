//! When to stop adding trees.

use mlc_matrix::simd;

use crate::BoostParams;

/// The share of the loss that later rounds must save.
const WORTHWHILE_GAIN: f32 = 0.001;

/// How long to wait for that, in whole Newton steps.
const PATIENCE: f32 = 1.2;

/// With no held-out cell to go by, the steps add up to this many whole Newton steps.
const UNCHECKED_STEPS: f32 = 5.0;

/// Follows the logistic loss of the test rows, and remembers the round where it was least.
pub(crate) struct Stopping {
    /// For each test row: −1 for yes and 1 for no, and its weight.
    signs: Vec<f32>,
    weights: Vec<f32>,
    patience: usize,
    last_round: usize,
    round: usize,
    margins: Vec<f32>,
    losses: Vec<f32>,
    best_loss: f32,
    pub(crate) best_round: usize,
    pub(crate) best_margins: Vec<f32>,
}

impl Stopping {
    pub(crate) fn new(
        tested: &[usize],
        targets: &[f32],
        weights: &[f32],
        params: &BoostParams,
    ) -> Self {
        let weights: Vec<f32> = tested.iter().map(|&row| weights[row]).collect();
        let rounds_for = |steps: f32| (steps / params.learning_rate).ceil() as usize;
        let is_checked = weights.iter().any(|&weight| weight > 0.0);
        let last_round = if is_checked { usize::MAX } else { rounds_for(UNCHECKED_STEPS) };
        Self {
            signs: tested.iter().map(|&row| 1.0 - 2.0 * targets[row]).collect(),
            weights,
            patience: rounds_for(PATIENCE),
            last_round: last_round.min(params.rounds),
            round: 0,
            margins: Vec::new(),
            losses: Vec::new(),
            best_loss: f32::INFINITY,
            best_round: 0,
            best_margins: Vec::new(),
        }
    }

    /// Takes the test rows' log odds after each round, from round 0.
    pub(crate) fn is_over(&mut self, margins: impl Iterator<Item = f32>) -> bool {
        self.margins.clear();
        margins.for_each(|margin| self.margins.push(margin));
        self.losses.clone_from(&self.margins);
        simd::update(&mut self.losses, &self.signs, |margin, sign| margin * sign);
        simd::softplus(&mut self.losses);
        let loss = simd::dot(&self.losses, &self.weights);
        if loss <= self.best_loss * (1.0 - WORTHWHILE_GAIN) {
            (self.best_loss, self.best_round) = (loss, self.round);
            std::mem::swap(&mut self.best_margins, &mut self.margins);
        }
        self.round += 1;
        self.round > self.last_round.min(self.best_round.saturating_add(self.patience))
    }
}
