//! Metrics of the order in which scores put the labels.

use std::iter::zip;

use crate::auc::{self, Aucs};
use crate::grid::Grid;
use crate::ladder::{Ladder, UNSCORED, key};
use crate::score::ratio;
use crate::{Error, Score};

/// The values of `k` that a report has.
pub(crate) const CUTOFFS: [usize; 3] = [1, 3, 5];

/// How well scores order the labels. [`Metric`](crate::Metric) defines each value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankingMetrics {
    /// The mean share of a row's true-false pairs that are in the wrong order.
    pub ranking_loss: f64,
    /// The mean rank of a row's lowest true label.
    pub coverage: f64,
    /// Label ranking average precision.
    pub average_precision: f64,
    /// The mean of the AUCs in `per_label_auc`, if there are any.
    pub macro_auc: Option<f64>,
    /// The AUC of all cells together, if they have both classes.
    pub micro_auc: Option<f64>,
    /// The AUC of each label that has both classes.
    pub per_label_auc: Vec<Option<f64>>,
    /// Precision, recall and nDCG at 1, 3 and 5.
    pub top: [TopK; 3],
    /// Propensity-scored precision at 1, 3 and 5, if the propensities were given.
    pub propensity_scored_precision: Option<[f64; 3]>,
}

/// The quality of each row's `k` best-scored labels, averaged over rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TopK {
    /// How many labels were taken.
    pub k: usize,
    /// The number of true labels among them, over `k`.
    pub precision: f64,
    /// The number of true labels among them, over the row's number of true labels.
    pub recall: f64,
    /// The sum of `1 / log₂(1 + rank)` over those true labels, as a share of the best possible.
    pub ndcg: f64,
}

/// The metrics that need scores. `truth` and `scores` are row-major, with `labels` columns.
///
/// Costs `O(cells + p log p)` for `p` true cells.
///
/// # Errors
/// If the shapes disagree, no cell is known, or a score is NaN.
pub fn ranking_metrics<T: Score>(
    truth: &[Option<bool>],
    scores: &[T],
    labels: usize,
) -> Result<RankingMetrics, Error> {
    let grid = Grid::of_scores(truth, scores, labels)?;
    let (sums, aucs) =
        rayon::join(|| RankingSums::over(grid, CUTOFFS), || auc::per_label_and_micro(grid));
    Ok(sums.finish(aucs))
}

/// Precision, recall and nDCG at any `k`.
///
/// # Errors
/// As [`ranking_metrics`], and if `k` is 0.
pub fn top_k_metrics<T: Score>(
    truth: &[Option<bool>],
    scores: &[T],
    labels: usize,
    k: usize,
) -> Result<TopK, Error> {
    if k == 0 {
        return Err(Error::ZeroK);
    }
    let [top] = RankingSums::over(Grid::of_scores(truth, scores, labels)?, [k]).mean_top();
    Ok(top)
}

/// Per-row values, summed over the rows that have a known cell.
#[derive(Clone)]
pub(crate) struct RankingSums<const N: usize> {
    rows: f64,
    ranking_loss: f64,
    coverage: f64,
    average_precision: f64,
    top: [TopK; N],
    /// What a true label earns at each place from the top.
    gains: Vec<f64>,
}

impl<const N: usize> RankingSums<N> {
    pub(crate) fn new(cutoffs: [usize; N], labels: usize) -> Self {
        let top = cutoffs.map(|k| TopK { k, precision: 0.0, recall: 0.0, ndcg: 0.0 });
        let deepest = cutoffs.into_iter().max().unwrap_or(0).min(labels);
        let gains = (0..deepest).map(|place| 1.0 / (place as f64 + 2.0).log2()).collect();
        Self { rows: 0.0, ranking_loss: 0.0, coverage: 0.0, average_precision: 0.0, top, gains }
    }

    fn over<T: Score>(grid: Grid<'_, T>, cutoffs: [usize; N]) -> Self {
        let empty = Self::new(cutoffs, grid.labels);
        let chunks = grid.map_chunks(|chunk| {
            let (mut sums, mut row) = (empty.clone(), RankedRow::default());
            for (truth, scores) in chunk.rows() {
                let keys_of = |class| {
                    let cells = zip(truth, scores).filter(move |&(&cell, _)| cell == Some(class));
                    cells.map(|(_, &score)| key(score))
                };
                row.rank(keys_of(true), keys_of(false), 0);
                sums.add(&row);
            }
            sums
        });
        chunks.into_iter().fold(empty, Self::merge)
    }

