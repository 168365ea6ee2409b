//! The feature matrix in any of its storages, and products with it after centring.

use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, MatRef, Rows, Sparse};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::Error;

/// Dense rows are centred this many at a time, so no copy of the whole matrix is made.
const BLOCK_ROWS: usize = 512;

/// Borrowed `n × d` features, made by `into()` from a `&DMatrix<f64>` or from dense or sparse
/// [`Rows`].
#[derive(Clone, Copy, Debug)]
pub struct Features<'a>(Storage<'a>);

#[derive(Clone, Copy, Debug)]
enum Storage<'a> {
    Double(MatRef<'a, f64>),
    Single(&'a Dense),
    Sparse(&'a Sparse),
}

impl<'a> From<&'a DMatrix<f64>> for Features<'a> {
    fn from(matrix: &'a DMatrix<f64>) -> Self {
        Self(Storage::Double(view(matrix)))
    }
}

impl<'a> From<&'a Rows> for Features<'a> {
    fn from(rows: &'a Rows) -> Self {
        Self(match rows {
            Rows::Dense(dense) => Storage::Single(dense),
            Rows::Sparse(sparse) => Storage::Sparse(sparse),
        })
    }
}

pub(crate) fn view(matrix: &DMatrix<f64>) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

impl Features<'_> {
    pub(crate) fn shape(self) -> (usize, usize) {
        match self.0 {
            Storage::Double(x) => x.shape(),
            Storage::Single(x) => (x.rows(), x.cols()),
            Storage::Sparse(x) => (x.rows(), x.cols()),
        }
    }

    #[inline]
    fn for_each_stored(self, row: usize, mut f: impl FnMut(usize, f64)) {
        match self.0 {
            Storage::Double(x) => x.row(row).iter().enumerate().for_each(|(j, &v)| f(j, v)),
            Storage::Single(x) => x.row(row).iter().enumerate().for_each(|(j, &v)| f(j, v.into())),
            Storage::Sparse(x) => x.entries(row).for_each(|(j, v)| f(j as usize, v.into())),
        }
    }

    /// The mean of each column, after checking every value.
    pub(crate) fn checked_means(self) -> Result<Vec<f64>, Error> {
        let (rows, cols) = self.shape();
        let (mut sums, mut fault) = (vec![0.0; cols], None);
        for row in 0..rows {
            self.for_each_stored(row, |col, value| {
                sums[col] += value;
                if value.is_nan() || value.abs() > 1e100 {
                    fault.get_or_insert(Error::NotFinite { row, col, value });
                }
            });
        }
        fault.map_or_else(|| Ok(sums.iter().map(|sum| sum / rows as f64).collect()), Err)
    }
}

/// Features less their training means.
///
/// Sparse rows stay sparse: the *shifted* rows that sums are taken over are the centred rows if
/// the storage is dense, and the stored rows if it is sparse.
pub(crate) struct Centred<'a> {
    features: Features<'a>,
    pub(crate) means: Vec<f64>,
}

impl<'a> Centred<'a> {
    pub(crate) fn new(features: Features<'a>, means: Vec<f64>) -> Self {
        Self { features, means }
    }

    /// Wraps columns whose means are already zero.
    pub(crate) fn already(matrix: &'a Dense<f64>) -> Self {
        Self::new(Features(Storage::Double(matrix.view())), vec![0.0; matrix.cols()])
    }

    pub(crate) fn rows(&self) -> usize {
        self.features.shape().0
    }

    pub(crate) fn cols(&self) -> usize {
        self.means.len()
    }

    fn sparse(&self) -> Option<&Sparse> {
        if let Storage::Sparse(sparse) = self.features.0 { Some(sparse) } else { None }
    }

    /// Adds `weight` times one shifted row to `sum`.
    pub(crate) fn add_shifted(&self, sum: &mut [f64], weight: f64, row: usize) {
        if self.sparse().is_some() {
            self.features.for_each_stored(row, |j, value| sum[j] += weight * value);
        } else {
            self.features.for_each_stored(row, |j, v| sum[j] += weight * (v - self.means[j]));
        }
    }

    fn shifted_block(&self, rows: impl ExactSizeIterator<Item = usize>) -> Dense<f64> {
        let mut block = Dense::zeros(rows.len(), self.cols());
        block.iter_rows_mut().zip(rows).for_each(|(out, row)| self.add_shifted(out, 1.0, row));
        block
    }

