//! One interface over dense and sparse rows.

use std::ops::Range;

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use crate::linalg::{self, Write};
use crate::{Dense, Sparse, chunk_len, simd};

/// Rows of `f32` features, stored either way.
#[derive(Clone, Debug, PartialEq)]
pub enum Rows {
    /// Every cell is stored.
    Dense(Dense),
    /// Only the non-zero cells are stored.
    Sparse(Sparse),
}

impl From<Dense> for Rows {
    fn from(rows: Dense) -> Self {
        Self::Dense(rows)
    }
}

impl From<Sparse> for Rows {
    fn from(rows: Sparse) -> Self {
        Self::Sparse(rows)
    }
}

impl Rows {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(x) => x.rows(),
            Self::Sparse(x) => x.rows(),
        }
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        match self {
            Self::Dense(x) => x.cols(),
            Self::Sparse(x) => x.cols(),
        }
    }

    /// Whether only the non-zero cells are stored.
    pub fn is_sparse(&self) -> bool {
        matches!(self, Self::Sparse(_))
    }

    /// The stored values, row after row.
    pub fn values(&self) -> &[f32] {
        match self {
            Self::Dense(x) => x.as_slice(),
            Self::Sparse(x) => x.parts().2,
        }
    }

    /// The stored values of one row.
    pub fn row_values(&self, row: usize) -> &[f32] {
        match self {
            Self::Dense(x) => x.row(row),
            Self::Sparse(x) => x.row(row).1,
        }
    }

    /// Calls `f(column, value)` for the stored cells of one row, in column order.
    #[inline]
    pub fn for_each_in_row(&self, row: usize, mut f: impl FnMut(usize, f32)) {
        match self {
            Self::Dense(x) => x.row(row).iter().enumerate().for_each(|(col, &v)| f(col, v)),
            Self::Sparse(x) => x.entries(row).for_each(|(col, v)| f(col as usize, v)),
        }
    }

    /// A copy with `f(row, column, value)` in place of each stored value.
    pub fn map_stored(&self, mut f: impl FnMut(usize, usize, f32) -> f32) -> Self {
        match self {
            Self::Dense(x) => Dense::from_fn(x.rows(), x.cols(), |i, j| f(i, j, x[(i, j)])).into(),
            Self::Sparse(x) => {
                let mut mapped = x.clone();
                for row in 0..x.rows() {
                    let (indices, values) = mapped.row_mut(row);
                    for (&col, value) in indices.iter().zip(values) {
                        *value = f(row, col as usize, *value);
                    }
                }
                mapped.into()
            }
        }
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Dense(x) => x.select_rows(rows).into(),
            Self::Sparse(x) => x.select_rows(rows).into(),
        }
    }

    /// A copy with rows and columns exchanged. Keep it to compute `Xᵀ · M` repeatedly.
    pub fn transposed(&self) -> Self {
        match self {
            Self::Dense(x) => x.transposed().into(),
            Self::Sparse(x) => x.transposed().into(),
        }
    }

    /// A dense copy.
    pub fn to_dense(&self) -> Dense {
        match self {
            Self::Dense(x) => x.clone(),
            Self::Sparse(x) => x.to_dense(),
        }
    }

    /// A sparse copy.
    pub fn to_sparse(&self) -> Sparse {
        match self {
            Self::Dense(x) => {
                let mut sparse = Sparse::new(x.cols());
                x.iter_rows().for_each(|row| sparse.push_row((0..).zip(row.iter().copied())));
                sparse
            }
            Self::Sparse(x) => x.clone(),
        }
    }

    /// The columns of `self`, then those of `right`; sparse if either is.
    pub fn beside(&self, right: &Self) -> Self {
        assert_eq!(self.rows(), right.rows(), "row counts differ");
        let (split, cols) = (self.cols(), self.cols() + right.cols());
        if let (Self::Dense(a), Self::Dense(b)) = (self, right) {
            let cell = |i, j| if j < split { a[(i, j)] } else { b[(i, j - split)] };
            return Dense::from_fn(a.rows(), cols, cell).into();
        }
        let (mut joined, mut entries) = (Sparse::new(cols), Vec::new());
        for row in 0..self.rows() {
            self.for_each_in_row(row, |col, value| entries.push((col as u32, value)));
            right.for_each_in_row(row, |col, value| entries.push(((split + col) as u32, value)));
            joined.push_row(entries.drain(..));
        }
        joined.into()
    }

    /// The squared length of each row.
    pub fn squared_norms(&self) -> Vec<f32> {
        (0..self.rows()).map(|row| self.row_values(row)).map(|v| simd::dot(v, v)).collect()
    }

    /// A copy whose rows have length 1, except those of zeros.
    pub fn unit_rows(&self) -> Self {
        let scale = |&squared: &f32| if squared > 0.0 { squared.sqrt().recip() } else { 0.0 };
        let scales: Vec<f32> = self.squared_norms().iter().map(scale).collect();
        self.map_stored(|row, _, value| value * scales[row])
    }

    /// A copy with each column multiplied by its scale.
    pub fn scale_columns(&self, scales: &[f32]) -> Self {
        assert_eq!(scales.len(), self.cols(), "one scale per column");
        self.map_stored(|_, col, value| value * scales[col])
    }

    /// The mean and the population variance of each column.
    pub fn column_moments(&self) -> (Vec<f64>, Vec<f64>) {
        let rows = self.rows().max(1) as f64;
        let (mut means, mut unstored) = (vec![0.0; self.cols()], vec![rows; self.cols()]);
        for row in 0..self.rows() {
            self.for_each_in_row(row, |col, value| {
                means[col] += f64::from(value);
                unstored[col] -= 1.0;
            });
        }
        means.iter_mut().for_each(|sum| *sum /= rows);
        let mut squares: Vec<f64> = means.iter().zip(unstored).map(|(m, n)| n * m * m).collect();
        for row in 0..self.rows() {
            self.for_each_in_row(row, |col, v| squares[col] += (f64::from(v) - means[col]).powi(2));
        }
        squares.iter_mut().for_each(|sum| *sum /= rows);
        (means, squares)
    }

    /// `self · rhs`, in parallel.
    pub fn times(&self, rhs: &Dense) -> Dense {
        let mut out = Dense::zeros(self.rows(), rhs.cols());
        self.times_into(rhs.as_slice(), rhs.cols(), out.as_mut_slice());
        out
    }

    /// `out = self · rhs` in parallel, where both slices hold rows `width` wide.
    pub fn times_into(&self, rhs: &[f32], width: usize, out: &mut [f32]) {
        assert_eq!(out.len(), self.rows() * width, "`out` has the wrong shape");
        if self.values().len() * width < linalg::WORTH_SHARING {
            return self.range_times_into(0..self.rows(), rhs, width, out);
        }
        let chunk = chunk_len(self.rows(), 256);
        out.par_chunks_mut(chunk * width).enumerate().for_each(|(index, out)| {
            let first = index * chunk;
            self.range_times_into(first..first + out.len() / width, rhs, width, out);
        });
    }

    /// `out = self[rows] · rhs` on this thread, where both slices hold rows `width` wide.
    pub fn range_times_into(&self, rows: Range<usize>, rhs: &[f32], width: usize, out: &mut [f32]) {
        assert_eq!(rhs.len(), self.cols() * width, "`rhs` has the wrong shape");
        assert_eq!(out.len(), rows.len() * width, "`out` has the wrong shape");
        match self {
            _ if out.is_empty() => {}
            Self::Sparse(x) => x.multiply(rows, rhs, width, out),
            Self::Dense(x) => linalg::matmul_serial(
                MatMut::from_row_major_slice_mut(out, rows.len(), width),
                Write::Replace,
                x.view().subrows(rows.start, rows.len()),
                MatRef::from_row_major_slice(rhs, x.cols(), width),
            ),
        }
    }

    /// `selfᵀ · rhs`, in parallel.
    pub fn transposed_times(&self, rhs: &Dense) -> Dense {
        match self {
            Self::Dense(x) => linalg::product(x.view().transpose(), rhs.view()),
            Self::Sparse(_) => self.transposed().times(rhs),
        }
    }
}
