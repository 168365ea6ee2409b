//! The Friedman test, and Nemenyi's critical difference between its average ranks.

use statrs::distribution::{ChiSquared, Continuous, ContinuousCDF, Normal};

use super::ranks::Ranks;

/// The outcome of [`friedman`].
#[derive(Clone, Debug, PartialEq)]
pub struct Friedman {
    /// Each method's mean rank over the blocks, where 1 is the best.
    pub average_ranks: Vec<f64>,
    /// The χ² statistic, corrected for ties.
    pub statistic: f64,
    /// The chance of ranks at least this uneven if all methods were alike.
    pub p_value: f64,
    blocks: usize,
}

/// Tests whether methods differ, from their losses (lower is better) on the same blocks.
///
/// `losses[method][block]` is one method's loss on one block, usually a data set. Agrees with
/// SciPy's `friedmanchisquare`. Gives `None` unless two or more methods have a finite loss on
/// each of the same one or more blocks.
pub fn friedman(losses: &[Vec<f64>]) -> Option<Friedman> {
    let blocks = losses.first()?.len();
    let complete = |row: &Vec<f64>| row.len() == blocks && row.iter().all(|loss| loss.is_finite());
    if losses.len() < 2 || blocks == 0 || !losses.iter().all(complete) {
        return None;
    }
    let (k, n) = (losses.len() as f64, blocks as f64);
    let mut rank_sums = vec![0.0; losses.len()];
    let mut ties = 0.0;
    for block in 0..blocks {
        let ranked = Ranks::of(&losses.iter().map(|row| row[block]).collect::<Vec<_>>());
        rank_sums.iter_mut().zip(&ranked.ranks).for_each(|(sum, rank)| *sum += rank);
        ties += ranked.ties;
    }
    let average_ranks: Vec<f64> = rank_sums.iter().map(|sum| sum / n).collect();
    let spread: f64 = average_ranks.iter().map(|rank| (rank - (k + 1.0) / 2.0).powi(2)).sum();
    let untied = 1.0 - ties / (n * (k.powi(3) - k));
    let statistic = if untied > 0.0 { 12.0 * n * spread / (k * (k + 1.0) * untied) } else { 0.0 };
    let p_value = ChiSquared::new(k - 1.0).ok()?.sf(statistic);
    Some(Friedman { average_ranks, statistic, p_value, blocks })
}

impl Friedman {
    /// The least gap between two average ranks that Nemenyi's test finds significant at `alpha`.
    pub fn critical_difference(&self, alpha: f64) -> f64 {
        let k = self.average_ranks.len();
        let (mut low, mut high) = (0.0, 16.0);
        while high - low > 1e-10 {
            let middle = f64::midpoint(low, high);
            if normal_range_cdf(middle, k) < 1.0 - alpha { low = middle } else { high = middle }
        }
        high * ((k * (k + 1)) as f64 / (12 * self.blocks) as f64).sqrt()
    }
}

/// The chance that `k` standard normal values span less than `range`:
/// `k ∫ φ(z) (Φ(z + range) − Φ(z))^(k − 1) dz`.
fn normal_range_cdf(range: f64, k: usize) -> f64 {
    // The integrand is smooth and vanishes at both ends, so even steps converge exponentially.
    const STEP: f64 = 0.1;
    let normal = Normal::standard();
    let density =
        |z: f64| normal.pdf(z) * (normal.cdf(z + range) - normal.cdf(z)).powi(k as i32 - 1);
    k as f64 * STEP * (-80..=80).map(|step| density(f64::from(step) * STEP)).sum::<f64>()
}
