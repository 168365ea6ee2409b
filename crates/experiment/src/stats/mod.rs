//! Summaries, ranks and the significance tests used to compare classifiers (Demšar, 2006).

mod friedman;
mod ranks;
mod wilcoxon;

use serde::{Deserialize, Serialize};

pub use friedman::{Friedman, friedman};
pub(crate) use ranks::is_tie;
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
