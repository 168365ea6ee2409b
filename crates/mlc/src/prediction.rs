//! A model's answer.

use mlc_matrix::Dense;

/// Scores and chosen labels, both `rows × labels`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Finite, and higher for likelier labels. Those of the default method are probabilities.
    pub scores: Dense,
    /// The labels chosen.
    pub labels: Dense<bool>,
}

impl Prediction {
    /// Chooses each row's `k` best labels instead; ties go to the earlier label.
    #[must_use]
    pub fn top_k(mut self, k: usize) -> Self {
        for (scores, chosen) in self.scores.iter_rows().zip(self.labels.iter_rows_mut()) {
            choose_best(scores, k, chosen);
        }
        self
    }

    /// Chooses the labels that score at least `threshold` instead.
    #[must_use]
    pub fn threshold(self, threshold: f32) -> Self {
        Self { labels: self.scores.map(|score| score >= threshold), scores: self.scores }
    }
}

/// Marks the `count` highest scores and no others; ties go to the earlier label.
pub(crate) fn choose_best(scores: &[f32], count: usize, chosen: &mut [bool]) {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    if count < order.len() {
        order.select_nth_unstable_by(count, |&a, &b| {
            scores[b].total_cmp(&scores[a]).then(a.cmp(&b))
        });
    }
    chosen.fill(false);
    order.iter().take(count).for_each(|&label| chosen[label] = true);
}
