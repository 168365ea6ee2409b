//! Finding the rows that are copies of each other. `docs/estimates.md` gives the rules.

mod disjoint_sets;
mod edited;
mod jittered;
mod tokens;

use foldhash::HashMap;
use rayon::prelude::*;

pub use self::disjoint_sets::DisjointSets;
pub(crate) use self::tokens::words;
use self::tokens::{Tokens, digest_numbers, digest_words};
use crate::Dataset;
use crate::typed_table::TypedTable;

/// The most different rows in a set of near-copies. More are a template, or a chain of look-alikes.
const MOST_NEAR_COPIES: usize = 32;

/// Equal rows are copies if chance would repeat such a row in under one table of `e^MARGIN`.
const MARGIN: f64 = 2.0;

/// Each further equal row adds 1 to the margin, up to this: what recurs often is a common value.
const MOST_EXTRA_MARGIN: usize = 15;

impl Dataset {
    /// A number for each row, which copies and near-copies share; from 0, in order of appearance.
    ///
    /// These are equal rows, rows whose numbers differ by a small jitter, and rows that differ in a
    /// few words or cells. Rows that chance would make equal, as in a table of a few categories, are
    /// not copies. Labels, ids and dates play no part. The cost is near linear in the rows.
    pub fn copies(&self) -> Vec<u32> {
        let table = &*self.table;
        let digest = |row| (digest_words(table, row), digest_numbers(table, row));
        let digests: Vec<_> = (0..table.rows()).into_par_iter().map(digest).collect();

        // From here on, each set of equal rows is looked at through its first.
        let (mut places, mut distinct, mut sizes) = (HashMap::default(), Vec::new(), Vec::new());
        let place_of = |(row, digest)| {
            let place = *places.entry(digest).or_insert_with(|| {
                distinct.push(row);
                sizes.push(0_usize);
                distinct.len() - 1
            });
            sizes[place] += 1;
            place
        };
        let place_of_row = Vec::from_iter(digests.iter().enumerate().map(place_of));

        let ((tokens, edited), jittered) = rayon::join(
            || {
                let tokens = Tokens::of(table, &distinct);
                let pairs = edited::pairs(&tokens);
                (tokens, pairs)
            },
            || jittered::pairs(table, &distinct, |row| digests[row].0),
        );
        let (mut near, mut sets) =
            (DisjointSets::new(distinct.len()), DisjointSets::new(self.rows()));
        let mut is_copied = unlikely_repeats(table, &distinct, &sizes, &tokens);
        for (a, b) in edited.into_iter().chain(jittered) {
            if near.size(a) + near.size(b) <= MOST_NEAR_COPIES {
                near.join(a, b);
                sets.join(distinct[a], distinct[b]);
                (is_copied[a], is_copied[b]) = (true, true);
            }
        }
        for (row, place) in place_of_row.into_iter().enumerate() {
            if is_copied[place] {
                sets.join(row, distinct[place]);
            }
        }
        sets.numbers()
    }
}

/// For each of the `distinct` rows, which occur `sizes` times, whether it recurs beyond chance.
fn unlikely_repeats(
    table: &TypedTable,
    distinct: &[usize],
    sizes: &[usize],
    tokens: &Tokens,
) -> Vec<bool> {
    if distinct.len() == table.rows() {
        return vec![false; distinct.len()];
    }
    // Tokens leave out zeros, and most columns of a wide table, so the pattern of zeros counts too.
    let mut filled = vec![0.0; table.numbers.cols()];
    for &row in distinct {
        table.numbers.for_each_in_row(row, |col, value| filled[col] += f64::from(value != 0.0));
    }
    let rows = distinct.len() as f64;
    let if_zero = |col: usize| (rows / (rows - filled[col]).max(1.0)).ln();
    let all_zero: f64 = (0..filled.len()).map(if_zero).sum();

    let is_unlikely = |place: usize| {
        let mut pattern = all_zero;
        table.numbers.for_each_in_row(distinct[place], |col, value| {
            if value != 0.0 {
                pattern += (rows / filled[col]).ln() - if_zero(col);
            }
        });
        let margin = MARGIN + (sizes[place] - 2).min(MOST_EXTRA_MARGIN) as f64;
        pattern.max(tokens.surprisal_of_row(place)) > (table.rows() as f64).ln() + margin
    };
    (0..distinct.len()).map(|place| sizes[place] > 1 && is_unlikely(place)).collect()
}
