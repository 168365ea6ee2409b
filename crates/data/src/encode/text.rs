//! Encoding all text columns in one pass: their words, their n-grams, and the labels they mention.

use std::cell::Cell;
use std::ops::Range;

use mlc_formats::Strings;
use mlc_matrix::Sparse;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;
use super::characters::{Memo, Ngrams};
use super::corpus::jobs;
use super::features::{BlockKind, EncoderOptions};
use super::mentions::{Found, LabelNames};
use super::support::Support;
use super::tf_idf::TermCounts;
use super::words::Vocabulary;
use crate::spelling::push_normalised;
use crate::typed_table::Named;

/// How much text one parallel job encodes.
const JOB_BYTES: usize = 32 << 10;

#[derive(Default)]
struct Scratch {
    normalised: String,
    counts: TermCounts,
    found: Found,
}

thread_local! {
    /// Kept between calls, as clearing a count for every term takes longer than encoding a row.
    static SCRATCH: Cell<Option<Scratch>> = const { Cell::new(None) };
}

/// What an encoder knows of its text columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TextEncoder {
    pub(super) words: Vec<Vocabulary>,
    /// One for each of `words`, or none.
    pub(super) characters: Vec<Ngrams>,
    pub(super) label_names: Option<LabelNames>,
}

pub(super) struct EncodedText {
    /// As [`TextEncoder::blocks`] lists them.
    pub(super) blocks: Vec<Sparse>,
    pub(super) mentions: Option<Sparse>,
    /// For each row, whether it has a word, a good part of one, or a label's name that is known.
    pub(super) informed: Vec<bool>,
}

impl TextEncoder {
    pub(super) fn fit(
        columns: &[Named<Strings>],
        support: &Support,
        label_names: &[String],
        options: &EncoderOptions,
    ) -> Self {
        let (mut words, mut characters) = (Vec::new(), Vec::new());
        for Named { name, values } in columns {
            let texts: Vec<&str> = support.rows.iter().map(|&row| values.get(row)).collect();
            let (vocabulary, ngrams) = rayon::join(
                || Vocabulary::fit(name, &texts, support.least),
                || options.characters.then(|| Ngrams::fit(&texts, support.least)),
            );
            words.push(vocabulary);
            characters.extend(ngrams);
        }
        let has_names = options.label_names && !columns.is_empty();
        Self { words, characters, label_names: has_names.then(|| LabelNames::new(label_names)) }
    }

    /// The kind and width of each block.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (BlockKind, usize)> {
        (self.words.iter().map(|vocabulary| (BlockKind::Text, vocabulary.len())))
            .chain(self.characters.iter().map(|ngrams| (BlockKind::Characters, ngrams.len())))
    }

    pub(super) fn encode(&self, columns: &[Named<Strings>], rows: usize) -> EncodedText {
        let size = |row| columns.iter().map(|column| column.values.get(row).len()).sum();
        let memos = || Vec::from_iter(self.characters.iter().map(|_| Memo::default()));
        let jobs = jobs((0..rows).map(size), JOB_BYTES);
        // A long run of jobs shares its memos.
        let run = jobs.len() / (2 * rayon::current_num_threads());
        let mut parts: Vec<_> = (jobs.into_par_iter().with_min_len(run))
            .map_init(memos, |memos, rows| self.encode_rows(columns, rows, memos))
            .collect();
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let mut blocks: Vec<_> = self.blocks().map(|(_, cols)| (cols, Vec::new())).collect();
        let (mut mentions, mut informed) = (Vec::new(), Vec::with_capacity(rows));
        for part in parts {
            blocks.iter_mut().zip(part.blocks).for_each(|((_, all), block)| all.push(block));
            mentions.extend(part.mentions);
            informed.extend(part.informed);
        }
        EncodedText {
            blocks: blocks.into_par_iter().map(|(cols, all)| Sparse::stacked(cols, all)).collect(),
            mentions: self.label_names.as_ref().map(|names| Sparse::stacked(names.len(), mentions)),
            informed,
        }
    }

    fn encode_rows(
        &self,
        columns: &[Named<Strings>],
        rows: Range<usize>,
        memos: &mut [Memo],
    ) -> EncodedText {
        let mut blocks: Vec<_> = self.blocks().map(|(_, cols)| Sparse::new(cols)).collect();
        let (words, characters) = blocks.split_at_mut(self.words.len());
        let mut mentions = self.label_names.as_ref().map(|names| Sparse::new(names.len()));
        let names = self.label_names.as_ref().map(LabelNames::index);
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let Scratch { normalised, counts, found } = &mut scratch;
        let encode_row = |row: usize| {
            let mut informed = false;
            for (at, (vocabulary, column)) in self.words.iter().zip(columns).enumerate() {
                normalised.clear();
                push_normalised(column.values.get(row), normalised);
                informed |= vocabulary.count(normalised, counts, |token| {
                    if let Some(names) = names {
                        names.look_up(token, found);
                    }
                });
                counts.drain_into(&vocabulary.weights, &mut words[at]);
                if let Some(ngrams) = self.characters.get(at) {
                    informed |= ngrams.count(normalised, &mut memos[at], counts);
                    counts.drain_into(&ngrams.weights, &mut characters[at]);
                }
            }
            if let Some((names, mentions)) = names.zip(mentions.as_mut()) {
                informed |= names.drain_into(found, mentions);
            }
            informed
        };
        let informed = rows.map(encode_row).collect();
        SCRATCH.set(Some(scratch));
        EncodedText { blocks, mentions, informed }
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.words.iter().all(Vocabulary::is_consistent)
            && [0, self.words.len()].contains(&self.characters.len())
            && self.characters.iter().all(Ngrams::is_consistent)
            && self.label_names.iter().all(|label_names| label_names.names.is_consistent())
    }

    pub(super) fn visit(&mut self, visit: &mut Visit<'_>) {
        for (at, vocabulary) in self.words.iter_mut().enumerate() {
            vocabulary.visit(&format!("words{at}"), visit);
        }
        for (at, ngrams) in self.characters.iter_mut().enumerate() {
            ngrams.visit(&format!("characters{at}"), visit);
        }
        if let Some(label_names) = &mut self.label_names {
            label_names.names.visit("label_names", visit);
        }
    }
}
