//! Dense products and factorisations in `f32` and `f64`, on faer's kernels.
//!
//! Arguments are faer views, which [`Dense::view`] gives and which transpose and slice for free.

mod cholesky;
mod kernels;

use faer::{MatMut, MatRef};
use rayon::prelude::*;

pub use cholesky::Cholesky;
pub use kernels::Real;

use crate::{Dense, Error, chunk_len};

/// Multiplications below which handing work to another thread costs more than it saves.
pub(crate) const WORTH_SHARING: usize = 1 << 18;

/// What a product does to its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    /// `out = product`.
    Replace,
    /// `out += product`.
    Add,
    /// `out −= product`.
    Subtract,
}

/// Writes `lhs · rhs` to `out`, on this thread.
pub fn matmul_serial<T: Real>(
    out: MatMut<'_, T>,
    write: Write,
    lhs: MatRef<'_, T>,
    rhs: MatRef<'_, T>,
) {
    T::multiply(out, write, lhs, rhs);
}

/// Writes `lhs · rhs` to `out`, in parallel.
pub fn matmul<T: Real>(out: MatMut<'_, T>, write: Write, lhs: MatRef<'_, T>, rhs: MatRef<'_, T>) {
    if out.nrows() * out.ncols() * lhs.ncols() < 4 * WORTH_SHARING {
        return T::multiply(out, write, lhs, rhs);
    }
    if out.nrows() < out.ncols() {
        return matmul(out.transpose_mut(), write, rhs.transpose(), lhs.transpose());
    }
    let height = chunk_len(out.nrows(), 512);
    row_bands(out, height).for_each(|(first, out)| {
        let lhs = lhs.subrows(first, out.nrows());
        T::multiply(out, write, lhs, rhs);
    });
}

/// `lhs · rhs`, in parallel.
pub fn product<T: Real>(lhs: MatRef<'_, T>, rhs: MatRef<'_, T>) -> Dense<T> {
    let mut out = Dense::zeros(lhs.nrows(), rhs.ncols());
    matmul(out.view_mut(), Write::Replace, lhs, rhs);
    out
}

/// Writes the lower triangle of `rows · rowsᵀ` to that of `out`, in parallel.
pub fn lower_gram<T: Real>(out: MatMut<'_, T>, write: Write, rows: MatRef<'_, T>) {
    if rows.nrows() * rows.nrows() * rows.ncols() < 8 * WORTH_SHARING {
        return T::lower_gram(out, write, rows);
    }
    let height = chunk_len(out.nrows(), 192);
    row_bands(out, height).for_each(|(first, out)| {
        let band = rows.subrows(first, out.nrows());
        let (left, right) = out.split_at_col_mut(first);
        T::multiply(left, write, band, rows.subrows(0, first).transpose());
        T::lower_gram(right.subcols_mut(0, band.nrows()), write, band);
    });
}

/// `rows · rowsᵀ`, for half the work of [`product`].
pub fn gram<T: Real>(rows: MatRef<'_, T>) -> Dense<T> {
    let mut out = Dense::zeros(rows.nrows(), rows.nrows());
    lower_gram(out.view_mut(), Write::Replace, rows);
    for row in 0..out.rows() {
        for col in 0..row {
            out[(col, row)] = out[(row, col)];
        }
    }
    out
}

/// Bands of `height` rows, each with the index of its first row.
fn row_bands<T: Real>(
    mut rest: MatMut<'_, T>,
    height: usize,
) -> impl ParallelIterator<Item = (usize, MatMut<'_, T>)> {
    let mut bands = Vec::new();
    while rest.nrows() > 0 {
        let split = height.min(rest.nrows());
        let (band, below) = rest.split_at_row_mut(split);
        bands.push((bands.len() * height, band));
        rest = below;
    }
    bands.into_par_iter().with_max_len(1)
}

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
