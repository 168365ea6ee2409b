//! Metrics of the predicted label sets.

use std::iter::zip;

use crate::Error;
use crate::grid::Grid;
use crate::score::ratio;

/// How well predicted label sets match the true ones. [`Metric`](crate::Metric) defines each value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SetMetrics {
    /// The number of rows with a known cell, which the means are taken over.
    pub rows: usize,
    /// The share of known cells that are wrong.
    pub hamming_loss: f64,
    /// The share of rows with no wrong cell.
    pub subset_accuracy: f64,
    /// The mean Jaccard index of a row.
    pub accuracy: f64,
    /// The mean precision of a row.
    pub example_precision: f64,
    /// The mean recall of a row.
    pub example_recall: f64,
    /// The mean F1 of a row.
    pub example_f1: f64,
    /// The F1 of all cells together.
    pub micro_f1: f64,
    /// The mean F1 of a label.
    pub macro_f1: f64,
    /// The harmonic mean of `example_precision` and `example_recall`.
    pub f1_of_means: f64,
    /// The harmonic mean of the mean precision and the mean recall of a label.
    pub micro_f1_of_sums: f64,
    /// The outcomes of each label.
    pub per_label: Vec<LabelCounts>,
}

/// The outcomes of a group of cells, usually one label's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelCounts {
    /// True and predicted.
    pub true_positives: usize,
    /// False but predicted.
    pub false_positives: usize,
    /// True but not predicted.
    pub false_negatives: usize,
    /// False and not predicted.
    pub true_negatives: usize,
    /// Left out, because the truth is unknown.
    pub unknown: usize,
}

impl LabelCounts {
    /// The number of true cells.
    pub fn support(&self) -> usize {
        self.true_positives + self.false_negatives
    }

    /// The number of known cells.
    pub fn known(&self) -> usize {
        self.support() + self.false_positives + self.true_negatives
    }

    /// The share of predicted cells that are true, or 0.
    pub fn precision(&self) -> f64 {
        ratio(self.true_positives as f64, (self.true_positives + self.false_positives) as f64)
    }

    /// The share of true cells that are predicted, or 0.
    pub fn recall(&self) -> f64 {
        ratio(self.true_positives as f64, self.support() as f64)
    }

    /// The harmonic mean of precision and recall, or 0.
    pub fn f1(&self) -> f64 {
        ratio(2.0 * self.true_positives as f64, (2 * self.true_positives + self.faults()) as f64)
    }

    fn jaccard(&self) -> f64 {
        ratio(self.true_positives as f64, (self.true_positives + self.faults()) as f64)
    }

    fn faults(&self) -> usize {
        self.false_positives + self.false_negatives
    }

    /// Completes `[true positives, false positives, false negatives, unknown]` among `cells`.
    fn among(cells: usize, counts: [u32; 4]) -> Self {
        let [true_positives, false_positives, false_negatives, unknown] =
            counts.map(|n| n as usize);
        let true_negatives = cells - true_positives - false_positives - false_negatives - unknown;
        Self { true_positives, false_positives, false_negatives, true_negatives, unknown }
    }

    fn merge(&mut self, other: &Self) {
        self.true_positives += other.true_positives;
        self.false_positives += other.false_positives;
        self.false_negatives += other.false_negatives;
        self.true_negatives += other.true_negatives;
        self.unknown += other.unknown;
    }
}

/// The metrics that need only decisions. `truth` and `predicted` are row-major, with `labels`
/// columns.
///
/// # Errors
/// If the shapes disagree, or no cell is known.
pub fn set_metrics(
    truth: &[Option<bool>],
    predicted: &[bool],
    labels: usize,
) -> Result<SetMetrics, Error> {
    let grid = Grid::new(truth, predicted, "predictions", labels)?;
    let (mut sums, mut per_label) = (SetSums::default(), vec![LabelCounts::default(); labels]);
    for (chunk_sums, chunk_per_label) in grid.map_chunks(count_outcomes) {
        sums.merge(&chunk_sums);
        zip(&mut per_label, &chunk_per_label).for_each(|(total, part)| total.merge(part));
    }
    Ok(sums.finish(per_label))
}

fn harmonic_mean(a: f64, b: f64) -> f64 {
    ratio(2.0 * a * b, a + b)
}

/// Counts by row and by label at once, without a branch, so that the loop is vectorised.
fn count_outcomes(chunk: Grid<'_, bool>) -> (SetSums, Vec<LabelCounts>) {
    let labels = chunk.labels;
    let mut by_label: [Vec<u32>; 4] = std::array::from_fn(|_| vec![0; labels]);
    let mut sums = SetSums::default();
    for (truth, predicted) in chunk.rows() {
        let (truth, predicted) = (&truth[..labels], &predicted[..labels]);
        let mut columns = by_label.each_mut().map(|counts| &mut counts[..labels]);
        let mut in_row = [0; 4];
        for label in 0..labels {
            let (yes, no) = (truth[label] == Some(true), truth[label] == Some(false));
            let chosen = predicted[label];
            let outcomes = [yes & chosen, no & chosen, yes & !chosen, !(yes | no)];
            for ((happened, column), count) in zip(zip(outcomes, &mut columns), &mut in_row) {
                column[label] += u32::from(happened);
                *count += u32::from(happened);
            }
        }
        sums.add(&LabelCounts::among(labels, in_row));
    }
    let counts_of = |label| by_label.each_ref().map(|counts: &Vec<u32>| counts[label]);
    (
        sums,
        (0..labels).map(|label| LabelCounts::among(chunk.row_count(), counts_of(label))).collect(),
    )
}

/// Per-row values, summed over the rows that have a known cell.
#[derive(Default)]
pub(crate) struct SetSums {
    rows: usize,
    exact: usize,
    jaccard: f64,
    precision: f64,
    recall: f64,
    f1: f64,
}

impl SetSums {
    pub(crate) fn finish(&self, per_label: Vec<LabelCounts>) -> SetMetrics {
        let mut pooled = LabelCounts::default();
        per_label.iter().for_each(|counts| pooled.merge(counts));

        let known_labels = per_label.iter().filter(|counts| counts.known() > 0).count() as f64;
        let label_mean = |value: fn(&LabelCounts) -> f64| {
            per_label.iter().map(value).sum::<f64>() / known_labels
        };
        let row_mean = |sum: f64| sum / self.rows as f64;
        SetMetrics {
            rows: self.rows,
            hamming_loss: pooled.faults() as f64 / pooled.known() as f64,
            subset_accuracy: row_mean(self.exact as f64),
            accuracy: row_mean(self.jaccard),
            example_precision: row_mean(self.precision),
            example_recall: row_mean(self.recall),
            example_f1: row_mean(self.f1),
            micro_f1: pooled.f1(),
            macro_f1: label_mean(LabelCounts::f1),
            f1_of_means: harmonic_mean(row_mean(self.precision), row_mean(self.recall)),
            micro_f1_of_sums: harmonic_mean(
                label_mean(LabelCounts::precision),
                label_mean(LabelCounts::recall),
            ),
            per_label,
        }
    }

    pub(crate) fn add(&mut self, row: &LabelCounts) {
        if row.known() > 0 {
            self.merge(&Self {
                rows: 1,
                exact: usize::from(row.faults() == 0),
                jaccard: row.jaccard(),
                precision: row.precision(),
                recall: row.recall(),
                f1: row.f1(),
            });
        }
    }

    fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.exact += other.exact;
        self.jaccard += other.jaccard;
        self.precision += other.precision;
        self.recall += other.recall;
        self.f1 += other.f1;
    }
}
