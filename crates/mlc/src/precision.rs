//! The threshold that gives a wanted precision, from held-out scores.
//!
//! If `h` of the `n` known cells from a threshold up say yes, it assures the lower end of Wilson's
//! interval, `(h + z²/2 − z √(h (n − h) / n + z²/4)) / (n + z²)`. A forgotten tag counts as a wrong
//! one, so missing tags only raise the threshold, unless their share was given.

use mlc_data::Labels;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prediction::{score_of, scored_cells};
use crate::{HeldOut, Missing};

/// Leaves about one chance in ten that a threshold's true precision is below what it assures.
const Z: f64 = 1.28;
/// The thresholds tried, at quantiles of the true cells' scores.
const THRESHOLDS: usize = 512;
/// What a step must assure beyond the one below it to be kept, as a share of the errors left.
const LEAST_GAIN: f32 = 0.02;

/// What a model's scores are worth, at thresholds from low to high.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrecisionCurve {
    steps: Vec<PrecisionStep>,
    /// The share of true tags that the training rows were said to lack.
    missing: f32,
}

/// A threshold, and how the labels that reach it fared on held-out rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PrecisionStep {
    /// The least score.
    pub threshold: f32,
    /// The share that were right.
    pub expected: f32,
    /// That share, less a margin for how few they were.
    pub assured: f32,
    /// The share of rows that got at least one label.
    pub coverage: f32,
}

/// Counts at one threshold.
#[derive(Clone, Copy, Default)]
struct Counts {
    right: u64,
    known: u64,
    rows: u64,
}

impl Counts {
    fn plus(self, other: Self) -> Self {
        Self {
            right: self.right + other.right,
            known: self.known + other.known,
            rows: self.rows + other.rows,
        }
    }
}

impl PrecisionCurve {
    /// Measures held-out scores against `labels`. No two of their rows should be copies.
    pub(crate) fn of(held_out: &HeldOut, labels: &Labels, assumed: Missing) -> Self {
        let missing = if let Missing::Given(share) = assumed { share } else { 0.0 };
        let thresholds = thresholds(held_out, labels);
        let mut total = Counts::default();
        let mut steps = Vec::new();
        for (&threshold, counts) in thresholds.iter().zip(count(held_out, labels, &thresholds)) {
            total = total.plus(counts);
            let (right, known) = (total.right as f64, total.known as f64);
            let of_true_tags = |share: f64| (share as f32 / (1.0 - missing)).min(1.0);
            steps.push(PrecisionStep {
                threshold: assumed.true_tag_score(threshold),
                expected: of_true_tags(right / known),
                assured: of_true_tags(wilson_lower_bound(right, known)),
                coverage: total.rows as f32 / held_out.rows.len() as f32,
            });
        }
        steps.reverse();
        let mut next = 0.0;
        steps.retain(|step| {
            let gains = step.assured > next;
            if gains {
                next = step.assured + (LEAST_GAIN * (1.0 - step.assured)).min(0.01);
            }
            gains
        });
        Self { steps, missing }
    }

    /// The lowest threshold that assures `precision`, if any does.
    pub fn step_for(&self, precision: f32) -> Option<PrecisionStep> {
        self.steps.iter().find(|step| step.assured >= precision).copied()
    }

    /// The threshold that assures the most.
    pub fn best(&self) -> Option<PrecisionStep> {
        self.steps.last().copied()
    }

    /// The same for a tag that someone left off a row, where every held-out error is to be found.
    ///
    /// Of the cells that are true with probability `p` and say no, the share `m p / (1 − (1 − m) p)`
    /// were forgotten. So nothing is assured unless the missing share `m` is known.
    pub(crate) fn step_for_forgotten(&self, precision: f32) -> Option<PrecisionStep> {
        let needed = precision / (self.missing + precision * (1.0 - self.missing));
        self.step_for(needed).filter(|_| self.missing > 0.0)
    }
}

fn wilson_lower_bound(right: f64, all: f64) -> f64 {
    let spread = Z * (right * (all - right) / all + Z * Z / 4.0).sqrt();
    (right + Z * Z / 2.0 - spread) / (all + Z * Z)
}

