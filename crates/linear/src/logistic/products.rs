//! Products of a run of feature rows with a block of labels.

use mlc_matrix::simd::vectorised;
use mlc_matrix::{Dense, Rows};

use crate::lanes::Lanes;

/// Dense rows go in threes, which share each load and store and still fit 16 vector registers.
const GROUP: usize = 3;

/// `out[i] = x[first + i] · weights + offset`.
pub(super) fn gather(x: &Rows, first: usize, weights: &[Lanes], offset: Lanes, out: &mut [Lanes]) {
    vectorised(
        #[inline(always)]
        || match x {
            Rows::Sparse(x) => {
                for (row, out) in (first..).zip(out) {
                    let (cols, values) = x.row(row);
                    let mut sum = offset;
                    for (&col, &value) in cols.iter().zip(values) {
                        sum += weights[col as usize] * value;
                    }
                    *out = sum;
                }
            }
            Rows::Dense(x) => {
                for (row, out) in (first..).step_by(GROUP).zip(out.chunks_mut(GROUP)) {
                    let mut sums = [offset; GROUP];
                    for (&weight, [a, b, c]) in weights.iter().zip(columns(x, row)) {
                        sums[0] += weight * a;
                        sums[1] += weight * b;
                        sums[2] += weight * c;
                    }
                    out.copy_from_slice(&sums[..out.len()]);
                }
            }
        },
    );
}

/// `sums[j] += Σᵢ factors[i] · f(x[first + i, j])`, where `f(0) = 0`.
pub(super) fn scatter(
    x: &Rows,
    first: usize,
    factors: &[Lanes],
    f: impl Fn(f32) -> f32,
    sums: &mut [Lanes],
) {
    vectorised(
        #[inline(always)]
        || match x {
            Rows::Sparse(x) => {
                for (row, &factor) in (first..).zip(factors) {
                    let (cols, values) = x.row(row);
                    for (&col, &value) in cols.iter().zip(values) {
                        sums[col as usize] += factor * f(value);
                    }
                }
            }
            Rows::Dense(x) => {
                for (row, group) in (first..).step_by(GROUP).zip(factors.chunks(GROUP)) {
                    let mut factors = [Lanes::ZERO; GROUP];
                    factors[..group.len()].copy_from_slice(group);
                    for (sum, [a, b, c]) in sums.iter_mut().zip(columns(x, row)) {
                        *sum += factors[0] * f(a) + factors[1] * f(b) + factors[2] * f(c);
                    }
                }
            }
        },
    );
}

/// The columns of the group of rows from `first`. Past the end, the last row stands in.
#[inline(always)]
fn columns(x: &Dense, first: usize) -> impl Iterator<Item = [f32; GROUP]> {
    let row = |offset: usize| x.row((first + offset).min(x.rows() - 1));
    row(0).iter().zip(row(1)).zip(row(2)).map(|((&a, &b), &c)| [a, b, c])
}
