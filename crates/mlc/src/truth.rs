//! Labels as the metrics take them.

use mlc_data::Labels;
use mlc_eval_metrics::Truth;

/// One row of `labels`, for a [`metrics::Evaluator`](crate::metrics::Evaluator).
pub fn truth_row(labels: &Labels, row: usize) -> Truth<'_> {
    let positives = labels.positives(row);
    match labels.exceptions(row) {
        (negatives, true) => Truth::RestUnknown { positives, negatives },
        (unknown, false) => Truth::RestFalse { positives, unknown },
    }
}
