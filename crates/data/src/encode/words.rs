//! The vocabulary of a text column: its tokens, and pairs of neighbouring tokens.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;
use super::corpus::{Corpus, Frequency};
use super::lexicon::{Derived, Lexicon};
use super::tf_idf::{TermCounts, are_weights};
use super::tokens::Tokeniser;

/// The most terms kept for one column; the commonest win.
const MOST_TERMS: usize = 100_000;

/// The terms of one text column: the words, and then the pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Vocabulary {
    pub(super) column: String,
    #[serde(default)]
    tokeniser: Tokeniser,
    words: Lexicon,
    /// Each pair as two consecutive positions in `words`.
    #[serde(with = "crate::packed")]
    pairs: Vec<u32>,
    #[serde(with = "crate::packed")]
    pub(super) weights: Vec<f32>,
    #[serde(skip)]
    pair_terms: Derived<HashMap<[u32; 2], u32>>,
}

impl Vocabulary {
    /// Keeps the terms that occur in at least `least` texts.
    pub(super) fn fit(column: &str, texts: &[&str], least: u32) -> Self {
        let tokeniser = Tokeniser::KeepSymbols;
        let corpus = Corpus::new(texts, |text, emit| tokeniser.for_each(text, emit));
        let mut frequencies = vec![Frequency::default(); corpus.words.len()];
        for (text, words) in corpus.texts() {
            words.iter().for_each(|&word| frequencies[word as usize].count(text));
        }
        // Ties go by spelling: the order of first occurrence would spell out the training texts.
        let mut words: Vec<_> = ((0..).zip(&frequencies))
            .filter(|(_, found)| found.texts >= least)
            .map(|(word, found)| (Reverse(found.texts), corpus.words.get(word), word))
            .collect();
        words.par_sort_unstable();
        words.truncate(MOST_TERMS);
        let mut ranks = vec![None; corpus.words.len()];
        (0..).zip(&words).for_each(|(rank, &(.., word))| ranks[word as usize] = Some(rank));
        let mut pairs = count_pairs(&corpus, &ranks, least);
        pairs.par_sort_unstable();
        // A word is at least as common as its pairs, so it is cut after them.
        while words.len() + pairs.len() > MOST_TERMS {
            if pairs.last().map(|pair| pair.0) >= words.last().map(|word| word.0) {
                pairs.pop();
            } else {
                words.pop();
            }
        }
        let counts = words.iter().map(|word| word.0).chain(pairs.iter().map(|pair| pair.0));
        Self {
            column: column.to_owned(),
            tokeniser,
            words: words.iter().map(|word| word.1).collect(),
            pairs: pairs.iter().flat_map(|pair| pair.1).collect(),
            weights: counts.map(|Reverse(texts)| corpus.weight(texts)).collect(),
            pair_terms: Derived::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.words.is_consistent()
            && 2 * self.words.len() + self.pairs.len() == 2 * self.len()
            && self.pairs.iter().all(|&word| (word as usize) < self.words.len())
            && are_weights(&self.weights)
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = String> {
        let pair = |&[a, b]: &[u32; 2]| format!("{} {}", self.words.get(a), self.words.get(b));
        self.words.iter().map(str::to_owned).chain(self.pairs.as_chunks().0.iter().map(pair))
    }

    /// Counts the terms of a normalised text, and shows each token to `inspect`. Says whether
    /// any token but a punctuation mark is known.
    #[inline]
    pub(super) fn count(
        &self,
        text: &str,
        counts: &mut TermCounts,
        mut inspect: impl FnMut(&str),
    ) -> bool {
        let pairs = self.pair_terms.get(|| {
            self.pairs.as_chunks().0.iter().copied().zip(self.words.len() as u32..).collect()
        });
        let (mut previous, mut informed) = (None, false);
        counts.reserve(self.len());
        self.tokeniser.for_each(text, |token| {
            inspect(token);
            let word = self.words.find(token);
            if let Some(word) = word {
                counts.add(word);
                informed = informed || !token.bytes().all(|byte| byte.is_ascii_punctuation());
                if let Some(&pair) = previous.and_then(|first| pairs.get(&[first, word])) {
                    counts.add(pair);
                }
            }
            previous = word;
        });
        informed
    }

    pub(super) fn visit(&mut self, name: &str, visit: &mut Visit<'_>) {
        self.words.visit(name, visit);
        visit(format!("{name}.pairs"), &mut self.pairs);
        visit(format!("{name}.weights"), &mut self.weights);
    }
}

/// The pairs of ranked words that are common enough, with the number of texts that have each.
fn count_pairs(
    corpus: &Corpus,
    ranks: &[Option<u32>],
    least: u32,
) -> Vec<(Reverse<u32>, [u32; 2])> {
    // Jobs share out the pairs by first word, so their counts need no merging.
    const JOBS: u32 = 4;
    let count = |job: u32| {
        let mut pairs = HashMap::<[u32; 2], Frequency>::default();
        for (text, words) in corpus.texts() {
            for &[first, second] in words.array_windows() {
                if first % JOBS == job
                    && let Some(first) = ranks[first as usize]
                    && let Some(second) = ranks[second as usize]
                {
                    pairs.entry([first, second]).or_default().count(text);
                }
            }
        }
        let common = pairs.into_iter().filter(|(_, found)| found.texts >= least);
        common.map(|(pair, found)| (Reverse(found.texts), pair))
    };
    (0..JOBS).into_par_iter().flat_map_iter(count).collect()
}
