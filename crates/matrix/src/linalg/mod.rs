//! Dense products and factorisations in `f32` and `f64`, on faer's kernels.
//!
//! Arguments are faer views, which [`Dense::view`] gives and which transpose and slice for free.

mod cholesky;
mod kernels;
mod products;

use faer::MatRef;

pub use cholesky::Cholesky;
pub use kernels::{Real, Write};
pub use products::{gram, lower_gram, matmul, matmul_serial, product};

pub(crate) use self::products::WORTH_SHARING;
use crate::{Dense, Error};

/// The eigenpairs of a symmetric matrix, largest eigenvalue first.
#[derive(Clone, Debug, PartialEq)]
pub struct Eigen {
    /// The eigenvalues, falling.
    pub values: Vec<f64>,
    /// Row `i` is the unit eigenvector of `values[i]`.
    pub vectors: Dense<f64>,
}

/// Decomposes the symmetric matrix whose lower triangle is given, on this thread. Costs `O(n³)`.
///
/// # Errors
/// [`Error::NoEigendecomposition`] if a value is not finite.
pub fn symmetric_eigen(matrix: MatRef<'_, f64>) -> Result<Eigen, Error> {
    let n = matrix.nrows();
    let mut eigen = Eigen { values: vec![0.0; n], vectors: Dense::zeros(n, n) };
    if !(0..n).all(|col| (col..n).all(|row| matrix[(row, col)].is_finite())) {
        return Err(Error::NoEigendecomposition);
    }
    if n > 0 {
        kernels::rising_eigen(matrix, &mut eigen.values, eigen.vectors.view_mut().transpose_mut())?;
    }
    eigen.values.reverse();
    eigen.vectors = eigen.vectors.select_rows(&(0..n).rev().collect::<Vec<_>>());
    Ok(eigen)
}

/// `rank` orthonormal columns, of which the leading ones span `columns`; the others complete them.
///
/// # Panics
/// If `rank` exceeds the number of rows.
pub fn orthonormal_basis(columns: MatRef<'_, f64>, rank: usize) -> Dense<f64> {
    assert!(rank <= columns.nrows(), "more basis vectors than dimensions");
    let mut basis = Dense::from_fn(rank, columns.nrows(), |i, j| f64::from(i == j));
    if columns.ncols() > 0 && rank > 0 {
        kernels::apply_q_of(columns, basis.view_mut().transpose_mut());
    }
    basis.transposed()
}
