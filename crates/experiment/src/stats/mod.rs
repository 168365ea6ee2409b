//! Summaries, ranks and the significance tests used to compare classifiers (Demšar, 2006).

mod friedman;
mod wilcoxon;

use serde::{Deserialize, Serialize};

pub use friedman::{Friedman, friedman};
pub use wilcoxon::{Wilcoxon, holm, wilcoxon};

/// The mean and sample standard deviation of repeated measurements.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The arithmetic mean.
    pub mean: f64,
    /// The standard deviation with divisor `n − 1`; `None` for a single value.
    pub sd: Option<f64>,
}

impl Summary {
    /// Summarises `values`, or gives `None` if there are none.
    pub fn of(values: &[f64]) -> Option<Self> {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let sd = (values.len() > 1).then(|| (squares / (count - 1.0)).sqrt());
        (!values.is_empty()).then_some(Self { mean, sd })
    }
}

/// Whether two values are equal but for rounding, as `0.3 - 0.2` and `0.2 - 0.1` are.
pub(crate) fn is_tie(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() < 1e-10 * a.abs().min(b.abs())
}

/// Ranks from 1 for the smallest value; equal values share the mean of their places.
struct Ranks {
    ranks: Vec<f64>,
    /// `Σ (t³ − t)` over the groups of `t` equal values, by which ties shrink a test's variance.
    ties: f64,
}

impl Ranks {
    fn of(values: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let mut ranks = vec![0.0; values.len()];
        let (mut below, mut ties) = (0.0, 0.0);
        for group in order.chunk_by(|&a, &b| is_tie(values[a], values[b])) {
            let size = group.len() as f64;
            for &index in group {
                ranks[index] = below + (size + 1.0) / 2.0;
            }
            below += size;
            ties += size.powi(3) - size;
        }
        Self { ranks, ties }
    }
}
