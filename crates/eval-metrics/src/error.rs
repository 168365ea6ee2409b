use std::str::FromStr;

use crate::Metric;

/// Why the metrics could not be computed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The truth is not a whole number of rows.
    #[error("{cells} truth cells do not make whole rows of {labels} labels")]
    Ragged {
        /// The number of truth cells.
        cells: usize,
        /// The number of labels.
        labels: usize,
    },
    /// The predictions or scores have another size than the truth.
    #[error("there are {got} {what}, but {want} truth cells")]
    Length {
        /// "predictions" or "scores".
        what: &'static str,
        /// How many were given.
        got: usize,
        /// The number of truth cells.
        want: usize,
    },
    /// The truth is empty, or all of it is unknown.
    #[error("no label is known in any row, so there is nothing to compare with")]
    NothingKnown,
    /// A score is NaN.
    #[error("the score of label {} in row {} is not a number", label + 1, row + 1)]
    NotANumber {
        /// The row, from 0.
        row: usize,
        /// The label, from 0.
        label: usize,
    },
    /// Precision or nDCG was asked for at `k = 0`.
    #[error("`k` is 0, but must be at least 1")]
    ZeroK,
    /// No metric has this name.
    #[error("there is no metric `{0}`; the metrics are {keys}", keys = Metric::ALL.map(Metric::key).join(", "))]
    UnknownMetric(String),
}

/// Reads a [key](Metric::key), in any letter case and with hyphens or underscores.
impl FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let key = name.replace('-', "_");
        let found = Self::ALL.into_iter().find(|metric| metric.key().eq_ignore_ascii_case(&key));
        found.ok_or_else(|| Error::UnknownMetric(name.to_owned()))
    }
}
