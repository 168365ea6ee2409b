//! A function of a group's covariance, held as a low-rank factor.

use mlc_matrix::Dense;
use mlc_matrix::linalg::{self, Eigen};

use crate::Error;
use crate::samples::Centred;

/// Eigenvalues under this share of the largest are rounding error.
const NEGLIGIBLE: f64 = 1e-13;

/// `F` such that `F Fᵀ = f(C)` on `columns`, outside which `f(C)` is zero.
pub(crate) struct Factor {
    /// Rising.
    pub(crate) columns: Vec<usize>,
    /// `columns × rank`.
    pub(crate) cells: Dense<f64>,
}

impl Factor {
    /// Decomposes the smaller of `Z Zᵀ` and `ZᵀZ`, which have the same non-zero eigenvalues.
    /// `f` maps 0 to 0, and positive values to positive ones.
    pub(crate) fn new(
        group: Centred<'_>,
        rows: usize,
        f: impl Fn(f64) -> f64,
    ) -> Result<Self, Error> {
        let cells = if rows < group.columns.len() {
            let z = group.deviations();
            // `Zᵀu` is an eigenvector of `ZᵀZ` whose squared length is the eigenvalue.
            let mixing = scaled_eigenvectors(&linalg::gram(z.view()), |value| f(value) / value)?;
            linalg::product(z.view().transpose(), mixing.view().transpose())
        } else {
            scaled_eigenvectors(&group.lower_covariance(), f)?.transposed()
        };
        Ok(Self { columns: group.columns, cells })
    }

    pub(crate) fn rank(&self) -> usize {
        self.cells.cols()
    }
}

/// The eigenvectors that matter, as rows of squared length `f(eigenvalue)`.
fn scaled_eigenvectors(lower: &Dense<f64>, f: impl Fn(f64) -> f64) -> Result<Dense<f64>, Error> {
    let Eigen { values, vectors } =
        linalg::symmetric_eigen(lower.view()).map_err(|_| Error::NotFinite)?;
    let kept = values.iter().take_while(|&&value| value > 0.0 && value > NEGLIGIBLE * values[0]);
    let lengths: Vec<f64> = kept.map(|&value| f(value).sqrt()).collect();
    Ok(Dense::from_fn(lengths.len(), vectors.cols(), |i, j| lengths[i] * vectors[(i, j)]))
}
