//! The metrics of sparse rows, added one at a time.

use crate::auc::ScoreSample;
use crate::ladder::{UNSCORED, key};
use crate::ranking::{CUTOFFS, RankedRow, RankingSums};
use crate::sets::SetSums;
use crate::{Error, LabelCounts, Report, Score};

/// One row's true labels. Every list rises.
#[derive(Clone, Copy, Debug)]
pub enum Truth<'a> {
    /// Labels in neither list are false.
    RestFalse {
        /// The true labels.
        positives: &'a [u32],
        /// The labels that nobody has checked.
        unknown: &'a [u32],
    },
    /// Labels in neither list are unknown.
    RestUnknown {
        /// The true labels.
        positives: &'a [u32],
        /// The false labels.
        negatives: &'a [u32],
    },
}

impl<'a> Truth<'a> {
    /// A row that has these labels and no others.
    pub fn tags(positives: &'a [u32]) -> Self {
        Self::RestFalse { positives, unknown: &[] }
    }

    /// The positives, the other list, and whether the rest is false.
    fn parts(self) -> (&'a [u32], &'a [u32], bool) {
        match self {
            Self::RestFalse { positives, unknown } => (positives, unknown, true),
            Self::RestUnknown { positives, negatives } => (positives, negatives, false),
        }
    }

    fn get(self, label: usize) -> Option<bool> {
        let (positives, others, rest_is_false) = self.parts();
        let is_in = |list: &[u32]| list.binary_search(&(label as u32)).is_ok();
        if is_in(positives) {
            Some(true)
        } else {
            (is_in(others) != rest_is_false).then_some(false)
        }
    }

    fn negatives(self, labels: usize) -> usize {
        let (positives, others, rest_is_false) = self.parts();
        if rest_is_false { labels - positives.len() - others.len() } else { others.len() }
    }
}

/// Accumulates a [`Report`] from rows that list their true, chosen and scored labels.
///
/// A row costs what it lists, and no `rows × labels` array is kept. The values are those of
/// [`evaluate`](crate::evaluate), with labels that have no score tied for last place. Beyond four
/// million scored false cells, the AUCs compare every true cell with an even sample of the rows.
///
/// ```
/// use mlc_eval_metrics::{Evaluator, Metric, Truth};
///
/// let mut evaluator = Evaluator::new(45_000);
/// evaluator.add_scored(Truth::tags(&[7, 40_000]), [7], [(7, 0.9), (12, 0.3)])?;
/// let report = evaluator.finish()?;
/// assert_eq!(report.get(Metric::PrecisionAt1), Some(1.0));
/// assert_eq!(report.get(Metric::RecallAt5), Some(0.5));
/// # Ok::<(), mlc_eval_metrics::Error>(())
/// ```
pub struct Evaluator {
    rows: usize,
    sets: SetSums,
    /// `true_negatives` and `unknown` stay 0 until the end.
    per_label: Vec<LabelCounts>,
    /// A label's false cells are these rows, plus its entry of `negatives_beyond`.
    rest_false_rows: usize,
    negatives_beyond: Vec<isize>,
    /// `None` once a row has come without scores.
    ranking: Option<Ranking>,
}

struct Ranking {
    sums: RankingSums<3>,
    sample: ScoreSample,
    row: RankedRow,
    positive_keys: Vec<u64>,
    negative_keys: Vec<u64>,
    propensity: Option<PropensitySums>,
}

impl Evaluator {
    /// No rows yet, of `labels` labels.
    pub fn new(labels: usize) -> Self {
        Self {
            rows: 0,
            sets: SetSums::default(),
            per_label: vec![LabelCounts::default(); labels],
            rest_false_rows: 0,
            negatives_beyond: vec![0; labels],
            ranking: Some(Ranking {
                sums: RankingSums::new(CUTOFFS, labels),
                sample: ScoreSample::new(labels),
                row: RankedRow::default(),
                positive_keys: Vec::new(),
                negative_keys: Vec::new(),
                propensity: None,
            }),
        }
    }

    /// [`Self::new`] with propensity-scored precision too, given each label's number of positives
    /// among `training_rows` rows.
    ///
    /// A true label with `n` of `N` training rows is taken to be recorded with the probability
    /// `1 / (1 + (ln N − 1) ((B + 1) / (n + B))^A)`, and a hit earns the inverse of that. `A` is
    /// 0.55 and `B` is 1.5 (Jain, Prabhu and Varma, 2016).
    pub fn with_propensities(training_counts: &[usize], training_rows: usize) -> Self {
        let scale = ((training_rows as f64).ln() - 1.0).max(0.0);
        let weight = |&count: &usize| 1.0 + scale * (2.5 / (count as f64 + 1.5)).powf(0.55);
        let weights = training_counts.iter().map(weight).collect();
        let mut evaluator = Self::new(training_counts.len());
        if let Some(ranking) = &mut evaluator.ranking {
            ranking.propensity = Some(PropensitySums { weights, earned: [0.0; 3], best: [0.0; 3] });
        }
        evaluator
    }

    /// Adds a row that has no scores, which leaves the report without ranking metrics.
    ///
    /// # Panics
    /// If a label is out of range. No label may be chosen twice.
    pub fn add(&mut self, truth: Truth<'_>, chosen: impl IntoIterator<Item = usize>) {
        self.ranking = None;
        self.add_set(truth, chosen);
    }

