//! What can go wrong.

/// Why a matrix function has no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A logarithm was asked of a singular or indefinite matrix.
    #[error("eigenvalue {smallest:e} has no logarithm; add a multiple of the identity first")]
    NotPositiveDefinite {
        /// The smallest eigenvalue.
        smallest: f64,
    },
    /// A matrix is not square, or differs from its transpose.
    #[error("the {0} × {1} matrix is not symmetric")]
    NotSymmetric(usize, usize),
    /// Two matrices differ in size.
    #[error("a matrix of size {0} cannot be compared with one of size {1}")]
    SizeMismatch(usize, usize),
    /// A value is NaN or infinite, or so large that its square is.
    #[error("a value is not finite")]
    NotFinite,
    /// There are too few rows or matrices.
    #[error("{what} needs at least {want}, but got {got}")]
    TooFew {
        /// What was asked for, and of what.
        what: &'static str,
        /// How many were given.
        got: usize,
        /// How many it takes.
        want: usize,
    },
    /// A group lists a row that does not exist.
    #[error("group {group} lists row {row}, but there are {rows} rows")]
    NoSuchRow {
        /// The group, from 0.
        group: usize,
        /// The row that it lists.
        row: usize,
        /// The number of samples.
        rows: usize,
    },
    /// The base point of the logarithm is out of range.
    #[error("`epsilon` is {0}, but must be finite and positive")]
    Epsilon(f64),
}
