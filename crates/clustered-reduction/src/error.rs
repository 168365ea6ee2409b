//! Why a fit or a prediction was refused.

/// Why a fit or a prediction was refused. Rows, columns and groups count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("`{name}` is {got}, but must be {want}")]
    Param {
        /// The field of [`ReductionParams`](crate::ReductionParams).
        name: &'static str,
        /// Its value.
        got: f64,
        /// The values that it may take.
        want: &'static str,
    },
    /// The data leave no room for so many groups or dimensions.
    #[error("`{name}` is {got}, but cannot exceed the {limit} {of}")]
    Impossible {
        /// `groups` or `rank`.
        name: &'static str,
        /// Its value.
        got: usize,
        /// The most that the data allow.
        limit: usize,
        /// What sets the limit.
        of: &'static str,
    },
    /// The penalty solver was asked for a hinge loss.
    #[error("the penalty solver takes only the least-squares loss; use the exact solver")]
    PenaltyNeedsLeastSquares,
    /// Two sizes that must agree do not.
    #[error("expected {want} {what}, but got {got}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The number given.
        got: usize,
        /// The number needed.
        want: usize,
    },
    /// There are no rows, features or labels.
    #[error("there are no {0}")]
    Empty(&'static str),
    /// A given partition skips a group.
    #[error("group {0} has no label; number the groups from 0 without gaps")]
    EmptyGroup(usize),
    /// A feature is NaN, infinite or too large to square and sum.
    #[error("feature {col} of row {row} is {value:e}, but must be finite and within ±1e100")]
    NotFinite {
        /// Its row.
        row: usize,
        /// Its column.
        col: usize,
        /// Its value.
        value: f64,
    },
    /// Both Gram matrices are too large to factorise.
    #[error("{rows} rows of {cols} features are too many: one of the two must be at most {limit}")]
    TooLarge {
        /// The number of rows.
        rows: usize,
        /// The number of features.
        cols: usize,
        /// The most that the smaller may be.
        limit: usize,
    },
    /// Rounding broke a factorisation or a descent.
    #[error("the problem is too badly conditioned; standardise the features or raise `ridge`")]
    IllConditioned,
    /// The caller asked to stop.
    #[error("the fit was cancelled")]
    Cancelled,
}

/// Says whether the caller wants to stop.
pub(crate) type Cancel<'a> = &'a (dyn Fn() -> bool + Sync);

pub(crate) fn check_cancel(cancel: Cancel<'_>) -> Result<(), Error> {
    if cancel() { Err(Error::Cancelled) } else { Ok(()) }
}
