//! Training on one row of each set of copies, which would otherwise outweigh the other rows.

use std::collections::HashMap;

use mlc_data::Labels;

use crate::Folds;

/// Copies whose labels differ are evidence of how sure those are, so up to this many are kept.
const MOST_KEPT: usize = 8;

/// The rows to train on.
pub(super) struct Distinct {
    pub(super) rows: Vec<usize>,
    /// For every row, the place in `rows` of itself or a copy.
    pub(super) places: Vec<usize>,
}

impl Distinct {
    /// `None` if every row is kept. In time order, a later copy is a row to be tested.
    pub(super) fn of(folds: &Folds, labels: &Labels) -> Option<Self> {
        let mut sets = HashMap::<u32, Vec<usize>>::new();
        folds
            .copies()
            .iter()
            .enumerate()
            .for_each(|(row, &set)| sets.entry(set).or_default().push(row));
        if sets.len() == labels.rows() || folds.in_time_order() {
            return None;
        }
        let mut stand_ins: Vec<usize> = (0..labels.rows()).collect();
        for rows in sets.values().filter(|rows| rows.len() > 1) {
            let first = labels.row(rows[0]);
            let agree = rows.iter().all(|&row| labels.row(row) == first);
            for run in rows.chunks(if agree { rows.len() } else { rows.len().div_ceil(MOST_KEPT) })
            {
                run.iter().for_each(|&row| stand_ins[row] = run[0]);
            }
        }
        let rows: Vec<usize> = (0..labels.rows()).filter(|&row| stand_ins[row] == row).collect();
        let places = stand_ins.iter().map(|row| rows.partition_point(|kept| kept < row)).collect();
        Some(Self { rows, places })
    }
}
