//! Compressed sparse rows, and their product with a dense matrix.

use std::ops::Range;

use crate::{Dense, Error, simd};

/// A matrix in compressed sparse row form. Column indices rise within each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Sparse<T = f32> {
    cols: usize,
    offsets: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + Default + PartialEq> Sparse<T> {
    /// A matrix with no rows yet.
    pub fn new(cols: usize) -> Self {
        Self { cols, offsets: vec![0], indices: Vec::new(), values: Vec::new() }
    }

    /// Takes the three CSR arrays: row `i` owns the entries `offsets[i]..offsets[i + 1]`.
    ///
    /// # Errors
    /// [`Error::Offsets`] or [`Error::Indices`] if they do not describe a matrix `cols` wide.
    pub fn from_parts(
        cols: usize,
        offsets: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<T>,
    ) -> Result<Self, Error> {
        let spans_values = offsets.first() == Some(&0) && offsets.last() == Some(&values.len());
        if !(spans_values && offsets.is_sorted() && indices.len() == values.len()) {
            return Err(Error::Offsets);
        }
        let matrix = Self { cols, offsets, indices, values };
        match (0..matrix.rows()).find(|&row| !matrix.row_is_valid(row)) {
            Some(row) => Err(Error::Indices { row, cols }),
            None => Ok(matrix),
        }
    }

    /// The arrays that [`Self::from_parts`] takes: offsets, indices and values.
    pub fn parts(&self) -> (&[usize], &[u32], &[T]) {
        (&self.offsets, &self.indices, &self.values)
    }

    /// Appends a row of `(column, value)` entries, leaving out zeros.
    ///
    /// # Panics
    /// If the columns do not rise, or pass the width.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, T)>) {
        for (col, value) in entries {
            if value != T::default() {
                self.indices.push(col);
                self.values.push(value);
            }
        }
        self.end_row();
    }

    /// [`Self::push_row`] of a row as [`Self::row`] gives it. Zeros are kept.
    ///
    /// # Panics
    /// Also if the lengths differ.
    pub fn push_slices(&mut self, cols: &[u32], values: &[T]) {
        assert_eq!(cols.len(), values.len(), "each column needs a value");
        self.indices.extend_from_slice(cols);
        self.values.extend_from_slice(values);
        self.end_row();
    }

    fn end_row(&mut self) {
        self.offsets.push(self.values.len());
        assert!(self.row_is_valid(self.rows() - 1), "columns must rise and stay within the width");
    }

    fn row_is_valid(&self, row: usize) -> bool {
        let indices = self.row(row).0;
        // Without an early exit, this vectorises.
        indices.array_windows().fold(true, |rise, [a, b]| rise & (a < b))
            && indices.last().is_none_or(|&last| (last as usize) < self.cols)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The number of stored entries.
    pub fn stored(&self) -> usize {
        self.values.len()
    }

    /// The columns and values of one row.
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[T]) {
        let span = self.offsets[row]..self.offsets[row + 1];
        (&self.indices[span.clone()], &self.values[span])
    }

    /// The `(column, value)` entries of one row.
    #[inline]
    pub fn entries(&self, row: usize) -> impl ExactSizeIterator<Item = (u32, T)> + Clone {
        let (indices, values) = self.row(row);
        indices.iter().copied().zip(values.iter().copied())
    }

    /// The columns of one row, and its values to change.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> (&[u32], &mut [T]) {
        let span = self.offsets[row]..self.offsets[row + 1];
        (&self.indices[span.clone()], &mut self.values[span])
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut selected = Self::new(self.cols);
        for &row in rows {
            let (indices, values) = self.row(row);
            selected.indices.extend_from_slice(indices);
            selected.values.extend_from_slice(values);
            selected.offsets.push(selected.values.len());
        }
        selected
    }

    /// The rows of all `parts` in order, `cols` wide.
    ///
    /// # Panics
    /// If a part has an entry past that width.
    pub fn stacked(cols: usize, parts: Vec<Self>) -> Self {
        let mut whole = Self::new(cols);
        let stored = parts.iter().map(Self::stored).sum();
        whole.indices.reserve_exact(stored);
        whole.values.reserve_exact(stored);
        for part in parts {
            let fits = part.cols <= cols || part.indices.iter().all(|&col| (col as usize) < cols);
            assert!(fits, "columns must stay within the width");
            let start = whole.values.len();
            whole.offsets.extend(part.offsets[1..].iter().map(|offset| start + offset));
            whole.indices.extend(part.indices);
            whole.values.extend(part.values);
        }
        whole
    }

    /// A copy with rows and columns exchanged.
    pub fn transposed(&self) -> Self {
        let mut offsets = vec![0; self.cols + 1];
        for &col in &self.indices {
            offsets[col as usize + 1] += 1;
        }
        for col in 0..self.cols {
            offsets[col + 1] += offsets[col];
        }
        let mut next = offsets.clone();
        let (mut indices, mut values) = (vec![0; self.stored()], vec![T::default(); self.stored()]);
        for row in 0..self.rows() {
            for (col, value) in self.entries(row) {
                let slot = &mut next[col as usize];
                (indices[*slot], values[*slot]) = (row as u32, value);
                *slot += 1;
            }
        }
        Self { cols: self.rows(), offsets, indices, values }
    }

    /// A copy with the zeros written out.
    pub fn to_dense(&self) -> Dense<T> {
        let mut dense = Dense::zeros(self.rows(), self.cols);
        for (row, cells) in dense.iter_rows_mut().enumerate() {
            self.entries(row).for_each(|(col, value)| cells[col as usize] = value);
        }
        dense
    }
}

impl Sparse {
    /// `out = self[rows] · rhs`, where both slices hold rows `width` wide.
    pub fn multiply(&self, rows: Range<usize>, rhs: &[f32], width: usize, out: &mut [f32]) {
        let mut done = 0;
        while done < width {
            // A last band that overlaps its neighbour is cheaper than several narrow ones.
            let band = (width - done).next_power_of_two().min(1 << width.ilog2()).min(64);
            let first = done.min(width - band);
            let kernel = match band {
                64 => Self::multiply_band::<64>,
                32 => Self::multiply_band::<32>,
                16 => Self::multiply_band::<16>,
                8 => Self::multiply_band::<8>,
                4 => Self::multiply_band::<4>,
                2 => Self::multiply_band::<2>,
                _ => Self::multiply_band::<1>,
            };
            kernel(self, rows.clone(), &rhs[first.min(rhs.len())..], width, &mut out[first..]);
            done = first + band;
        }
    }

    /// The first `N` columns of the product. Their sums stay in registers, and that band of `rhs` in cache.
    fn multiply_band<const N: usize>(
        &self,
        rows: Range<usize>,
        rhs: &[f32],
        width: usize,
        out: &mut [f32],
    ) {
        simd::vectorised(
            #[inline(always)]
            || {
                for (row, out) in rows.zip(out.chunks_mut(width)) {
                    let mut sums = [0.0; N];
                    let (indices, values) = self.row(row);
                    for (&col, &value) in indices.iter().zip(values) {
                        let start = col as usize * width;
                        for (sum, weight) in sums.iter_mut().zip(&rhs[start..start + N]) {
                            *sum += value * weight;
                        }
                    }
                    out[..N].copy_from_slice(&sums);
                }
            },
        );
    }
}
