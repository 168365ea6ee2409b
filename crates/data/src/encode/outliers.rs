//! Finding the few values, such as a 999999 typed for "unknown", that would set a column's scale.
//!
//! A long tail thins out by degrees. Outliers stand beyond a jump: they are many times as far
//! from the column's median as any of the rest.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cells::{Cells, Totals};

/// In fewer rows, jumps come about by chance.
const LEAST_ROWS: usize = 20;
/// One in this many of a column's non-zero values may be outliers, and always one.
const VALUES_PER_OUTLIER: usize = 50;
/// How many times as far outliers are.
const JUMP: f64 = 6.0;
/// The same in a column that is mostly 0, such as a word's count, whose few values say less.
const SPARSE_JUMP: f64 = 50.0;

/// The range that a column's values are clipped to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Limit {
    pub(super) col: usize,
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
}

/// For each column with outliers, the range of its other values on the sides that have some.
pub(super) fn find(cells: Cells<'_>, totals: &[Totals]) -> Vec<Limit> {
    // However far out they are, `k` values among `n` are only √(n/k) deviations from the mean.
    let least_z = (0.5 * (cells.rows() as f64).sqrt()).min(5.0);
    let is_suspect = |total: &Totals| {
        let ends = [total.low, total.high].into_iter().filter(|&end| end != 0.0);
        let reach = ends.fold(total.mean.abs(), |reach, end| reach.max((end - total.mean).abs()));
        let varies = total.non_binary && !total.is_constant();
        varies && total.non_zero >= 3 && reach > least_z * total.deviation
    };
    let suspects: Vec<usize> = (0..totals.len()).filter(|&col| is_suspect(&totals[col])).collect();
    if cells.rows() < LEAST_ROWS || suspects.is_empty() {
        return Vec::new();
    }
    let (mut places, mut columns) = (vec![None; totals.len()], vec![Vec::new(); suspects.len()]);
    suspects.iter().zip(0_u32..).for_each(|(&col, place)| places[col] = Some(place));
    for row in 0..cells.rows() {
        cells.for_each_in_row(row, |col, value| {
            if let Some(place) = places[col].filter(|_| value.abs() > 0.0) {
                columns[place as usize].push(value);
            }
        });
    }
    let examine = |(col, values): (usize, Vec<f64>)| {
        let zeros = cells.rows() - totals[col].gaps as usize - values.len();
        in_column(col, values, zeros)
    };
    suspects.into_par_iter().zip(columns).filter_map(examine).collect()
}

/// `values` are those that are not 0.
fn in_column(col: usize, mut values: Vec<f64>, zeros: usize) -> Option<Limit> {
    let (count, most) = (values.len(), 1 + values.len() / VALUES_PER_OUTLIER);
    let median = *values.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    let distance = |value: f64| (value - median).abs();
    let farthest_first = |a: &f64, b: &f64| distance(*b).total_cmp(&distance(*a));
    values.select_nth_unstable_by(most, farthest_first);
    values[..most].sort_unstable_by(farthest_first);

    let jump = if zeros > count { SPARSE_JUMP } else { JUMP };
    let zero = (zeros > 0).then_some(0.0);
    let is_jump = |&at: &usize| {
        let reach = distance(values[at]).max(zero.map_or(0.0, distance));
        reach > 0.0 && distance(values[at - 1]) > jump * reach
    };
    let (outliers, rest) = values.split_at((1..=most).rev().find(is_jump)?);
    let rest = rest.iter().copied().chain(zero);
    let (low, high) = widened(rest.clone().reduce(f64::min)?, rest.reduce(f64::max)?);
    Some(Limit {
        col,
        low: outliers.iter().any(|&value| value < low).then_some(low),
        high: outliers.iter().any(|&value| value > high).then_some(high),
    })
}

/// A range with its ends rounded outwards, so that they are not two rows' values.
pub(super) fn widened(low: f64, high: f64) -> (f64, f64) {
    let step = if high > low { ((high - low).log2().floor() - 3.0).exp2() } else { 1.0 };
    ((low / step).floor() * step, (high / step).ceil() * step)
}
