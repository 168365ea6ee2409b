//! TF-IDF of tokens and of pairs of neighbouring tokens.
//!
//! A term that occurs `t` times in a text, and in `d` of the `n` training texts, weighs
//! `(1 + ln t) (1 + ln((1 + n) / (1 + d)))`. Each row is then brought to unit length.

use std::cmp::Reverse;

use foldhash::HashMap;
use mlc_matrix::Sparse;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tokens::Tokeniser;
use crate::strings::Strings;

/// The most terms kept for one column; the commonest win.
const MOST_TERMS: usize = 100_000;
/// From this many texts on, a term must occur in two of them.
const TEXTS_TO_PRUNE: usize = 50;
/// How many texts one parallel job encodes.
const CHUNK: usize = 1024;

/// The terms of one text column: the words, and then the pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Vocabulary {
    pub(super) column: String,
    words: Strings,
    /// Each pair as two consecutive positions in `words`.
    #[serde(with = "crate::packed")]
    pairs: Vec<u32>,
    #[serde(with = "crate::packed")]
    weights: Vec<f32>,
}

/// Counts the texts in which a term occurs.
#[derive(Clone, Copy, Default)]
struct Frequency {
    texts: u32,
    /// The last text counted, numbered from 1.
    last: u32,
}

impl Frequency {
    #[inline]
    fn count(&mut self, text: u32) {
        self.texts += u32::from(self.last != text);
        self.last = text;
    }
}

/// Texts as lists of word numbers.
#[derive(Default)]
struct Corpus {
    words: Strings,
    frequencies: Vec<Frequency>,
    tokens: Vec<u32>,
    ends: Vec<usize>,
}

impl Corpus {
    fn new(texts: &Strings) -> Self {
        let (mut corpus, mut tokeniser) = (Self::default(), Tokeniser::default());
        let mut numbers = HashMap::<Box<str>, u32>::default();
        for (text, number) in texts.filled().zip(1..) {
            tokeniser.for_each(text, |token| {
                let word = numbers.get(token).copied().unwrap_or_else(|| {
                    let word = corpus.words.len() as u32;
                    numbers.insert(token.into(), word);
                    corpus.words.push(token);
                    corpus.frequencies.push(Frequency::default());
                    word
                });
                corpus.frequencies[word as usize].count(number);
                corpus.tokens.push(word);
            });
            corpus.ends.push(corpus.tokens.len());
        }
        corpus
    }

    /// Each pair that occurs in at least `least` texts, with the number of those texts.
    fn pairs(&self, least: u32) -> Vec<([u32; 2], u32)> {
        // Jobs share out the pairs by first word, so their counts need no merging.
        const JOBS: u32 = 4;
        let count = |job: u32| {
            let mut pairs = HashMap::<[u32; 2], Frequency>::default();
            let common = |word: u32| self.frequencies[word as usize].texts >= least;
            let mut start = 0;
            for (&end, number) in self.ends.iter().zip(1..) {
                for &[first, second] in self.tokens[start..end].array_windows() {
                    if first % JOBS == job && common(first) && common(second) {
                        pairs.entry([first, second]).or_default().count(number);
                    }
                }
                start = end;
            }
            pairs
                .into_iter()
                .map(|(pair, found)| (pair, found.texts))
                .filter(move |&(_, n)| n >= least)
        };
        (0..JOBS).into_par_iter().flat_map_iter(count).collect()
    }
}

impl Vocabulary {
    pub(super) fn fit(column: &str, texts: &Strings) -> Self {
        let corpus = Corpus::new(texts);
        let least = if corpus.ends.len() >= TEXTS_TO_PRUNE { 2 } else { 1 };
        let words = (0..).zip(&corpus.frequencies).map(|(word, found)| (word, found.texts));
        // A word is at least as common as its pairs and sorts before them, so it is cut after them.
        let mut terms: Vec<(Reverse<u32>, Option<u32>, u32)> = (words.filter(|&(_, n)| n >= least))
            .map(|(word, texts)| (Reverse(texts), None, word))
            .chain(corpus.pairs(least).into_iter().map(|([a, b], n)| (Reverse(n), Some(a), b)))
            .collect();
        terms.par_sort_unstable();
        terms.truncate(MOST_TERMS);
        terms.sort_by_key(|(_, first, _)| first.is_some());

        let (mut words, mut pairs) = (Strings::default(), Vec::new());
        let mut kept_as = vec![0; corpus.words.len()];
        for &(_, first, last) in &terms {
            if let Some(first) = first {
                pairs.extend([kept_as[first as usize], kept_as[last as usize]]);
            } else {
                kept_as[last as usize] = words.len() as u32;
                words.push(corpus.words.get(last as usize));
            }
        }
        let all = corpus.ends.len() as f64;
        let weight = |texts: u32| 1.0 + ((1.0 + all) / (1.0 + f64::from(texts))).ln() as f32;
        let weights = terms.iter().map(|&(Reverse(texts), ..)| weight(texts)).collect();
        Self { column: column.to_owned(), words, pairs, weights }
    }

    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    pub(super) fn is_consistent(&self) -> bool {
        2 * self.words.len() + self.pairs.len() == 2 * self.len()
            && self.pairs.iter().all(|&word| (word as usize) < self.words.len())
            && self.weights.iter().all(|weight| (1e-3..1e3).contains(weight))
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = String> {
        let word = |word: u32| self.words.get(word as usize);
        let pair = move |&[first, second]: &[u32; 2]| format!("{} {}", word(first), word(second));
        self.words.iter().map(str::to_owned).chain(self.pairs.as_chunks().0.iter().map(pair))
    }

    pub(super) fn encode(&self, texts: &Strings) -> Sparse {
        let words = self.words.index();
        let pairs: HashMap<[u32; 2], u32> =
            self.pairs.as_chunks().0.iter().copied().zip(self.words.len() as u32..).collect();
        let encode_chunk = |first: usize| {
            let (mut rows, mut tokeniser) = (Sparse::new(self.len()), Tokeniser::default());
            let mut terms = Vec::new();
            for row in first..texts.len().min(first + CHUNK) {
                let mut previous = None;
                terms.clear();
                tokeniser.for_each(texts.get(row), |token| {
                    let word = words.get(token).copied();
                    terms.extend(word);
                    terms.extend(previous.zip(word).and_then(|(a, b)| pairs.get(&[a, b])));
                    previous = word;
                });
                self.push_weighted(&mut terms, &mut rows);
            }
            rows
        };
        let chunks: Vec<_> =
            (0..texts.len()).into_par_iter().step_by(CHUNK).map(encode_chunk).collect();
        let mut rows = Sparse::new(self.len());
        for chunk in chunks {
            (0..chunk.rows()).for_each(|row| rows.push_row(chunk.entries(row)));
        }
        rows
    }

    fn push_weighted(&self, terms: &mut [u32], rows: &mut Sparse) {
        terms.sort_unstable();
        rows.push_row(terms.chunk_by(|a, b| a == b).map(|same| {
            let frequency = if same.len() == 1 { 1.0 } else { 1.0 + (same.len() as f32).ln() };
            (same[0], frequency * self.weights[same[0] as usize])
        }));
        let (_, values) = rows.row_mut(rows.rows() - 1);
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        values.iter_mut().for_each(|value| *value /= length);
    }
}
