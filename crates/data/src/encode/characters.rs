//! Character 2- to 5-grams, which match a word through its inflections and misspellings.
//!
//! A word is here whatever stands between spaces, punctuation included, and has a space at each
//! end: `go!` gives ` g`, `go`, `o!`, `! `, ` go` and so on up to ` go! `.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;
use super::corpus::{Corpus, Frequency};
use super::lexicon::{Derived, Lexicon};
use super::tf_idf::{TermCounts, are_weights};

const LONGEST: usize = 5;
/// The most n-grams kept for one column; the commonest win.
const MOST_NGRAMS: usize = 60_000;
/// How much of a text is read. A long one has words enough, and would hold most n-grams there are.
const TEXT_BYTES: usize = 4096;
/// How much text the n-grams are chosen from.
const CORPUS_BYTES: usize = 4 << 20;
/// The words in a [`Memo`], past which it starts again.
const MOST_REMEMBERED: usize = 1 << 16;
/// The bits of a `char`.
const CHAR_BITS: usize = 21;
/// Marks a prefix that is one character, and not the number of an n-gram.
const SINGLE: u32 = 1 << 31;

/// The n-grams of one text column, as a trie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ngrams {
    /// Two numbers for each n-gram: its prefix, which comes before it, and its last character.
    #[serde(with = "crate::packed")]
    edges: Vec<u32>,
    #[serde(with = "crate::packed")]
    pub(super) weights: Vec<f32>,
    #[serde(skip)]
    numbers: Derived<HashMap<u64, u32>>,
}

/// The n-grams of the words met so far in one column. Most words have been met before.
#[derive(Default)]
pub(super) struct Memo {
    words: Lexicon,
    /// For each word, its span of `ngrams`, and whether it has any of the longest.
    spans: Vec<(Range<usize>, bool)>,
    ngrams: Vec<u32>,
    characters: Vec<u32>,
    /// Each match so far, and the position of the character that may extend it.
    matches: Vec<(u32, u32)>,
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_BYTES)]
}

#[inline]
fn words_of(text: &str) -> impl Iterator<Item = &str> {
    start_of(text).split(|c: char| c <= ' ' || c.is_whitespace()).filter(|word| !word.is_empty())
}

#[inline]
fn spaced(word: &str) -> impl Iterator<Item = char> {
    [' '].into_iter().chain(word.chars()).chain([' '])
}

#[inline]
fn edge(prefix: u32, last: u32) -> u64 {
    u64::from(prefix) << 32 | u64::from(last)
}

