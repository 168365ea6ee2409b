//! Finding the few values, such as a 999999 typed for "unknown", that would set a column's scale.
//!
//! A long tail thins out by degrees. Wild values stand beyond a void: they are many times as far
//! from the column's median as any of the rest.

use rayon::prelude::*;

use super::cells::{Cells, Totals};

/// In fewer rows, voids come about by chance.
const LEAST_ROWS: usize = 20;
/// One in this many of a column's non-zero values may be wild, and always one.
const VALUES_PER_WILD: usize = 50;
/// How many times as far wild values are.
const VOID: f64 = 6.0;
/// The same in a column that is mostly 0, such as a word's count, whose few values say less.
const SPARSE_VOID: f64 = 50.0;

/// The range of a column's other values, on each side that has wild ones.
pub(super) struct Wild {
    pub(super) col: usize,
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
}

pub(super) fn find(cells: Cells<'_>, totals: &[Totals]) -> Vec<Wild> {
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
fn in_column(col: usize, mut values: Vec<f64>, zeros: usize) -> Option<Wild> {
    let (count, most) = (values.len(), 1 + values.len() / VALUES_PER_WILD);
    let median = *values.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    let distance = |value: f64| (value - median).abs();
    let farthest_first = |a: &f64, b: &f64| distance(*b).total_cmp(&distance(*a));
    values.select_nth_unstable_by(most, farthest_first);
    values[..most].sort_unstable_by(farthest_first);

    let void = if zeros > count { SPARSE_VOID } else { VOID };
    let zero = (zeros > 0).then_some(0.0);
    let is_void = |&at: &usize| {
        let reach = distance(values[at]).max(zero.map_or(0.0, distance));
        reach > 0.0 && distance(values[at - 1]) > void * reach
    };
    let (wild, rest) = values.split_at((1..=most).rev().find(is_void)?);
    let rest = rest.iter().copied().chain(zero);
    let (low, high) = widened(rest.clone().reduce(f64::min)?, rest.reduce(f64::max)?);
    Some(Wild {
        col,
        low: wild.iter().any(|&value| value < low).then_some(low),
        high: wild.iter().any(|&value| value > high).then_some(high),
    })
}

/// A range with its ends rounded outwards, so that they are not two rows' values.
pub(super) fn widened(low: f64, high: f64) -> (f64, f64) {
    let step = if high > low { ((high - low).log2().floor() - 3.0).exp2() } else { 1.0 };
    ((low / step).floor() * step, (high / step).ceil() * step)
}
