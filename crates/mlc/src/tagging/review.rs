//! The order in which untagged rows repay a look: unsure ones first, but unlike each other.
//!
//! A row `j` of uncertainty `u_j` is covered as far as its cosine `c_j` with the nearest row that is
//! tagged or already listed. The next row `i` is the one that gains most cover for itself and its
//! neighbours, `Σ_j u_j max(0, cos(i, j) − c_j)`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::likeness::Likeness;

/// The most unsure rows, which are ordered by cover. The rest follow by uncertainty alone.
const POOL: usize = 4000;
const NEIGHBOURS: usize = 8;

/// A row with unknown cells.
pub(super) struct Unsure {
    pub(super) row: usize,
    pub(super) uncertainty: f32,
    /// Its cosine with the nearest tagged row.
    pub(super) cover: f32,
}

/// The rows, best first.
pub(super) fn order(mut unsure: Vec<Unsure>, likeness: &Likeness) -> Vec<usize> {
    unsure.sort_by(|a, b| b.uncertainty.total_cmp(&a.uncertainty));
    let rest = unsure.split_off(unsure.len().min(POOL));
    unsure.sort_by_key(|unsure| unsure.row);
    let rows = Vec::from_iter(unsure.iter().map(|unsure| unsure.row));
    let mut covered = likeness.nearest(&rows, &rows, NEIGHBOURS);
    for (at, neighbours) in covered.iter_mut().enumerate() {
        neighbours.iter_mut().for_each(|(row, _)| *row = rows.partition_point(|other| other < row));
        neighbours.push((at, 1.0));
    }
    // The bits of floats that are not negative are ordered as the floats are.
    let entry = |unsure: &[Unsure], at: usize| {
        let gains = covered[at].iter().map(|&(other, cosine)| {
            unsure[other].uncertainty * (cosine - unsure[other].cover).max(0.0)
        });
        (gains.sum::<f32>().abs().to_bits(), Reverse(at))
    };

    // Gains only fall, so one that is still the best when brought up to date is the best.
    let mut waiting = BinaryHeap::from_iter((0..rows.len()).map(|at| entry(&unsure, at)));
    let mut order = Vec::with_capacity(rows.len() + rest.len());
    while let Some((_, Reverse(at))) = waiting.pop() {
        let current = entry(&unsure, at);
        if waiting.peek().is_some_and(|next| *next > current) {
            waiting.push(current);
            continue;
        }
        order.push(rows[at]);
        for &(other, cosine) in &covered[at] {
            unsure[other].cover = unsure[other].cover.max(cosine);
        }
    }
    order.extend(rest.iter().map(|unsure| unsure.row));
    order
}

/// Merges two orders so that each is spread evenly over the whole.
pub(super) fn interleave(first: &[usize], second: &[usize]) -> Vec<usize> {
    let timed = |own: &[usize], other: &[usize]| {
        let pace = other.len().max(1) as u64;
        Vec::from_iter((0..).zip(own).map(|(place, &row)| (place * pace, row)))
    };
    let mut merged = [timed(first, second), timed(second, first)].concat();
    merged.sort_by_key(|&(time, _)| time);
    merged.into_iter().map(|(_, row)| row).collect()
}