impl Ngrams {
    /// Keeps the n-grams that occur in at least `least` texts.
    pub(super) fn fit(texts: &[&str], least: u32) -> Self {
        let bytes: usize = texts.iter().map(|text| start_of(text).len()).sum();
        let step = bytes.div_ceil(CORPUS_BYTES).max(1);
        let filled = texts.iter().copied().filter(|text| !text.is_empty());
        let corpus = Corpus::new(&filled.step_by(step).collect::<Vec<_>>(), |text, emit| {
            words_of(text).for_each(emit);
        });
        let mut kept = count_ngrams(&corpus, least);
        // A prefix is at least as common as its n-gram and has a smaller key, so it sorts first.
        kept.par_sort_unstable();
        kept.truncate(MOST_NGRAMS);
        let numbers: HashMap<u128, u32> = kept.iter().map(|&(_, key)| key).zip(0..).collect();
        let edges = kept.iter().flat_map(|&(_, key)| {
            let (prefix, last) = (key >> CHAR_BITS, key as u32 & ((1 << CHAR_BITS) - 1));
            [numbers.get(&prefix).copied().unwrap_or(SINGLE | prefix as u32), last]
        });
        Self {
            edges: edges.collect(),
            weights: kept.iter().map(|&(Reverse(texts), _)| corpus.weight(texts)).collect(),
            numbers: Derived::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    pub(super) fn is_consistent(&self) -> bool {
        let follows_prefix = |(&[prefix, last], at): (&[u32; 2], u32)| {
            (prefix < at || prefix >= SINGLE) && char::from_u32(last).is_some()
        };
        self.edges.len() == 2 * self.len()
            && self.edges.as_chunks().0.iter().zip(0..).all(follows_prefix)
            && are_weights(&self.weights)
    }

    pub(super) fn terms(&self) -> Vec<String> {
        let character = |code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        let mut terms: Vec<String> = Vec::with_capacity(self.len());
        for &[prefix, last] in self.edges.as_chunks().0 {
            let mut term = match terms.get(prefix as usize) {
                Some(prefix) => prefix.chars().take(LONGEST - 1).collect(),
                None => String::from(character(prefix ^ SINGLE)),
            };
            term.push(character(last));
            terms.push(term);
        }
        terms
    }

    /// Counts the n-grams of a normalised text, and says whether it has any of the longest.
    pub(super) fn count(&self, text: &str, memo: &mut Memo, counts: &mut TermCounts) -> bool {
        if memo.spans.len() > MOST_REMEMBERED {
            *memo = Memo::default();
        }
        counts.reserve(self.len());
        let mut informed = false;
        for word in words_of(text) {
            let at = memo.words.intern(word) as usize;
            if at == memo.spans.len() {
                self.remember(word, memo);
            }
            let (span, has_longest) = &memo.spans[at];
            memo.ngrams[span.clone()].iter().for_each(|&ngram| counts.add(ngram));
            informed |= has_longest;
        }
        informed
    }

    fn remember(&self, word: &str, Memo { spans, ngrams, characters, matches, .. }: &mut Memo) {
        let numbers = self.numbers.get(|| {
            let edges = self.edges.as_chunks().0.iter();
            edges.map(|&[prefix, last]| edge(prefix, last)).zip(0..).collect()
        });
        characters.clear();
        characters.extend(spaced(word).map(u32::from));
        matches.clear();
        matches.extend(characters.iter().map(|first| SINGLE | first).zip(1..));
        let start = ngrams.len();
        // One length at a time, so that no look-up waits for the one before.
        for _ in 2..=LONGEST {
            let mut kept = 0;
            for at in 0..matches.len() {
                let (prefix, next) = matches[at];
                let last = characters.get(next as usize);
                if let Some(&ngram) = last.and_then(|&last| numbers.get(&edge(prefix, last))) {
                    ngrams.push(ngram);
                    matches[kept] = (ngram, next + 1);
                    kept += 1;
                }
            }
            matches.truncate(kept);
        }
        spans.push((start..ngrams.len(), !matches.is_empty()));
    }

    pub(super) fn visit(&mut self, name: &str, visit: &mut Visit<'_>) {
        visit(format!("{name}.edges"), &mut self.edges);
        visit(format!("{name}.weights"), &mut self.weights);
    }
}

/// The n-grams that are common enough, as their characters' bits end to end, with the number of
/// texts that have each. A word is cut into n-grams once, however often it occurs.
fn count_ngrams(corpus: &Corpus, least: u32) -> Vec<(Reverse<u32>, u128)> {
    let mut numbers = HashMap::<u128, u32>::default();
    let (mut ngrams, mut offsets, mut characters) = (Vec::new(), vec![0], Vec::new());
    for word in corpus.words.iter() {
        characters.clear();
        characters.extend(spaced(word).map(u128::from));
        for (start, &first) in characters.iter().enumerate() {
            let mut key = first;
            for &last in characters[start + 1..].iter().take(LONGEST - 1) {
                key = key << CHAR_BITS | last;
                let next = numbers.len() as u32;
                ngrams.push(*numbers.entry(key).or_insert(next));
            }
        }
        offsets.push(ngrams.len());
    }
    let mut frequencies = vec![Frequency::default(); numbers.len()];
    for (text, words) in corpus.texts() {
        for &word in words {
            for &ngram in &ngrams[offsets[word as usize]..offsets[word as usize + 1]] {
                frequencies[ngram as usize].count(text);
            }
        }
    }
    let counted = numbers.into_iter().map(|(key, ngram)| (frequencies[ngram as usize].texts, key));
    (counted.filter(|&(texts, _)| texts >= least))
        .map(|(texts, key)| (Reverse(texts), key))
        .collect()
}
