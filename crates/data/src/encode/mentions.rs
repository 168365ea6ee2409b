//! How much of each label's name a text holds.
//!
//! A name is split at punctuation and at camelCase, and its words are compared with the text's by
//! their stems. A cell is the share of the name's stems that the text has, or 1 if the text has
//! the name as one word (`javascript` for `JavaScript`, `wifi` for `wi-fi`).

use mlc_matrix::Sparse;
use serde::{Deserialize, Serialize};

use super::lexicon::{Derived, Lexicon};
use super::tokens::Tokeniser;
use crate::spelling::push_normalised;

const STEM_LETTERS: usize = 5;
/// A stem that more names share is too common to count as a partial mention by itself. This keeps
/// rows sparse among very many labels.
const MOST_NAMES: usize = 64;

/// The names that are looked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LabelNames {
    pub(super) names: Lexicon,
    #[serde(skip)]
    index: Derived<NameIndex>,
}

impl LabelNames {
    pub(super) fn new(names: &[String]) -> Self {
        Self { names: names.iter().collect(), index: Derived::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn index(&self) -> &NameIndex {
        self.index.get(|| NameIndex::new(&self.names))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct NameIndex {
    stems: Lexicon,
    /// For each stem, the labels that are looked at when a text has it.
    candidates: Vec<Vec<u32>>,
    /// For each label, its stems, and whether it counts only when a text has them all.
    labels: Vec<(Vec<u32>, bool)>,
    /// Names of several words, each written as one.
    joined: Lexicon,
    joined_labels: Vec<Vec<u32>>,
}

/// What has been found in one row so far.
#[derive(Default)]
pub(super) struct Found {
    stems: Vec<u32>,
    joined: Vec<u32>,
    /// Each label to look at, and whether its name is yet to be compared.
    labels: Vec<(u32, bool)>,
}

impl NameIndex {
    fn new(names: &Lexicon) -> Self {
        let mut index = Self::default();
        for (label, name) in (0..).zip(names.iter()) {
            let words = words_of(name);
            let mut stems: Vec<u32> =
                words.iter().map(|word| index.stems.intern(stem(word))).collect();
            stems.sort_unstable();
            stems.dedup();
            index.labels.push((stems, false));
            if words.len() > 1 {
                let joined = index.joined.intern(&words.concat()) as usize;
                index.joined_labels.resize(index.joined.len(), Vec::new());
                index.joined_labels[joined].push(label);
            }
        }
        let mut sharers = vec![0; index.stems.len()];
        for &stem in index.labels.iter().flat_map(|(stems, _)| stems) {
            sharers[stem as usize] += 1;
        }
        index.candidates = vec![Vec::new(); index.stems.len()];
        for (label, (stems, whole_only)) in (0..).zip(&mut index.labels) {
            let rarest = stems.iter().copied().min_by_key(|&stem| sharers[stem as usize]);
            *whole_only = stems.iter().all(|&stem| sharers[stem as usize] > MOST_NAMES);
            for &stem in stems.iter() {
                if sharers[stem as usize] <= MOST_NAMES || Some(stem) == rarest {
                    index.candidates[stem as usize].push(label);
                }
            }
        }
        index
    }

    #[inline]
    pub(super) fn look_up(&self, token: &str, found: &mut Found) {
        found.stems.extend(self.stems.find(stem(token)));
        if !self.joined_labels.is_empty() {
            found.joined.extend(self.joined.find(token));
        }
    }

    /// Appends the row for the tokens looked up so far, forgets them, and says whether they
    /// mention any label.
    pub(super) fn drain_into(&self, found: &mut Found, rows: &mut Sparse) -> bool {
        let Found { stems, joined, labels } = found;
        stems.sort_unstable();
        stems.dedup();
        let whole = joined.drain(..).flat_map(|name| &self.joined_labels[name as usize]);
        labels.extend(whole.map(|&label| (label, false)));
        let candidates = stems.iter().flat_map(|&stem| &self.candidates[stem as usize]);
        labels.extend(candidates.map(|&label| (label, true)));
        labels.sort_unstable();
        labels.dedup_by_key(|&mut (label, _)| label);
        rows.push_row(labels.drain(..).filter_map(|(label, compare)| {
            let (name, whole_only) = &self.labels[label as usize];
            let has = |stem: &&u32| !compare || stems.binary_search(stem).is_ok();
            let matched = name.iter().filter(has).count();
            let counts = matched == name.len() || !whole_only;
            counts.then(|| (label, matched as f32 / name.len() as f32))
        }));
        stems.clear();
        !rows.row(rows.rows() - 1).0.is_empty()
    }
}

/// The normalised words of a name, or none if it has no letter.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &character) in characters.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| characters[before]);
        // A capital starts a word after a small letter, or before two: `XMLParser`, but not `APIs`.
        let starts_word = before.is_some_and(char::is_lowercase)
            || before.is_some_and(char::is_uppercase)
                && matches!(characters[at + 1..], [a, b, ..] if a.is_lowercase() && b.is_lowercase());
        if character.is_uppercase() && starts_word {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let (mut normalised, mut words) = (String::new(), Vec::new());
    if name.contains(char::is_alphabetic) {
        push_normalised(&spaced, &mut normalised);
    }
    Tokeniser::KeepSymbols.for_each(&normalised, |token| {
        words.extend(token.contains(char::is_alphanumeric).then(|| token.to_owned()));
    });
    words
}

/// The first five letters, without a plural `s`. A word with a digit is a code, and stays whole.
#[inline]
fn stem(word: &str) -> &str {
    if word.bytes().any(|byte| byte.is_ascii_digit()) {
        return word;
    }
    let singular = word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s'));
    let word = singular.unwrap_or(word);
    word.char_indices().nth(STEM_LETTERS).map_or(word, |(end, _)| &word[..end])
}
