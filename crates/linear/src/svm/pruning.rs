//! Dropping the weights that hardly move a margin.

use mlc_matrix::Sparse;

/// The mean of each feature, and of its square.
pub(super) struct Pruner {
    means: Vec<f32>,
    squares: Vec<f32>,
    share: f32,
}

impl Pruner {
    pub(super) fn new(features: &Sparse, share: f32) -> Self {
        let (mut means, mut squares) = (vec![0.0; features.cols()], vec![0.0; features.cols()]);
        let ((_, cols, values), weight) = (features.parts(), (features.rows() as f32).recip());
        for (&col, value) in cols.iter().zip(values) {
            means[col as usize] += weight * value;
            squares[col as usize] += weight * value * value;
        }
        Self { means, squares, share }
    }

    /// Drops the weights with the least `wⱼ² · mean(xⱼ²)`, up to the given share of its sum, and
    /// moves their mean effect into the intercept.
    pub(super) fn prune(&self, weights: &mut Vec<(u32, f32)>, intercept: &mut f32) {
        let energy =
            |&(feature, weight): &(u32, f32)| weight * weight * self.squares[feature as usize];
        // A positive float's leading bits rise with it, so they serve as bins.
        let bin = |energy: f32| (energy.to_bits() >> 21) as usize;
        let mut bins = [0.0; 1 << 11];
        weights.iter().map(energy).for_each(|energy| bins[bin(energy)] += energy);
        let mut allowance = self.share * bins.iter().sum::<f32>();
        let is_dropped = |sum: &&f32| {
            allowance -= *sum;
            allowance > 0.0
        };
        let first_kept = bins.iter().take_while(is_dropped).count();
        for (feature, weight) in weights.extract_if(.., |entry| bin(energy(entry)) < first_kept) {
            *intercept += weight * self.means[feature as usize];
        }
    }
}
