//! What can go wrong.

/// Why a matrix could not be built or factorised.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The cells do not fill the shape.
    #[error("{cells} cells do not make a {rows} × {cols} matrix")]
    Shape {
        /// Rows asked for.
        rows: usize,
        /// Columns asked for.
        cols: usize,
        /// Cells given.
        cells: usize,
    },
    /// The row offsets of a sparse matrix are inconsistent.
    #[error("sparse row offsets must rise from 0 to the number of values, with an index for each")]
    Offsets,
    /// The column indices of a sparse row are inconsistent.
    #[error("the column indices of sparse row {row} must rise and stay below {cols}")]
    Indices {
        /// The row, from 0.
        row: usize,
        /// The width of the matrix.
        cols: usize,
    },
    /// A Cholesky factorisation met a pivot that is not positive.
    #[error("the matrix is not positive definite; add more to its diagonal")]
    NotPositiveDefinite,
    /// An eigendecomposition failed.
    #[error("the matrix has no eigendecomposition; check it for values that are not finite")]
    NoEigendecomposition,
}
