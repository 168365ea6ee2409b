//! A table's numbers at full precision, dense or sparse. NaN is a missing value.

use mlc_matrix::{Dense, Rows};
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub(crate) enum Grid {
    Dense(Dense<f64>),
    Sparse(SparseGrid),
}

/// Compressed sparse rows, with each row's columns ascending.
#[derive(Clone, Debug)]
pub(crate) struct SparseGrid {
    pub(crate) cols: usize,
    pub(crate) offsets: Vec<usize>,
    pub(crate) indices: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

/// Where a column of a rearranged grid comes from.
pub(crate) enum Source {
    Column(usize),
    Values(Vec<f64>),
}

impl SparseGrid {
    pub(crate) fn new(cols: usize) -> Self {
        Self { cols, offsets: vec![0], indices: Vec::new(), values: Vec::new() }
    }

    /// Adds a cell to the row that is being built, in any order.
    #[inline]
    pub(crate) fn push(&mut self, col: usize, value: f64) {
        if value != 0.0 {
            self.indices.push(col as u32);
            self.values.push(value);
        }
    }

    pub(crate) fn end_row(&mut self) {
        let start = self.offsets[self.offsets.len() - 1];
        if !self.indices[start..].is_sorted() {
            let mut cells: Vec<_> =
                self.indices.drain(start..).zip(self.values.drain(start..)).collect();
            cells.sort_unstable_by_key(|&(col, _)| col);
            cells.into_iter().for_each(|(col, value)| self.push(col as usize, value));
        }
        self.offsets.push(self.values.len());
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let span = self.offsets[row]..self.offsets[row + 1];
        (&self.indices[span.clone()], &self.values[span])
    }

    /// The rows of all `parts`, in order.
    pub(crate) fn stacked(cols: usize, parts: Vec<Self>) -> Self {
        let mut whole = Self::new(cols);
        let stored = parts.iter().map(|part| part.values.len()).sum();
        whole.indices.reserve_exact(stored);
        whole.values.reserve_exact(stored);
        for part in parts {
            let start = whole.values.len();
            whole.offsets.extend(part.offsets[1..].iter().map(|offset| start + offset));
            whole.indices.extend(part.indices);
            whole.values.extend(part.values);
        }
        whole
    }

