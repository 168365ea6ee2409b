//! Which rows count towards keeping a term or a category, so that no single row's are stored.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashSet;
use foldhash::quality::FixedState;
use rayon::prelude::*;

use crate::typed_table::TypedTable;

/// A table of fewer rows has too little to learn from, unless everything in it is kept.
pub(super) const SMALL_TABLE: usize = 50;
/// Where the average row occurs this often, equal rows are stock entries and not copies.
const STOCK_REPEATS: usize = 8;

/// The rows that vocabularies are counted on.
pub(super) struct Support {
    /// One of each set of copies.
    pub(super) rows: Vec<usize>,
    /// How many of those a term or a category must occur in.
    pub(super) least: u32,
}

impl Support {
    pub(super) fn of(table: &TypedTable) -> Self {
        let mut rows: Vec<usize> = (0..table.rows()).collect();
        // Rows of categories alone are equal by chance.
        let others = table.numbers.cols() + table.dates.len() + table.vectors.len();
        if !table.texts.is_empty() || !table.categories.is_empty() && others > 0 {
            let hashes: Vec<u64> = rows.par_iter().map(|&row| hash_row(table, row)).collect();
            let mut seen = HashSet::default();
            let distinct: Vec<_> =
                (0..rows.len()).filter(|&row| seen.insert(hashes[row])).collect();
            if STOCK_REPEATS * distinct.len() > rows.len() {
                rows = distinct;
            }
        }
        Self { least: if rows.len() < SMALL_TABLE { 1 } else { 2 }, rows }
    }
}

fn hash_row(table: &TypedTable, row: usize) -> u64 {
    let state = &mut FixedState::default().build_hasher();
    table.numbers.for_each_in_row(row, |col, value| (col, value.to_bits()).hash(state));
    table.categories.iter().for_each(|column| column.values.codes[row].hash(state));
    table.texts.iter().for_each(|column| column.values.get(row).trim().hash(state));
    table.dates.iter().for_each(|column| column.values[row].to_bits().hash(state));
    for column in &table.vectors {
        column.values.row(row).iter().for_each(|value| value.to_bits().hash(state));
    }
    state.finish()
}
