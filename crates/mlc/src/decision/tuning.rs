//! Choosing the rule that does best on held-out scores.
//!
//! One pass drops every cell into a bin by its score, which gives the metric at every threshold.

use mlc_data::{LabelCount, Labels};
use mlc_matrix::Dense;
use rayon::prelude::*;

use super::missing::{Missing, has_one_tag_per_row};
use super::rule::{Rule, best_label};
use super::target::Target;
use crate::HeldOut;

const BINS: usize = 400;

/// Bins on each side that a threshold's merit is averaged over: the raw peak is largely luck.
const SMOOTHING: usize = 16;

/// The rules tried, simplest first, by the share of the row's best score that they add to the threshold.
const SHARES_OF_TOP: [f32; 4] = [0.0, 0.2, 0.4, 0.7];

/// What a later rule must gain on an earlier one, as a share of the metric.
const WORTHWHILE_GAIN: f64 = 0.002;

/// Positive rows at which a label's own best threshold counts as much as the shared one.
const HALF_TRUSTED_AT: f64 = 20.0;

/// The rule with the best `target` on the known cells. A label that was not scored is never chosen.
pub(crate) fn tune(held_out: &HeldOut, labels: &Labels, target: Target, missing: Missing) -> Rule {
    let favours_some_labels = matches!(target, Target::MacroF1 | Target::HammingLoss);
    if missing.share() == 0.0 && !favours_some_labels && has_one_tag_per_row(labels) {
        return Rule::Best;
    }
    // A row with an unknown cell may have a label there.
    let may_have_one = |row| labels.positives(row).len() + labels.unknown_in_row(row) > 0;
    let at_least_one = (0..labels.rows()).all(may_have_one)
        && (0..labels.rows()).any(|row| labels.unknown_in_row(row) == 0);
    let tuner = Tuner {
        held_out,
        cells: held_out.cells(labels),
        labels: labels.select_rows(&held_out.rows),
        target,
        at_least_one,
        seen: 1.0 - f64::from(missing.share()),
    };
    if target == Target::MacroF1 {
        return Rule::PerLabel { thresholds: tuner.label_thresholds(), at_least_one };
    }
    let peaks: Vec<_> =
        SHARES_OF_TOP.par_iter().map(|&share| tuner.best_threshold(share)).collect();
    let mut best = 0;
    for (index, (_, merit)) in peaks.iter().enumerate() {
        if merit - peaks[best].1 > WORTHWHILE_GAIN * peaks[best].1.abs() {
            best = index;
        }
    }
    Rule::Shared { threshold: peaks[best].0, share_of_top: SHARES_OF_TOP[best], at_least_one }
}

struct Tuner<'a> {
    held_out: &'a HeldOut,
    /// The true cell for each score.
    cells: Dense<Option<bool>>,
    /// The labels of the scored rows.
    labels: Labels,
    target: Target,
    at_least_one: bool,
    /// The share of true labels that the rows are taken to show.
    seen: f64,
}

/// Outcomes among some known cells.
#[derive(Clone, Copy, Default)]
struct Tally {
    hits: f64,
    chosen: f64,
}

impl Tally {
    fn add(&mut self, is_true: bool) {
        self.hits += f64::from(is_true);
        self.chosen += 1.0;
    }
}

/// Evenly spaced thresholds, falling.
struct Thresholds {
    highest: f32,
    step: f32,
}

impl Thresholds {
    fn threshold(&self, bin: usize) -> f32 {
        self.highest - self.step * bin as f32
    }

    /// The first threshold that `margin` reaches, if any.
    fn bin(&self, margin: f32) -> Option<usize> {
        (margin >= self.threshold(BINS - 1))
            .then(|| (((self.highest - margin) / self.step).ceil() as usize).min(BINS - 1))
    }
}