    fn transposed(&self) -> Self {
        let rows = self.offsets.len() - 1;
        let mut offsets = vec![0; self.cols + 1];
        self.indices.iter().for_each(|&col| offsets[col as usize + 1] += 1);
        (0..self.cols).for_each(|col| offsets[col + 1] += offsets[col]);
        let mut next = offsets.clone();
        let (mut indices, mut values) = (self.indices.clone(), self.values.clone());
        for row in 0..rows {
            let (cols, cells) = self.row(row);
            for (&col, &value) in cols.iter().zip(cells) {
                let slot = &mut next[col as usize];
                (indices[*slot], values[*slot]) = (row as u32, value);
                *slot += 1;
            }
        }
        Self { cols: rows, offsets, indices, values }
    }
}

impl Grid {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.rows(),
            Self::Sparse(sparse) => sparse.offsets.len() - 1,
        }
    }

    pub(crate) fn cols(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.cols(),
            Self::Sparse(sparse) => sparse.cols,
        }
    }

    /// Every stored value. A sparse grid stores no zeros.
    pub(crate) fn stored(&self) -> &[f64] {
        match self {
            Self::Dense(dense) => dense.as_slice(),
            Self::Sparse(sparse) => &sparse.values,
        }
    }

    /// Whether under a quarter of the cells are non-zero.
    pub(crate) fn is_mostly_zero(&self) -> bool {
        let non_zero = self.stored().iter().filter(|&&value| value != 0.0).count();
        4 * non_zero < self.rows().saturating_mul(self.cols())
    }

    /// Calls `f` with the column and value of each stored cell in `row`.
    #[inline]
    pub(crate) fn for_each_in_row(&self, row: usize, mut f: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(dense) => dense.row(row).iter().enumerate().for_each(|(c, &v)| f(c, v)),
            Self::Sparse(sparse) => {
                let (cols, values) = sparse.row(row);
                cols.iter().zip(values).for_each(|(&col, &value)| f(col as usize, value));
            }
        }
    }

    pub(crate) fn get(&self, row: usize, col: usize) -> f64 {
        match self {
            Self::Dense(dense) => dense[(row, col)],
            Self::Sparse(sparse) => {
                let (cols, values) = sparse.row(row);
                cols.binary_search(&(col as u32)).map_or(0.0, |at| values[at])
            }
        }
    }

    pub(crate) fn column(&self, col: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        (0..self.rows()).map(move |row| self.get(row, col))
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Dense(dense) => Self::Dense(dense.select_rows(rows)),
            Self::Sparse(sparse) => {
                let mut selected = SparseGrid::new(sparse.cols);
                for (cols, values) in rows.iter().map(|&row| sparse.row(row)) {
                    selected.indices.extend_from_slice(cols);
                    selected.values.extend_from_slice(values);
                    selected.offsets.push(selected.values.len());
                }
                Self::Sparse(selected)
            }
        }
    }

    /// A grid with one column per source.
    pub(crate) fn rearranged(&self, sources: &[Source]) -> Self {
        if let Self::Dense(dense) = self {
            let mut arranged = Dense::zeros(dense.rows(), sources.len());
            arranged.par_rows_mut().enumerate().for_each(|(row, cells)| {
                let old = dense.row(row);
                for (cell, source) in cells.iter_mut().zip(sources) {
                    *cell = match source {
                        Source::Column(col) => old[*col],
                        Source::Values(values) => values[row],
                    };
                }
            });
            return Self::Dense(arranged);
        }
        let (mut moved_to, mut added) = (vec![None; self.cols()], Vec::new());
        for (col, source) in sources.iter().enumerate() {
            match source {
                Source::Column(old) => moved_to[*old] = Some(col),
                Source::Values(values) => added.push((col, values)),
            }
        }
        let mut arranged = SparseGrid::new(sources.len());
        for row in 0..self.rows() {
            self.for_each_in_row(row, |old, value| {
                if let Some(col) = moved_to[old] {
                    arranged.push(col, value);
                }
            });
            added.iter().for_each(|&(col, values)| arranged.push(col, values[row]));
            arranged.end_row();
        }
        Self::Sparse(arranged)
    }

    pub(crate) fn transposed(&self) -> Self {
        match self {
            Self::Dense(dense) => Self::Dense(dense.transposed()),
            Self::Sparse(sparse) => Self::Sparse(sparse.transposed()),
        }
    }

    /// These rows and then those of `below`, which has as many columns.
    pub(crate) fn above(self, below: Self) -> Self {
        let (split, cols) = (self.rows(), self.cols());
        if let (Self::Dense(top), Self::Dense(bottom)) = (&self, &below) {
            let mut both = Dense::zeros(split + bottom.rows(), cols);
            let (upper, lower) = both.as_mut_slice().split_at_mut(split * cols);
            upper.copy_from_slice(top.as_slice());
            lower.copy_from_slice(bottom.as_slice());
            return Self::Dense(both);
        }
        let mut both = SparseGrid::new(cols);
        for part in [self, below] {
            for row in 0..part.rows() {
                part.for_each_in_row(row, |col, value| both.push(col, value));
                both.end_row();
            }
        }
        Self::Sparse(both)
    }
}

impl From<&Rows> for Grid {
    fn from(rows: &Rows) -> Self {
        match rows {
            Rows::Dense(dense) => Self::Dense(dense.map(f64::from)),
            Rows::Sparse(sparse) => {
                let (offsets, indices, values) = sparse.parts();
                Self::Sparse(SparseGrid {
                    cols: sparse.cols(),
                    offsets: offsets.to_vec(),
                    indices: indices.to_vec(),
                    values: values.iter().map(|&value| value.into()).collect(),
                })
            }
        }
    }
}
