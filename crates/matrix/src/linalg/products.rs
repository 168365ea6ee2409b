//! Matrix products, shared between threads in fixed bands.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::kernels::{Real, Write};
use crate::{Dense, chunk_len};

/// Multiplications below which handing work to another thread costs more than it saves.
pub(crate) const WORTH_SHARING: usize = 1 << 18;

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
pub(crate) fn row_bands<T: Real>(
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