/// Falling. Precision peaks just where a true cell comes in, so no others are worth trying.
fn thresholds(held_out: &HeldOut, labels: &Labels) -> Vec<f32> {
    let HeldOut { scores, candidates, rows } = held_out;
    let true_scores = |(place, &row)| {
        let tags = labels.positives(row).iter();
        tags.filter_map(move |&tag| score_of(scores, candidates.as_ref(), place, tag as usize))
    };
    let mut scores = Vec::from_iter(rows.iter().enumerate().flat_map(true_scores));
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    let parts = scores.chunks(scores.len().div_ceil(THRESHOLDS).max(1));
    let mut thresholds = Vec::from_iter(parts.filter_map(|part| part.last().copied()));
    thresholds.dedup();
    // Where the true cells stand clear of the false ones, a new one may fall anywhere in the gap.
    if let Some(lowest) = thresholds.last_mut() {
        let below = held_out.scores.as_slice().iter().copied().filter(|score| score < lowest);
        *lowest = below.reduce(f32::max).map_or(*lowest, |next| next.next_up().midpoint(*lowest));
    }
    thresholds
}

/// For each threshold, what reaches it but not the one before.
fn count(held_out: &HeldOut, labels: &Labels, thresholds: &[f32]) -> Vec<Counts> {
    let Some(&lowest) = thresholds.last() else { return Vec::new() };
    let empty = || vec![Counts::default(); thresholds.len()];
    let add_row = |mut counts: Vec<Counts>, (place, &row)| {
        let mut first = None;
        let cells = scored_cells(&held_out.scores, held_out.candidates.as_ref(), place);
        for (label, score) in cells.filter(|&(_, score)| score >= lowest) {
            let bin = thresholds.partition_point(|&threshold| threshold > score);
            let truth = labels.get(row, label);
            counts[bin].known += u64::from(truth.is_some());
            counts[bin].right += u64::from(truth == Some(true));
            first = Some(first.map_or(bin, |first: usize| first.min(bin)));
        }
        first.into_iter().for_each(|bin| counts[bin].rows += 1);
        counts
    };
    let merge = |a: Vec<Counts>, b: Vec<Counts>| a.iter().zip(b).map(|(a, b)| a.plus(b)).collect();
    held_out.rows.par_iter().enumerate().fold(empty, add_row).reduce(empty, merge)
}

#[cfg(test)]
mod tests {
    use mlc_matrix::Dense;

    use super::*;

    /// One label, with scores falling from 1; every tenth of the first half and all the rest are wrong.
    fn curve(rows: usize, missing: f32) -> PrecisionCurve {
        let scores = Dense::from_fn(rows, 1, |row, _| 1.0 - row as f32 / rows as f32);
        let labels = Labels::from_fn(rows, 1, |row, _| Some(2 * row < rows && row % 10 != 0));
        PrecisionCurve::of(&scores.into(), &labels, Missing::Given(missing))
    }

    #[test]
    fn the_margin_shrinks_with_the_rows() {
        let step = curve(2000, 0.0).step_for(0.885).unwrap();
        assert!((step.expected - 0.9).abs() < 0.002 && (step.coverage - 0.5).abs() < 0.01);
        // The root of (0.9 − p)² = 1.28² p (1 − p) / 1000.
        assert!((step.assured - 0.8872).abs() < 0.001, "{step:?}");
        assert_eq!(curve(100, 0.0).step_for(0.885), None);
    }

    #[test]
    fn the_threshold_lies_midway_between_true_and_false_cells_that_stand_apart() {
        let scores = Dense::from_fn(200, 1, |row, _| if row < 100 { 0.999 } else { 0.001 });
        let labels = Labels::from_fn(200, 1, |row, _| Some(row < 100));
        let curve = PrecisionCurve::of(&scores.into(), &labels, Missing::Given(0.0));
        assert!((curve.step_for(0.9).unwrap().threshold - 0.5).abs() < 1e-3);
    }

    #[test]
    fn a_forgotten_tag_is_assured_only_if_the_missing_share_explains_the_errors() {
        assert_eq!(curve(20_000, 0.0).step_for_forgotten(0.5), None);
        assert_eq!(curve(20_000, 0.02).step_for_forgotten(0.5), None);
        assert!(curve(20_000, 0.1).step_for_forgotten(0.9).is_some());
    }
}
