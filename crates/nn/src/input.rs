//! The network's input, and the first layer's products with it.

use std::ops::Range;

use mlc_matrix::{Dense, Rows, Sparse, simd};

use crate::Error;
use crate::error::expect_size;

/// The rows that a network reads.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    own: &'a Rows,
    shared: Option<(&'a Rows, &'a [usize])>,
}

impl<'a> Input<'a> {
    /// Plain rows, dense or sparse.
    pub fn new(rows: &'a Rows) -> Self {
        Self { own: rows, shared: None }
    }

    /// Row `i` is `rows[i]` followed by `table[index[i]]`.
    ///
    /// Where many rows end alike, this multiplies each distinct ending once.
    ///
    /// # Errors
    /// Unless `index` names a row of `table` for each of `rows`.
    pub fn with_shared(rows: &'a Rows, table: &'a Rows, index: &'a [usize]) -> Result<Self, Error> {
        expect_size("the number of indices", index.len(), rows.rows())?;
        match index.iter().find(|&&index| index >= table.rows()) {
            Some(&index) => Err(Error::SharedRow { index, rows: table.rows() }),
            None => Ok(Self { own: rows, shared: Some((table, index)) }),
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.own.rows()
    }

    pub(crate) fn cols(&self) -> usize {
        self.own.cols() + self.shared.map_or(0, |(table, _)| table.cols())
    }

    /// Room for one row of `width` per shared row.
    pub(crate) fn shared_buffer(&self, width: usize) -> Dense {
        Dense::zeros(self.shared.map_or(0, |(table, _)| table.rows()), width)
    }

    /// Multiplies the shared rows by their weights, ready for [`Self::multiply`].
    pub(crate) fn multiply_shared(&self, weights: &[f32], shared: &mut Dense) {
        if let Some((table, _)) = self.shared {
            let width = shared.cols();
            table.times_into(&weights[self.own.cols() * width..], width, shared.as_mut_slice());
        }
    }

    /// `out = self[rows] · weights`.
    pub(crate) fn multiply(
        &self,
        rows: Range<usize>,
        weights: &[f32],
        shared: &Dense,
        out: &mut [f32],
    ) {
        let width = shared.cols();
        self.own.range_times_into(rows.clone(), &weights[..self.own.cols() * width], width, out);
        if let Some((_, index)) = self.shared {
            for (out, &index) in out.chunks_exact_mut(width).zip(&index[rows]) {
                simd::axpy(out, 1.0, shared.row(index));
            }
        }
    }

    pub(crate) fn transposed(&self) -> Transposed {
        let shared = self.shared.map(|(table, index)| {
            let mut uses = Sparse::new(table.rows());
            index.iter().for_each(|&index| uses.push_row([(index as u32, 1.0)]));
            SharedTransposed { users: uses.transposed().into(), table: table.transposed() }
        });
        Transposed { own: self.own.transposed(), shared }
    }
}

/// An [`Input`] by columns, for the first layer's gradient.
#[derive(Debug)]
pub(crate) struct Transposed {
    own: Rows,
    shared: Option<SharedTransposed>,
}

#[derive(Debug)]
struct SharedTransposed {
    /// For each shared row, a 1 for every row that ends with it.
    users: Rows,
    table: Rows,
}

impl Transposed {
    /// `out = inputᵀ · deltas`, overwriting the buffer `pooled`.
    pub(crate) fn multiply(&self, deltas: &[f32], pooled: &mut Dense, out: &mut [f32]) {
        let width = pooled.cols();
        let (own, rest) = out.split_at_mut(self.own.rows() * width);
        rayon::join(
            || self.own.times_into(deltas, width, own),
            || {
                if let Some(shared) = &self.shared {
                    shared.users.times_into(deltas, width, pooled.as_mut_slice());
                    shared.table.times_into(pooled.as_slice(), width, rest);
                }
            },
        );
    }
}
