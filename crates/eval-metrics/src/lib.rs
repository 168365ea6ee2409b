#![doc = include_str!("../README.md")]

mod auc;
mod error;
mod evaluator;
mod grid;
mod ladder;
mod metric;
mod ranking;
mod report;
mod score;
mod sets;

pub use error::Error;
pub use evaluator::{Evaluator, Truth};
pub use metric::Metric;
pub use ranking::{RankingMetrics, TopK, ranking_metrics, top_k_metrics};
pub use report::{Report, evaluate};
pub use score::Score;
pub use sets::{LabelCounts, SetMetrics, set_metrics};
