//! Encoding all text columns in one pass: their words, their n-grams, and the labels they mention.

use std::cell::Cell;
use std::ops::Range;

use mlc_matrix::Sparse;
use rayon::prelude::*;

use super::characters::{Ngrams, Walk};
use super::corpus::jobs;
use super::mentions::{Found, LabelNames};
use super::tf_idf::{SparseRows, TermCounts};
use super::words::Vocabulary;
use crate::spelling::push_normalised;

/// How much text one parallel job encodes.
const JOB_BYTES: usize = 32 << 10;

#[derive(Default)]
struct Scratch {
    normalised: String,
    counts: TermCounts,
    walk: Walk,
    found: Found,
}

thread_local! {
    /// Kept between calls, as clearing a count for every term takes longer than encoding a row.
    static SCRATCH: Cell<Option<Scratch>> = const { Cell::new(None) };
}

/// What an encoder knows of its text columns.
pub(super) struct TextEncoder<'a> {
    pub(super) words: &'a [Vocabulary],
    /// One for each of `words`, or none.
    pub(super) characters: &'a [Ngrams],
    pub(super) label_names: Option<&'a LabelNames>,
}

impl TextEncoder<'_> {
    /// A matrix for each of `words`, then for each of `characters`, then for the label names.
    pub(super) fn encode(&self, columns: &[Vec<&str>]) -> Vec<Sparse> {
        let Some(rows) = columns.first().map(Vec::len) else { return Vec::new() };
        let sizes = (0..rows).map(|row| columns.iter().map(|texts| texts[row].len()).sum());
        let mut parts: Vec<_> = (jobs(sizes, JOB_BYTES).into_par_iter())
            .map(|rows| self.encode_rows(columns, rows).into_iter())
            .collect();
        let next_matrix = |cols| (cols, parts.iter_mut().filter_map(Iterator::next).collect());
        let matrices: Vec<_> = self.widths().map(next_matrix).collect();
        // Waking the thread pool would cost a single row more than all else.
        let together = if parts.len() == 1 { matrices.len() } else { 1 };
        (matrices.into_par_iter().with_min_len(together))
            .map(|(cols, parts)| SparseRows::stack(cols, parts))
            .collect()
    }

    fn widths(&self) -> impl Iterator<Item = usize> {
        (self.words.iter().map(Vocabulary::len))
            .chain(self.characters.iter().map(Ngrams::len))
            .chain(self.label_names.map(LabelNames::len))
    }

    fn encode_rows(&self, columns: &[Vec<&str>], rows: Range<usize>) -> Vec<SparseRows> {
        let mut matrices = vec![SparseRows::default(); self.widths().count()];
        let (words, rest) = matrices.split_at_mut(self.words.len());
        let (characters, mentions) = rest.split_at_mut(self.characters.len());
        let names = self.label_names.map(LabelNames::index);
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let Scratch { normalised, counts, walk, found } = &mut scratch;
        for row in rows {
            for (column, (vocabulary, texts)) in self.words.iter().zip(columns).enumerate() {
                normalised.clear();
                push_normalised(texts[row], normalised);
                vocabulary.count(normalised, counts, |token| {
                    if let Some(names) = names {
                        names.look_up(token, found);
                    }
                });
                counts.drain_into(&vocabulary.weights, &mut words[column]);
                if let Some(ngrams) = self.characters.get(column) {
                    ngrams.count(normalised, walk, counts);
                    counts.drain_into(&ngrams.weights, &mut characters[column]);
                }
            }
            if let Some(names) = names {
                names.drain_into(found, &mut mentions[0]);
            }
        }
        SCRATCH.set(Some(scratch));
        matrices
    }
}