impl Tuner<'_> {
    /// F1 against all true labels, of which `positives` are the ones seen.
    fn f1(&self, Tally { hits, chosen }: Tally, positives: f64) -> f64 {
        if hits > 0.0 { 2.0 * hits / (positives + self.seen * chosen) } else { 0.0 }
    }

    /// What one row adds to a metric that is a sum over rows.
    fn row_merit(&self, tally: Tally, positives: f64) -> f64 {
        let mistakes = positives + tally.chosen - 2.0 * tally.hits;
        match self.target {
            Target::ExampleF1 => self.f1(tally, positives),
            Target::HammingLoss => -mistakes,
            Target::SubsetAccuracy => f64::from(mistakes == 0.0),
            Target::MicroF1 | Target::MacroF1 => 0.0,
        }
    }

    /// Thresholds from above every margin down to where far too many cells would pass.
    fn thresholds(&self, share_of_top: f32) -> Thresholds {
        let (scores, positives) = (&self.held_out.scores, self.labels.positive_cells() as f64);
        let sampled = (0..scores.rows()).step_by((scores.as_slice().len() >> 18).max(1));
        let mut margins: Vec<f32> = Vec::new();
        for scores in sampled.map(|row| scores.row(row)) {
            let offset = share_of_top * scores[best_label(scores)];
            margins.extend(scores.iter().map(|score| score - offset));
        }
        let known = self.cells.as_slice().iter().flatten().count();
        let passing = (8.0 * positives / known as f64 * margins.len() as f64) as usize;
        let rank = passing.max(1).min(margins.len() - 1);
        let lowest = *margins.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1;
        let highest = margins.into_iter().fold(lowest, f32::max);
        let step = (highest - lowest).max(1e-4) / (BINS - 3) as f32;
        Thresholds { highest: highest + step, step }
    }

    /// The best threshold to go with `share_of_top`, and its merit.
    fn best_threshold(&self, share_of_top: f32) -> (f32, f64) {
        let grid = self.thresholds(share_of_top);
        let (mut tallies, mut gains) = ([Tally::default(); BINS], [0.0; BINS]);
        let mut passing = Vec::new();
        for (place, (scores, cells)) in self.rows().enumerate() {
            let best = best_label(scores);
            let bin = |label: usize| match label == best && self.at_least_one {
                true => Some(0),
                false => grid.bin(scores[label] - share_of_top * scores[best]),
            };
            passing.extend((0..cells.len()).filter_map(|label| Some((bin(label)?, cells[label]?))));
            passing.sort_unstable();

            let (mut row, positives) =
                (Tally::default(), self.labels.positives(place).len() as f64);
            gains[0] += self.row_merit(row, positives);
            for (bin, is_true) in passing.drain(..) {
                gains[bin] -= self.row_merit(row, positives);
                row.add(is_true);
                gains[bin] += self.row_merit(row, positives);
                tallies[bin].add(is_true);
            }
        }
        let curve = match self.target {
            Target::MicroF1 => self.f1_curve(&tallies, self.labels.positive_cells() as f64),
            _ => running_sums(gains).collect(),
        };
        let (bin, merit) = smoothed_peak(&curve);
        (grid.threshold(bin), merit)
    }

    /// Each label's best threshold, drawn towards the one that is best for all.
    fn label_thresholds(&self) -> Vec<f32> {
        let (grid, counts) = (self.thresholds(0.0), self.labels.counts());
        let mut passing = vec![Vec::new(); counts.len()];
        for (place, (scores, cells)) in self.rows().enumerate() {
            for (col, (&score, &cell)) in scores.iter().zip(cells).enumerate() {
                passing[self.held_out.label(place, col)].extend(grid.bin(score).zip(cell));
            }
        }
        // A label that no threshold finds has an F1 of 0 throughout, and no curve.
        let label_curve = |(passing, count): (Vec<(usize, bool)>, &LabelCount)| {
            passing.iter().find(|&&(_, is_true)| is_true)?;
            let mut tallies = [Tally::default(); BINS];
            passing.into_iter().for_each(|(bin, is_true)| tallies[bin].add(is_true));
            Some(self.f1_curve(&tallies, count.yes as f64))
        };
        let curves: Vec<_> = passing.into_par_iter().zip(&counts).map(label_curve).collect();
        let total = |bin: usize| curves.iter().flatten().map(|curve| curve[bin]).sum::<f64>();
        let shared = grid.threshold(smoothed_peak(&Vec::from_iter((0..BINS).map(total))).0);
        let blend = |(curve, count): (&Option<Vec<f64>>, &LabelCount)| {
            let own = curve.as_ref().map_or(shared, |curve| grid.threshold(smoothed_peak(curve).0));
            let trust = count.yes as f64 / (count.yes as f64 + HALF_TRUSTED_AT);
            shared + trust as f32 * (own - shared)
        };
        curves.par_iter().zip(&counts).map(blend).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (&[f32], &[Option<bool>])> {
        self.held_out.scores.iter_rows().zip(self.cells.iter_rows())
    }

    fn f1_curve(&self, tallies: &[Tally; BINS], positives: f64) -> Vec<f64> {
        let (hits, chosen) = (tallies.map(|tally| tally.hits), tallies.map(|tally| tally.chosen));
        let totals = running_sums(hits).zip(running_sums(chosen));
        totals.map(|(hits, chosen)| self.f1(Tally { hits, chosen }, positives)).collect()
    }
}

fn running_sums(values: [f64; BINS]) -> impl Iterator<Item = f64> {
    values.into_iter().scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum)
    })
}

/// The place and height of the curve's highest point after smoothing; the middle of a plateau.
fn smoothed_peak(curve: &[f64]) -> (usize, f64) {
    let smooth = |centre: usize| {
        let near = centre.saturating_sub(SMOOTHING)..curve.len().min(centre + SMOOTHING + 1);
        let weight = |bin: usize| (SMOOTHING + 1 - bin.abs_diff(centre)) as f64;
        near.clone().map(|bin| weight(bin) * curve[bin]).sum::<f64>()
            / near.map(weight).sum::<f64>()
    };
    let smoothed: Vec<f64> = (0..curve.len()).map(smooth).collect();
    let height = smoothed.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let is_top = |bin: &usize| smoothed[*bin] >= height - 1e-12 * height.abs();
    let plateau: Vec<usize> = (0..curve.len()).filter(is_top).collect();
    (plateau[plateau.len() / 2], height)
}
