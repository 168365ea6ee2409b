#![doc = include_str!("../README.md")]

mod auc;
mod error;
mod evaluator;
mod grid;
mod ladder;
mod metric;
mod ranking;
mod report;
mod sets;

pub use error::Error;
pub use evaluator::{Evaluator, Truth};
pub use metric::Metric;
pub use ranking::{RankingMetrics, TopK, ranking_metrics, top_k_metrics};
pub use report::{Report, evaluate};
pub use sets::{LabelCounts, SetMetrics, set_metrics};

/// A score, usually `f32` or `f64`. Only the order of scores matters: higher means more likely.
pub trait Score: Copy + Into<f64> + Sync {}

impl<T: Copy + Into<f64> + Sync> Score for T {}

/// `part / whole`, or 0 when `whole` is 0.
fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
