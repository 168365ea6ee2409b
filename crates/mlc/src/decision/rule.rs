//! Which labels a row gets for its scores.

use mlc_matrix::{Dense, simd};
use serde::{Deserialize, Serialize};

use crate::Prediction;
use crate::prediction::Scored;

/// Which labels a row gets. `at_least_one` gives its best label to a row that would have none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    /// The method gives the sets itself.
    Own,
    /// The best one alone.
    Best,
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
        let labels = sets
            .filter(|_| *self == Self::Own)
            .unwrap_or_else(|| self.choose(&scores, candidates.as_ref()));
        Prediction { scores, labels, candidates, uninformed: Vec::new() }
    }

    pub(crate) fn choose(&self, scores: &Dense, candidates: Option<&Dense<u32>>) -> Dense<bool> {
        let mut sets = Dense::zeros(scores.rows(), scores.cols());
        for (row, (scores, chosen)) in scores.iter_rows().zip(sets.iter_rows_mut()).enumerate() {
            let (best, cells) = (best_label(scores), chosen.iter_mut().zip(scores));
            let at_least_one = match self {
                Self::Own => false,
                Self::Best => true,
                Self::Shared { threshold, share_of_top, at_least_one } => {
                    let bar = threshold + share_of_top * scores[best];
                    cells.for_each(|(chosen, &score)| *chosen = score >= bar);
                    *at_least_one
                }
                Self::PerLabel { thresholds, at_least_one } => {
                    let label = |col| candidates.map_or(col, |labels| labels[(row, col)] as usize);
                    for (col, (chosen, &score)) in cells.enumerate() {
                        *chosen = score >= thresholds[label(col)];
                    }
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
