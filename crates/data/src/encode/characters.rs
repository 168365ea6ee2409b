//! Character 2- to 5-grams, which match a word through its inflections and misspellings.
//!
//! A word is here whatever stands between spaces, punctuation included, and has a space at each
//! end: `go!` gives ` g`, `go`, `o!`, `! `, ` go` and so on up to ` go! `.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;
use super::corpus::{Corpus, Frequency};
use super::lexicon::Derived;
use super::tf_idf::{TermCounts, are_weights};

const LONGEST: usize = 5;
/// The most n-grams kept for one column; the commonest win.
const MOST_NGRAMS: usize = 60_000;
/// How much of a text is read. A long one has words enough, and would hold most n-grams there are.
const TEXT_BYTES: usize = 4096;
/// How much text the n-grams are chosen from.
const CORPUS_BYTES: usize = 4 << 20;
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

/// Space that [`Ngrams::count`] uses again for each text.
#[derive(Default)]
pub(super) struct Walk {
    characters: Vec<u32>,
    /// Each match so far, and the position of the character that may extend it.
    matches: Vec<(u32, u32)>,
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_BYTES)]
}

#[inline]
fn is_space(character: char) -> bool {
    character <= ' ' || character.is_whitespace()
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
            start_of(text).split(is_space).filter(|word| !word.is_empty()).for_each(emit);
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
    pub(super) fn count(&self, text: &str, walk: &mut Walk, counts: &mut TermCounts) -> bool {
        let numbers = self.numbers.get(|| {
            let edges = self.edges.as_chunks().0.iter();
            edges.map(|&[prefix, last]| edge(prefix, last)).zip(0..).collect()
        });
        let Walk { characters, matches } = walk;
        let spaced = start_of(text).chars().map(|c| if is_space(c) { ' ' } else { c });
        characters.clear();
        characters.push(' '.into());
        characters.extend(spaced.chain([' ']).map(u32::from));
        matches.clear();
        matches.extend(characters.iter().map(|first| SINGLE | first).zip(1..));
        counts.reserve(self.len());
        // One length at a time, so that no look-up waits for the one before. The trie holds nothing
        // that crosses a space, so words need no bounds.
        for _ in 2..=LONGEST {
            matches.retain_mut(|(ngram, next)| {
                let last = characters.get(*next as usize);
                let Some(&longer) = last.and_then(|&last| numbers.get(&edge(*ngram, last))) else {
                    return false;
                };
                counts.add(longer);
                (*ngram, *next) = (longer, *next + 1);
                true
            });
        }
        !matches.is_empty()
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
    let (mut ngrams, mut offsets, mut spaced) = (Vec::new(), vec![0], Vec::new());
    for word in corpus.words.iter() {
        spaced.clear();
        spaced.extend([' '].into_iter().chain(word.chars()).chain([' ']).map(u128::from));
        for (start, &first) in spaced.iter().enumerate() {
            let mut key = first;
            for &last in spaced[start + 1..].iter().take(LONGEST - 1) {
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
