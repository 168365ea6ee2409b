//! The Wilcoxon signed-rank test, and Holm's correction for making many of them.

use statrs::distribution::{ContinuousCDF, Normal};

use super::ranks::Ranks;

/// Above this many differences the normal approximation takes over, as in SciPy.
const EXACT_LIMIT: usize = 50;

/// The outcome of [`wilcoxon`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wilcoxon {
    /// The smaller of the rank sums of the positive and of the negative differences.
    pub statistic: f64,
    /// The two-sided p-value.
    pub p_value: f64,
}

/// Tests whether paired `differences` are centred on zero.
///
/// Zeros and NaNs are dropped, and sizes that differ only by rounding error tie. The p-value is
/// exact for up to 50 differences, tied ones included, and comes from
/// the normal approximation with a correction for ties above that.
pub fn wilcoxon(differences: &[f64]) -> Wilcoxon {
    let signed: Vec<f64> = differences.iter().copied().filter(|d| d.abs() > 0.0).collect();
    let Ranks { ranks, ties } = Ranks::of(&signed.iter().map(|d| d.abs()).collect::<Vec<_>>());
    let n = signed.len() as f64;
    let total = n * (n + 1.0) / 2.0;
    let positive: f64 = ranks.iter().zip(&signed).filter(|(_, d)| **d > 0.0).map(|(r, _)| r).sum();
    let statistic = positive.min(total - positive);
    let tail = if signed.len() <= EXACT_LIMIT {
        exact_tail(&ranks, statistic)
    } else {
        let variance = total * (2.0 * n + 1.0) / 12.0 - ties / 48.0;
        Normal::standard().cdf((statistic - total / 2.0) / variance.sqrt())
    };
    Wilcoxon { statistic, p_value: (2.0 * tail).min(1.0) }
}

/// The chance that `ranks`, each kept on the toss of a coin, sum to at most `limit`.
fn exact_tail(ranks: &[f64], limit: f64) -> f64 {
    // Shared ranks are multiples of a half, so doubled ranks index the distribution.
    let doubled = |rank: f64| (2.0 * rank) as usize;
    let mut chance = vec![0.0; doubled(limit) + 1];
    chance[0] = 1.0;
    for &rank in ranks {
        for sum in (0..chance.len()).rev() {
            let kept = sum.checked_sub(doubled(rank)).map_or(0.0, |rest| chance[rest]);
            chance[sum] = f64::midpoint(chance[sum], kept);
        }
    }
    chance.iter().sum()
}

/// Holm's step-down adjustment, which bounds the chance of any false finding among all the tests.
///
/// The adjusted values are in the order of `p_values`.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut floor: f64 = 0.0;
    for (place, &test) in order.iter().enumerate() {
        floor = floor.max((p_values.len() - place) as f64 * p_values[test]);
        adjusted[test] = floor.min(1.0);
    }
    adjusted
}