    /// Adds a row with the `(label, score)` pairs of all or some labels, each once, in any order.
    ///
    /// # Errors
    /// If a score is NaN.
    ///
    /// # Panics
    /// As [`Self::add`].
    pub fn add_scored<T: Score>(
        &mut self,
        truth: Truth<'_>,
        chosen: impl IntoIterator<Item = usize>,
        scores: impl IntoIterator<Item = (usize, T)>,
    ) -> Result<(), Error> {
        if let Some(ranking) = &mut self.ranking {
            let added = ranking.add(truth, scores, self.per_label.len());
            added.map_err(|label| Error::NotANumber { row: self.rows, label })?;
        }
        self.add_set(truth, chosen);
        Ok(())
    }

    fn add_set(&mut self, truth: Truth<'_>, chosen: impl IntoIterator<Item = usize>) {
        let (positives, others, rest_is_false) = truth.parts();
        let mut row = LabelCounts::default();
        for &label in positives {
            self.per_label[label as usize].false_negatives += 1;
            self.negatives_beyond[label as usize] -= isize::from(rest_is_false);
        }
        for &label in others {
            self.negatives_beyond[label as usize] += if rest_is_false { -1 } else { 1 };
        }
        for label in chosen {
            let (counts, cell) = (&mut self.per_label[label], truth.get(label));
            let (hit, wrong) = (usize::from(cell == Some(true)), usize::from(cell == Some(false)));
            counts.false_negatives -= hit;
            for counts in [counts, &mut row] {
                counts.true_positives += hit;
                counts.false_positives += wrong;
            }
        }
        row.false_negatives = positives.len() - row.true_positives;
        row.true_negatives = truth.negatives(self.per_label.len()) - row.false_positives;
        self.sets.add(&row);
        self.rest_false_rows += usize::from(rest_is_false);
        self.rows += 1;
    }

    /// The metrics of the rows added.
    ///
    /// # Errors
    /// If no cell was known.
    pub fn finish(mut self) -> Result<Report, Error> {
        let negatives = self.negatives_beyond.iter();
        let negatives =
            Vec::from_iter(negatives.map(|&n| self.rest_false_rows.wrapping_add_signed(n)));
        for (counts, negatives) in self.per_label.iter_mut().zip(&negatives) {
            counts.true_negatives = negatives - counts.false_positives;
            counts.unknown = self.rows - counts.known();
        }
        if self.per_label.iter().all(|counts| counts.known() == 0) {
            return Err(Error::NothingKnown);
        }
        let ranking = self.ranking.map(|ranking| {
            let mut metrics = ranking.sums.finish(ranking.sample.aucs(&negatives));
            metrics.propensity_scored_precision = ranking.propensity.map(|sums| sums.shares());
            metrics
        });
        Ok(Report { sets: self.sets.finish(self.per_label), ranking })
    }
}

impl Ranking {
    /// The error is a label whose score is NaN.
    fn add<T: Score>(
        &mut self,
        truth: Truth<'_>,
        scores: impl IntoIterator<Item = (usize, T)>,
        labels: usize,
    ) -> Result<(), usize> {
        let positives = truth.parts().0;
        self.positive_keys.clear();
        self.positive_keys.resize(positives.len(), UNSCORED);
        self.negative_keys.clear();
        for (label, score) in scores {
            if score.into().is_nan() {
                return Err(label);
            }
            if let Ok(place) = positives.binary_search(&(label as u32)) {
                self.positive_keys[place] = key(score);
            } else if truth.get(label).is_some() {
                self.negative_keys.push(key(score));
                self.sample.add_negative(label, key(score));
            }
        }
        let keyed = positives.iter().copied().zip(self.positive_keys.iter().copied());
        keyed.clone().for_each(|(label, key)| self.sample.add_positive(label as usize, key));
        self.sample.end_row();

        let unscored = truth.negatives(labels) - self.negative_keys.len();
        let [yes, no] = [&self.positive_keys, &self.negative_keys].map(|keys| keys.iter().copied());
        self.row.rank(yes, no, unscored);
        self.sums.add(&self.row);
        if let Some(propensity) = &mut self.propensity {
            propensity.add(keyed, &self.row);
        }
        Ok(())
    }
}

/// The inverse propensities that the best labels of each row earned, and could have earned.
struct PropensitySums {
    weights: Vec<f64>,
    earned: [f64; 3],
    best: [f64; 3],
}

impl PropensitySums {
    fn add(&mut self, positives: impl Iterator<Item = (u32, u64)>, row: &RankedRow) {
        let weighted = positives.map(|(label, key)| (key, self.weights[label as usize]));
        let mut ranked = Vec::from_iter(weighted);
        ranked.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));
        for (earned, k) in self.earned.iter_mut().zip(CUTOFFS) {
            let hits = ranked.iter().zip(row.places()).take_while(|&(_, place)| place < k);
            *earned += hits.map(|((_, weight), _)| weight).sum::<f64>();
        }
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (best, k) in self.best.iter_mut().zip(CUTOFFS) {
            *best += ranked.iter().take(k).map(|(_, weight)| weight).sum::<f64>();
        }
    }

    fn shares(&self) -> [f64; 3] {
        std::array::from_fn(|cutoff| crate::score::ratio(self.earned[cutoff], self.best[cutoff]))
    }
}
