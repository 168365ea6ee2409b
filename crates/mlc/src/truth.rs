//! Labels as the metrics take them.

use mlc_data::Labels;
use mlc_eval_metrics::{Evaluator, Report, Score, Truth};

use crate::Error;

/// One row of `labels`, for a [`metrics::Evaluator`](crate::metrics::Evaluator).
pub fn truth_row(labels: &Labels, row: usize) -> Truth<'_> {
    let positives = labels.positives(row);
    match labels.exceptions(row) {
        (negatives, true) => Truth::RestUnknown { positives, negatives },
        (unknown, false) => Truth::RestFalse { positives, unknown },
    }
}

/// The metrics of the positives of `chosen`, and of each row's `(label, score)` pairs if there are any.
///
/// # Errors
/// If a score is NaN, or no cell of `truth` is known.
///
/// # Panics
/// Unless all four are about the same rows and labels.
pub fn measure<T: Score>(
    mut evaluator: Evaluator,
    truth: &Labels,
    chosen: &Labels,
    mut scores: Option<impl Iterator<Item = impl IntoIterator<Item = (u32, T)>>>,
) -> Result<Report, Error> {
    for row in 0..truth.rows() {
        let (truth, chosen) =
            (truth_row(truth, row), chosen.positives(row).iter().map(|&label| label as usize));
        match scores.as_mut().map(|rows| rows.next().expect("each row has scores")) {
            Some(scores) => {
                let scores = scores.into_iter().map(|(label, score)| (label as usize, score));
                evaluator.add_scored(truth, chosen, scores)?;
            }
            None => evaluator.add(truth, chosen),
        }
    }
    Ok(evaluator.finish()?)
}
