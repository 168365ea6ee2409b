//! The row-major matrix.

use std::ops::{Index, IndexMut, Range};

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use crate::Error;

/// A row-major matrix with no padding: features, scores or label cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dense<T = f32> {
    rows: usize,
    cols: usize,
    cells: Vec<T>,
}

impl<T: Copy> Dense<T> {
    /// A matrix with `value` in every cell.
    pub fn filled(rows: usize, cols: usize, value: T) -> Self {
        Self { rows, cols, cells: vec![value; rows * cols] }
    }

    /// A matrix with the default value in every cell.
    pub fn zeros(rows: usize, cols: usize) -> Self
    where
        T: Default,
    {
        Self::filled(rows, cols, T::default())
    }

    /// A matrix of `cell(row, col)`, called row after row.
    pub fn from_fn(rows: usize, cols: usize, mut cell: impl FnMut(usize, usize) -> T) -> Self {
        let mut cells = Vec::with_capacity(rows * cols);
        for row in 0..rows {
            cells.extend((0..cols).map(|col| cell(row, col)));
        }
        Self { rows, cols, cells }
    }

    /// Takes `cells`, row after row.
    ///
    /// # Errors
    /// [`Error::Shape`] unless there are `rows × cols` of them.
    pub fn from_vec(rows: usize, cols: usize, cells: Vec<T>) -> Result<Self, Error> {
        if rows.checked_mul(cols) != Some(cells.len()) {
            return Err(Error::Shape { rows, cols, cells: cells.len() });
        }
        Ok(Self { rows, cols, cells })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.cells[row * self.cols..][..self.cols]
    }

    /// One row, to change.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.cells[row * self.cols..][..self.cols]
    }

    /// The cells of consecutive rows.
    pub fn row_range(&self, rows: Range<usize>) -> &[T] {
        &self.cells[rows.start * self.cols..rows.end * self.cols]
    }

    /// The rows in order.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.rows).map(|row| self.row(row))
    }

    /// The rows in order, to change. A matrix with no columns yields none.
    pub fn iter_rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        self.cells.chunks_exact_mut(self.cols.max(1))
    }

    /// [`Self::iter_rows_mut`] in parallel.
    pub fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [T]>
    where
        T: Send,
    {
        let cols = self.cols.max(1);
        self.cells.par_chunks_exact_mut(cols).with_min_len(4096_usize.div_ceil(cols))
    }

    /// The cells of one column.
    pub fn column(&self, col: usize) -> impl ExactSizeIterator<Item = T> + Clone {
        (0..self.rows).map(move |row| self[(row, col)])
    }

    /// All cells, row after row.
    pub fn as_slice(&self) -> &[T] {
        &self.cells
    }

    /// All cells, row after row, to change.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.cells
    }

    /// All cells, row after row.
    pub fn into_vec(self) -> Vec<T> {
        self.cells
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut cells = Vec::with_capacity(rows.len() * self.cols);
        for &row in rows {
            cells.extend_from_slice(self.row(row));
        }
        Self { rows: rows.len(), cols: self.cols, cells }
    }

    /// The given columns, in the given order.
    pub fn select_cols(&self, cols: &[usize]) -> Self {
        Self::from_fn(self.rows, cols.len(), |row, col| self[(row, cols[col])])
    }

    /// A copy with rows and columns exchanged.
    pub fn transposed(&self) -> Self {
        const BAND: usize = 32;
        let mut cells = self.cells.clone();
        for first in (0..self.rows).step_by(BAND) {
            for col in 0..self.cols {
                for row in first..self.rows.min(first + BAND) {
                    cells[col * self.rows + row] = self.cells[row * self.cols + col];
                }
            }
        }
        Self { rows: self.cols, cols: self.rows, cells }
    }

    /// The matrix of `f(cell)`.
    pub fn map<U>(&self, f: impl FnMut(T) -> U) -> Dense<U> {
        let cells = self.cells.iter().copied().map(f).collect();
        Dense { rows: self.rows, cols: self.cols, cells }
    }

    /// The matrix of `f(cell, other's cell)`.
    pub fn zip_map<U: Copy, V>(&self, other: &Dense<U>, mut f: impl FnMut(T, U) -> V) -> Dense<V> {
        assert_eq!((self.rows, self.cols), (other.rows, other.cols), "shapes differ");
        let cells = self.cells.iter().zip(&other.cells).map(|(&a, &b)| f(a, b)).collect();
        Dense { rows: self.rows, cols: self.cols, cells }
    }

    /// A view for [`linalg`](crate::linalg).
    pub fn view(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(&self.cells, self.rows, self.cols)
    }

    /// A mutable view for [`linalg`](crate::linalg).
    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut::from_row_major_slice_mut(&mut self.cells, self.rows, self.cols)
    }

    /// A copy of a view.
    pub fn from_view(view: MatRef<'_, T>) -> Self {
        Self::from_fn(view.nrows(), view.ncols(), |row, col| view[(row, col)])
    }
}

impl<T: Copy + Into<f64>> Dense<T> {
    /// The mean of each column, or zeros if there are no rows.
    pub fn column_means(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.cols];
        for row in self.iter_rows() {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value.into());
        }
        sums.into_iter().map(|sum| sum / self.rows.max(1) as f64).collect()
    }
}

impl<T> Index<(usize, usize)> for Dense<T> {
    type Output = T;

    #[inline]
    fn index(&self, (row, col): (usize, usize)) -> &T {
        &self.cells[row * self.cols..][..self.cols][col]
    }
}

impl<T> IndexMut<(usize, usize)> for Dense<T> {
    #[inline]
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut T {
        &mut self.cells[row * self.cols..][..self.cols][col]
    }
}
