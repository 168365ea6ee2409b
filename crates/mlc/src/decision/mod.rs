//! From scores to label sets.

#[cfg(test)]
mod tests;
mod tuning;

use std::fmt;
use std::str::FromStr;

use mlc_eval_metrics::Metric;
use mlc_matrix::{Dense, simd};
use serde::{Deserialize, Serialize};

pub(crate) use tuning::tune;

use crate::error::choose;
use crate::learner::Scored;
use crate::{Error, Prediction};

/// A metric that the decision rule can be tuned for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Target {
    /// The F1 of all cells together.
    #[default]
    MicroF1,
    /// The mean F1 of a row.
    ExampleF1,
    /// The mean F1 of a label, which gives rare labels their own thresholds.
    MacroF1,
    /// The share of wrong cells.
    HammingLoss,
    /// The share of rows with no wrong cell.
    SubsetAccuracy,
}

impl Target {
    /// Every target.
    pub const ALL: [Self; 5] =
        [Self::MicroF1, Self::ExampleF1, Self::MacroF1, Self::HammingLoss, Self::SubsetAccuracy];

    /// The name for commands and files.
    pub fn name(&self) -> &'static str {
        match self {
            Self::MicroF1 => "micro-f1",
            Self::ExampleF1 => "example-f1",
            Self::MacroF1 => "macro-f1",
            Self::HammingLoss => "hamming-loss",
            Self::SubsetAccuracy => "subset-accuracy",
        }
    }

    /// The metric itself.
    pub fn metric(self) -> Metric {
        match self {
            Self::MicroF1 => Metric::MicroF1,
            Self::ExampleF1 => Metric::ExampleF1,
            Self::MacroF1 => Metric::MacroF1,
            Self::HammingLoss => Metric::HammingLoss,
            Self::SubsetAccuracy => Metric::SubsetAccuracy,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("tunable metric", name, &Self::ALL, Self::name)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Which labels a row gets. `at_least_one` gives its best label to a row that would have none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    /// The method gives the sets itself.
    Own,
    /// Those that score at least `threshold + share_of_top × the row's best score`.
    Shared { threshold: f32, share_of_top: f32, at_least_one: bool },
    /// Those that reach their own threshold.
    PerLabel { thresholds: Vec<f32>, at_least_one: bool },
}

impl Rule {
    pub(crate) fn threshold(threshold: f32) -> Self {
        Self::Shared { threshold, share_of_top: 0.0, at_least_one: false }
    }

    pub(crate) fn share_of_top(share_of_top: f32) -> Self {
        Self::Shared { threshold: 0.0, share_of_top, at_least_one: false }
    }

    pub(crate) fn suits(&self, labels: usize) -> bool {
        labels > 0
            && !matches!(self, Self::PerLabel { thresholds, .. } if thresholds.len() != labels)
    }

    pub(crate) fn decide(&self, Scored { scores, sets, candidates }: Scored) -> Prediction {
        let labels = sets.filter(|_| *self == Self::Own).unwrap_or_else(|| self.choose(&scores));
        Prediction { scores, labels, candidates }
    }

    pub(crate) fn choose(&self, scores: &Dense) -> Dense<bool> {
        let mut sets = Dense::zeros(scores.rows(), scores.cols());
        for (scores, chosen) in scores.iter_rows().zip(sets.iter_rows_mut()) {
            let (best, cells) = (best_label(scores), chosen.iter_mut().zip(scores));
            let at_least_one = match self {
                Self::Own => false,
                Self::Shared { threshold, share_of_top, at_least_one } => {
                    let bar = threshold + share_of_top * scores[best];
                    cells.for_each(|(chosen, &score)| *chosen = score >= bar);
                    *at_least_one
                }
                Self::PerLabel { thresholds, at_least_one } => {
                    cells.zip(thresholds).for_each(|((chosen, score), bar)| *chosen = score >= bar);
                    *at_least_one
                }
            };
            chosen[best] |= at_least_one && !chosen.contains(&true);
        }
        sets
    }
}

/// The first label with the highest score.
pub(crate) fn best_label(scores: &[f32]) -> usize {
    let top = simd::max(scores);
    scores.iter().position(|&score| score == top).unwrap_or(0)
}
