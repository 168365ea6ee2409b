//! A model's answer.

use mlc_matrix::Dense;

/// Scores and chosen labels, both `rows × labels` unless there are [`candidates`](Self::candidates).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Finite, and higher for likelier labels. Those of the default method are probabilities.
    pub scores: Dense,
    /// The labels chosen.
    pub labels: Dense<bool>,
    /// The label that each cell of `scores` and `labels` is about, rising within a row, if only a
    /// few of very many were scored. The others score 0 and are not chosen.
    ///
    /// Only [`Model::predict_candidates`](crate::Model::predict_candidates) gives these.
    pub candidates: Option<Dense<u32>>,
    /// The rows that hold nothing the model knows, such as an empty text. It chooses no label there.
    pub uninformed: Vec<usize>,
}

/// What a model says of one label for one row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoredLabel {
    /// An index into [`Model::label_names`](crate::Model::label_names).
    pub label: usize,
    /// Higher is likelier.
    pub score: f32,
    /// Whether the row gets the label.
    pub chosen: bool,
}

impl ScoredLabel {
    /// The score, which most methods give as a probability and the rest as an estimate of 0 or 1.
    pub(crate) fn probability(&self) -> f32 {
        self.score.clamp(0.0, 1.0)
    }
}

/// `ln(p / (1 − p))`, kept finite.
pub(crate) fn log_odds(probability: f32) -> f32 {
    (probability.max(1e-9) / (1.0 - probability).max(1e-7)).ln()
}

impl Prediction {
    /// The labels that were scored for one row, in the model's order.
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = ScoredLabel> + Clone {
        let cells = scored_cells(&self.scores, self.candidates.as_ref(), row);
        (cells.zip(self.labels.row(row))).map(|((label, score), &chosen)| ScoredLabel {
            label,
            score,
            chosen,
        })
    }

    /// The labels chosen for one row, in the model's order.
    pub fn chosen(&self, row: usize) -> impl Iterator<Item = usize> + Clone {
        self.row(row).filter(|cell| cell.chosen).map(|cell| cell.label)
    }

    /// The same answer, with a column for each of the model's `label_count` labels.
    #[must_use]
    pub fn with_every_label(self, label_count: usize) -> Self {
        let Some(candidates) = &self.candidates else { return self };
        Self {
            scores: spread(&self.scores, candidates, label_count),
            labels: spread(&self.labels, candidates, label_count),
            candidates: None,
            uninformed: self.uninformed,
        }
    }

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
        Self { labels: self.scores.map(|score| score >= threshold), ..self }
    }
}

/// The `(label, score)` pairs of one row, with the labels rising.
pub(crate) fn scored_cells<'a>(
    scores: &'a Dense,
    candidates: Option<&'a Dense<u32>>,
    row: usize,
) -> impl ExactSizeIterator<Item = (usize, f32)> + Clone + 'a {
    let labels = candidates.map(|candidates| candidates.row(row));
    let label = move |place: usize| labels.map_or(place, |labels| labels[place] as usize);
    scores.row(row).iter().enumerate().map(move |(place, &score)| (label(place), score))
}

/// One label's score in one row, if it was scored.
pub(crate) fn score_of(
    scores: &Dense,
    candidates: Option<&Dense<u32>>,
    row: usize,
    label: usize,
) -> Option<f32> {
    let place =
        candidates.map_or(Ok(label), |labels| labels.row(row).binary_search(&(label as u32)));
    Some(scores[(row, place.ok()?)])
}

/// Moves each cell to its label's column.
fn spread<T: Copy + Default>(cells: &Dense<T>, candidates: &Dense<u32>, cols: usize) -> Dense<T> {
    let mut wide = Dense::zeros(cells.rows(), cols);
    for (row, wide) in wide.iter_rows_mut().enumerate() {
        let pairs = candidates.row(row).iter().zip(cells.row(row));
        pairs.for_each(|(&label, &cell)| wide[label as usize] = cell);
    }
    wide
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

/// A method's answer for some rows.
pub(crate) struct Scored {
    /// `rows × labels`; higher is likelier.
    pub(crate) scores: Dense,
    /// The label sets of a method whose rule is [`Rule::Own`].
    pub(crate) sets: Option<Dense<bool>>,
    /// If only a few labels were scored: the label of each cell, rising within a row.
    pub(crate) candidates: Option<Dense<u32>>,
}

impl From<Dense> for Scored {
    fn from(scores: Dense) -> Self {
        Self { scores, sets: None, candidates: None }
    }
}