    pub(crate) fn add(&mut self, row: &RankedRow) {
        let positives = row.ahead.len();
        if positives + row.negatives == 0 {
            return;
        }
        self.rows += 1.0;
        let Some(ahead_of_last) = row.ahead.last() else {
            self.average_precision += 1.0;
            return;
        };
        let faults: usize = row.ahead.iter().sum();
        self.ranking_loss += ratio(faults as f64, positives as f64 * row.negatives as f64);
        self.coverage += (positives + ahead_of_last) as f64;
        self.average_precision += row.average_precision();

        let gains = &self.gains;
        for top in &mut self.top {
            let hits = row.places().take_while(|&place| place < top.k);
            let (count, gain) =
                hits.fold((0.0, 0.0), |(n, sum), place| (n + 1.0, sum + gains[place]));
            top.precision += count / top.k as f64;
            top.recall += count / positives as f64;
            top.ndcg += gain / gains[..positives.min(top.k)].iter().sum::<f64>();
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.rows += other.rows;
        self.ranking_loss += other.ranking_loss;
        self.coverage += other.coverage;
        self.average_precision += other.average_precision;
        for (top, other) in zip(&mut self.top, other.top) {
            top.precision += other.precision;
            top.recall += other.recall;
            top.ndcg += other.ndcg;
        }
        self
    }

    fn mean_top(&self) -> [TopK; N] {
        let mean = |sum: f64| sum / self.rows;
        self.top.map(|TopK { k, precision, recall, ndcg }| TopK {
            k,
            precision: mean(precision),
            recall: mean(recall),
            ndcg: mean(ndcg),
        })
    }
}

impl RankingSums<3> {
    pub(crate) fn finish(&self, (per_label_auc, micro_auc): Aucs) -> RankingMetrics {
        let aucs = || per_label_auc.iter().flatten();
        RankingMetrics {
            ranking_loss: self.ranking_loss / self.rows,
            coverage: self.coverage / self.rows,
            average_precision: self.average_precision / self.rows,
            macro_auc: aucs().next().map(|_| aucs().sum::<f64>() / aucs().count() as f64),
            micro_auc,
            top: self.mean_top(),
            propensity_scored_precision: None,
            per_label_auc,
        }
    }
}

/// Where one row's true labels stand among its false ones. The buffers serve row after row.
#[derive(Default)]
pub(crate) struct RankedRow {
    positives: Ladder,
    /// For each true label, best first, the number of false labels that score at least as high.
    ahead: Vec<usize>,
    negatives: usize,
}

impl RankedRow {
    /// Takes the keys of the true and the false labels, and how many more false ones have no score.
    pub(crate) fn rank(
        &mut self,
        positives: impl Iterator<Item = u64>,
        negatives: impl Iterator<Item = u64>,
        unscored: usize,
    ) {
        self.positives.rebuild(positives);
        let count = self.positives.rungs().len();
        self.ahead.clear();
        self.ahead.resize(count, 0);

        // Note each false label at the best true label that it reaches; it also leads the rest.
        let mut total = 0;
        let mut note = |key, labels| {
            total += labels;
            if let Some(ahead) = self.ahead.get_mut(count - self.positives.place(key).reached) {
                *ahead += labels;
            }
        };
        negatives.for_each(|key| note(key, 1));
        note(UNSCORED, unscored);
        self.negatives = total;
        for next in 1..count {
            self.ahead[next] += self.ahead[next - 1];
        }
    }

    /// The true labels' places in the row's ranking, from 0.
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> {
        self.ahead.iter().enumerate().map(|(better, ahead)| better + ahead)
    }

    /// True labels with equal scores all take the worst rank among them.
    fn average_precision(&self) -> f64 {
        let (mut hits, mut sum) = (0, 0.0);
        for tied in self.positives.rungs().chunk_by(PartialEq::eq).rev() {
            hits += tied.len();
            sum += tied.len() as f64 * hits as f64 / (hits + self.ahead[hits - 1]) as f64;
        }
        sum / hits as f64
    }
}
