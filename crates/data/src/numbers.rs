//! A table's numeric columns as one matrix, at the precision in which they came.

use mlc_matrix::{Dense, Rows, Sparse};
use rayon::prelude::*;

/// Rows × numeric columns. NaN is a missing value, and a sparse matrix stores no zeros.
#[derive(Clone, Debug)]
pub(crate) enum Numbers {
    Dense(Dense<f64>),
    Sparse(Sparse<f64>),
    /// `f32` input, which widening would only make larger.
    Single(Rows),
}

/// Where a column of [`Numbers::rearranged`] comes from.
pub(crate) enum Source {
    Column(usize),
    Values(Vec<f64>),
}

impl Numbers {
    /// `rows` rows of no columns.
    pub(crate) fn none(rows: usize) -> Self {
        Self::Dense(Dense::zeros(rows, 0))
    }

    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.rows(),
            Self::Sparse(sparse) => sparse.rows(),
            Self::Single(rows) => rows.rows(),
        }
    }

    pub(crate) fn cols(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.cols(),
            Self::Sparse(sparse) => sparse.cols(),
            Self::Single(rows) => rows.cols(),
        }
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self, Self::Sparse(_) | Self::Single(Rows::Sparse(_)))
    }

    /// How many of the stored values pass `test`.
    pub(crate) fn count_stored(&self, test: impl Fn(f64) -> bool) -> usize {
        let double = |values: &[f64]| values.iter().filter(|&&value| test(value)).count();
        let single = |values: &[f32]| values.iter().filter(|&&value| test(value.into())).count();
        match self {
            Self::Dense(dense) => double(dense.as_slice()),
            Self::Sparse(sparse) => double(sparse.parts().2),
            Self::Single(Rows::Dense(dense)) => single(dense.as_slice()),
            Self::Single(Rows::Sparse(sparse)) => single(sparse.parts().2),
        }
    }

    /// Whether under a quarter of the cells are non-zero.
    pub(crate) fn is_mostly_zero(&self) -> bool {
        4 * self.count_stored(|value| value != 0.0) < self.rows().saturating_mul(self.cols())
    }

    /// Calls `f` with the column and value of each stored cell in `row`.
    #[inline]
    pub(crate) fn for_each_in_row(&self, row: usize, mut f: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(dense) => dense.row(row).iter().enumerate().for_each(|(c, &v)| f(c, v)),
            Self::Sparse(sparse) => sparse.entries(row).for_each(|(c, v)| f(c as usize, v)),
            Self::Single(Rows::Dense(dense)) => {
                dense.row(row).iter().enumerate().for_each(|(c, &v)| f(c, v.into()));
            }
            Self::Single(Rows::Sparse(sparse)) => {
                sparse.entries(row).for_each(|(c, v)| f(c as usize, v.into()));
            }
        }
    }

    pub(crate) fn get(&self, row: usize, col: usize) -> f64 {
        fn stored<T: Copy + Into<f64>>((cols, values): (&[u32], &[T]), col: usize) -> f64 {
            cols.binary_search(&(col as u32)).map_or(0.0, |at| values[at].into())
        }
        match self {
            Self::Dense(dense) => dense[(row, col)],
            Self::Sparse(sparse) => stored(sparse.row(row), col),
            Self::Single(Rows::Dense(dense)) => dense[(row, col)].into(),
            Self::Single(Rows::Sparse(sparse)) => stored(sparse.row(row), col),
        }
    }

    pub(crate) fn column(&self, col: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        (0..self.rows()).map(move |row| self.get(row, col))
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Dense(dense) => Self::Dense(dense.select_rows(rows)),
            Self::Sparse(sparse) => Self::Sparse(sparse.select_rows(rows)),
            Self::Single(single) => Self::Single(single.select_rows(rows)),
        }
    }

    pub(crate) fn to_single(&self) -> Rows {
        match self {
            Self::Dense(dense) => Rows::Dense(dense.map(|value| value as f32)),
            Self::Sparse(sparse) => {
                let mut single = Sparse::new(sparse.cols());
                for row in 0..sparse.rows() {
                    single.push_row(sparse.entries(row).map(|(col, value)| (col, value as f32)));
                }
                Rows::Sparse(single)
            }
            Self::Single(rows) => rows.clone(),
        }
    }

    /// A matrix with one column per source. It is sparse if this one is.
    pub(crate) fn rearranged(&self, sources: &[Source]) -> Self {
        if !self.is_sparse() {
            let mut arranged = Dense::zeros(self.rows(), sources.len());
            arranged.par_rows_mut().enumerate().for_each(|(row, cells)| {
                for (cell, source) in cells.iter_mut().zip(sources) {
                    *cell = match source {
                        Source::Column(col) => self.get(row, *col),
                        Source::Values(values) => values[row],
                    };
                }
            });
            return Self::Dense(arranged);
        }
        let (mut moved_to, mut added) = (vec![None; self.cols()], Vec::new());
        for (col, source) in (0_u32..).zip(sources) {
            match source {
                Source::Column(old) => moved_to[*old] = Some(col),
                Source::Values(values) => added.push((col, values)),
            }
        }
        let (mut arranged, mut entries) = (Sparse::new(sources.len()), Vec::new());
        for row in 0..self.rows() {
            self.for_each_in_row(row, |old, x| entries.extend(moved_to[old].map(|col| (col, x))));
            entries.extend(added.iter().map(|&(col, values)| (col, values[row])));
            entries.sort_unstable_by_key(|&(col, _)| col);
            arranged.push_row(entries.drain(..));
        }
        Self::Sparse(arranged)
    }
}
