//! How well a model will do on new rows, going by its held-out scores.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mlc_data::Labels;
use mlc_eval_metrics::Evaluator;
use mlc_matrix::Dense;
use serde::{Deserialize, Serialize};

use crate::truth::truth_row;
use crate::{Error, Folds, HeldOut};

/// The micro-F1 to expect on new rows, measured against tags as complete as the training rows'.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The micro-F1 of the held-out rows.
    pub micro_f1: f64,
    /// Its 95% interval, for the luck of which groups of rows are in the data.
    pub interval: [f64; 2],
    /// The best micro-F1 to be had by giving every row the same few commonest tags.
    pub baseline: f64,
    /// The rows that it rests on. Copies with the same tags count once.
    pub rows: usize,
}

/// The estimate from the cells `chosen` among `held_out`'s, and each set metric by its key.
pub(crate) fn estimate(
    held_out: &HeldOut,
    chosen: &Dense<bool>,
    labels: &Labels,
    folds: &Folds,
) -> Result<(Estimate, BTreeMap<String, f64>), Error> {
    let (mut evaluator, mut by_group) = (Evaluator::new(labels.cols()), BTreeMap::new());
    for (place, &row) in held_out.rows.iter().enumerate() {
        let cols = (0..chosen.cols()).filter(|&col| chosen[(place, col)]);
        let chosen = Vec::from_iter(cols.map(|col| held_out.label(place, col)));
        let [doubled_hits, sizes] = by_group.entry(folds.groups()[row]).or_insert([0.0; 2]);
        *sizes += labels.positives(row).len() as f64;
        for is_true in chosen.iter().filter_map(|&label| labels.get(row, label)) {
            *doubled_hits += 2.0 * f64::from(is_true);
            *sizes += 1.0;
        }
        evaluator.add(truth_row(labels, row), chosen);
    }
    let report = evaluator.finish()?;
    let micro_f1 = report.sets.micro_f1;
    let estimate = Estimate {
        micro_f1,
        interval: ratio_interval(micro_f1, &Vec::from_iter(by_group.into_values())),
        baseline: baseline(&labels.select_rows(&held_out.rows)),
        rows: held_out.rows.len(),
    };
    Ok((estimate, report.values().map(|(metric, value)| (metric.key().into(), value)).collect()))
}

/// The 95% interval of `ratio = Σ a / Σ b` over `n` independent groups `[a, b]`.
///
/// The delta method gives the variance `v = n / (n − 1) · Σ (a − ratio · b)² / (Σ b)²`. The interval
/// is Wilson's for the `ratio (1 − ratio) / v` trials that have this variance, so it stays within
/// 0 and 1. Where `v` is 0, each group counts as one trial.
fn ratio_interval(ratio: f64, groups: &[[f64; 2]]) -> [f64; 2] {
    const Z: f64 = 1.96;
    let (count, total) = (groups.len() as f64, groups.iter().map(|[_, b]| b).sum::<f64>());
    let squares: f64 = groups.iter().map(|[a, b]| (a - ratio * b).powi(2)).sum();
    let (variance, spread) =
        (count / (count - 1.0) * squares / total.powi(2), ratio * (1.0 - ratio));
    let trials = if variance > 1e-15 && count > 1.0 { spread / variance } else { count };
    let pull = Z * Z / trials;
    let reach = (pull * spread + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|reach| ((ratio + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0))
}

fn baseline(labels: &Labels) -> f64 {
    let mut counts = labels.counts();
    counts.sort_by_key(|count| Reverse(count.frequency().to_bits()));
    let (mut hits, mut sizes, mut best) = (0, labels.positive_cells(), 0.0_f64);
    for count in counts {
        hits += count.yes;
        sizes += count.yes + count.no;
        best = best.max(2.0 * hits as f64 / sizes.max(1) as f64);
    }
    best
}
