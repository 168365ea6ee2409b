//! Functions of whole `d × d` matrices.

use mlc_matrix::linalg::{self, Eigen};
use mlc_matrix::{Dense, MatRef};
use nalgebra::DMatrix;

use crate::samples::Centred;
use crate::{Error, Samples};

/// The `d × d` sample covariance of `n × d` samples, with divisor `n − 1`.
///
/// # Errors
/// If there are under two rows, or a value is not finite.
pub fn covariance<'a>(samples: impl Into<Samples<'a>>) -> Result<DMatrix<f64>, Error> {
    let samples = samples.into();
    let (rows, cols) = samples.shape();
    if rows < 2 {
        return Err(Error::TooFew { what: "a covariance of rows", got: rows, want: 2 });
    }
    if !samples.mean_variance().is_finite() {
        return Err(Error::NotFinite);
    }
    let all: Vec<usize> = (0..rows).collect();
    let centred = Centred::new(samples, &all);
    let (lower, mut covariance) = (centred.lower_covariance(), DMatrix::zeros(cols, cols));
    for (i, &row) in centred.columns.iter().enumerate() {
        for (j, &col) in centred.columns[..=i].iter().enumerate() {
            (covariance[(row, col)], covariance[(col, row)]) = (lower[(i, j)], lower[(i, j)]);
        }
    }
    Ok(covariance)
}

/// The matrix logarithm, `log(U Λ Uᵀ) = U ln(Λ) Uᵀ`. Costs `O(d³)`.
///
/// # Errors
/// Unless the matrix is finite, symmetric and positive definite.
pub fn log(matrix: &DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
    let eigen = decompose(matrix)?;
    match eigen.values.last() {
        Some(&smallest) if smallest <= 0.0 => Err(Error::NotPositiveDefinite { smallest }),
        _ => Ok(map_eigenvalues(&eigen, f64::ln)),
    }
}

/// The matrix exponential, the inverse of [`log`]. Costs `O(d³)`.
///
/// # Errors
/// Unless the matrix is finite and symmetric.
pub fn exp(matrix: &DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
    Ok(map_eigenvalues(&decompose(matrix)?, f64::exp))
}

/// The log-Euclidean distance `‖log A − log B‖_F`. To compare many pairs, take each [`log`] once.
///
/// # Errors
/// Unless both matrices have one size and a logarithm.
pub fn distance(a: &DMatrix<f64>, b: &DMatrix<f64>) -> Result<f64, Error> {
    check_pair(a, b)?;
    Ok((log(a)? - log(b)?).norm())
}

/// The log-Euclidean mean, `exp` of the mean of the logarithms.
///
/// # Errors
/// Unless there are matrices, all of one size and with a logarithm.
pub fn mean(matrices: &[DMatrix<f64>]) -> Result<DMatrix<f64>, Error> {
    let (first, others) =
        matrices.split_first().ok_or(Error::TooFew { what: "a mean", got: 0, want: 1 })?;
    let mut sum = log(first)?;
    for other in others {
        check_pair(first, other)?;
        sum += log(other)?;
    }
    exp(&(sum / matrices.len() as f64))
}

/// The correlation matrix distance `1 − tr(A B) / (‖A‖_F ‖B‖_F)`: 0 for matrices equal up to scale,
/// and 1 for orthogonal ones or if either is zero.
///
/// # Errors
/// Unless both matrices are finite, symmetric and of one size.
pub fn correlation_matrix_distance(a: &DMatrix<f64>, b: &DMatrix<f64>) -> Result<f64, Error> {
    check_pair(a, b)?;
    Ok(1.0 - cosine(a.dot(b), a.norm_squared(), b.norm_squared()))
}

/// The cosine of an angle from its inner products, or 0 if a side is zero.
pub(crate) fn cosine(ab: f64, aa: f64, bb: f64) -> f64 {
    if aa > 0.0 && bb > 0.0 { (ab / aa.sqrt() / bb.sqrt()).clamp(-1.0, 1.0) } else { 0.0 }
}

fn check(matrix: &DMatrix<f64>) -> Result<(), Error> {
    if !matrix.iter().all(|value| value.is_finite()) {
        return Err(Error::NotFinite);
    }
    if !matrix.is_square() || (matrix - matrix.transpose()).norm() > 1e-8 * matrix.norm() {
        return Err(Error::NotSymmetric(matrix.nrows(), matrix.ncols()));
    }
    Ok(())
}

fn check_pair(a: &DMatrix<f64>, b: &DMatrix<f64>) -> Result<(), Error> {
    check(a).and(check(b))?;
    if a.nrows() == b.nrows() { Ok(()) } else { Err(Error::SizeMismatch(a.nrows(), b.nrows())) }
}

fn decompose(matrix: &DMatrix<f64>) -> Result<Eigen, Error> {
    check(matrix)?;
    let view = MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols());
    linalg::symmetric_eigen(view).map_err(|_| Error::NotFinite)
}

fn map_eigenvalues(Eigen { values, vectors }: &Eigen, f: fn(f64) -> f64) -> DMatrix<f64> {
    let (size, mapped) = (values.len(), values.iter().map(|&value| f(value)).collect::<Vec<_>>());
    let scaled = Dense::from_fn(size, size, |i, j| mapped[i] * vectors[(i, j)]);
    let product = linalg::product(vectors.view().transpose(), scaled.view());
    DMatrix::from_fn(size, size, |i, j| product[(i.max(j), i.min(j))])
}