    /// `Σ x xᵀ` over the given shifted rows.
    pub(crate) fn shifted_scatter(&self, rows: &[usize]) -> Dense<f64> {
        if let Some(sparse) = self.sparse() {
            return sparse_scatter(sparse, rows.iter().copied());
        }
        let mut scatter = Dense::zeros(self.cols(), self.cols());
        for rows in rows.chunks(BLOCK_ROWS) {
            let block = self.shifted_block(rows.iter().copied());
            linalg::lower_gram(scatter.view_mut(), Write::Add, block.view().transpose());
        }
        mirrored(scatter)
    }

    /// `X Xᵀ`, which is `n × n`.
    pub(crate) fn row_gram(&self) -> Dense<f64> {
        let mut gram = match self.sparse() {
            Some(sparse) => sparse_scatter(&sparse.transposed(), 0..self.cols()),
            None => linalg::gram(self.shifted_block(0..self.rows()).view()),
        };
        let means = gram.column_means();
        let mean = means.iter().sum::<f64>() / means.len() as f64;
        for (row, own) in gram.iter_rows_mut().zip(&means) {
            row.iter_mut().zip(&means).for_each(|(cell, other)| *cell += mean - own - other);
        }
        gram
    }

    /// `X · rhs`.
    pub(crate) fn times(&self, rhs: &Dense<f64>) -> Dense<f64> {
        let mut out = Dense::zeros(self.rows(), rhs.cols());
        if let Some(sparse) = self.sparse() {
            let mut origin = vec![0.0; rhs.cols()];
            rhs.iter_rows().zip(&self.means).for_each(|(row, mean)| axpy(&mut origin, -mean, row));
            out.par_rows_mut().enumerate().for_each(|(row, out)| {
                out.copy_from_slice(&origin);
                sparse.entries(row).for_each(|(j, v)| axpy(out, v.into(), rhs.row(j as usize)));
            });
        } else {
            for (first, block) in self.blocks() {
                let out = out.view_mut().subrows_mut(first, block.rows());
                linalg::matmul(out, Write::Replace, block.view(), rhs.view());
            }
        }
        out
    }

    /// `Xᵀ · rhs`.
    pub(crate) fn transposed_times(&self, rhs: &Dense<f64>) -> Dense<f64> {
        let mut out = Dense::zeros(self.cols(), rhs.cols());
        if let Some(sparse) = self.sparse() {
            for (row, rhs) in rhs.iter_rows().enumerate() {
                sparse.entries(row).for_each(|(j, v)| axpy(out.row_mut(j as usize), v.into(), rhs));
            }
            let (rhs_means, rows) = (rhs.column_means(), self.rows() as f64);
            for (out, mean) in out.iter_rows_mut().zip(&self.means) {
                axpy(out, -mean * rows, &rhs_means);
            }
        } else {
            for (first, block) in self.blocks() {
                let rhs = rhs.view().subrows(first, block.rows());
                linalg::matmul(out.view_mut(), Write::Add, block.view().transpose(), rhs);
            }
        }
        out
    }

    /// All the shifted rows in blocks, each with the index of its first row.
    fn blocks(&self) -> impl Iterator<Item = (usize, Dense<f64>)> {
        let block = |first| self.shifted_block(first..self.rows().min(first + BLOCK_ROWS));
        (0..self.rows()).step_by(BLOCK_ROWS).map(move |first| (first, block(first)))
    }
}

fn sparse_scatter(sparse: &Sparse, rows: impl Iterator<Item = usize>) -> Dense<f64> {
    let mut scatter = Dense::zeros(sparse.cols(), sparse.cols());
    for row in rows {
        for (before, (i, a)) in sparse.entries(row).enumerate() {
            let sums = scatter.row_mut(i as usize);
            for (j, b) in sparse.entries(row).take(before + 1) {
                sums[j as usize] += f64::from(a) * f64::from(b);
            }
        }
    }
    mirrored(scatter)
}

fn mirrored(mut lower: Dense<f64>) -> Dense<f64> {
    for row in 0..lower.rows() {
        (0..row).for_each(|col| lower[(col, row)] = lower[(row, col)]);
    }
    lower
}

/// `sum += weight · values`.
#[inline]
pub(crate) fn axpy(sum: &mut [f64], weight: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
