//! Numbered strings that can be looked up by their spelling.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;

/// A value that follows from its owner's other fields, and is built when it is first needed.
#[derive(Debug)]
pub(super) struct Derived<T>(OnceLock<T>);

impl<T> Derived<T> {
    #[inline]
    pub(super) fn get(&self, build: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(build)
    }
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Derived<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> PartialEq for Derived<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Strings stored end to end, numbered from 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lexicon {
    text: String,
    #[serde(with = "crate::packed")]
    ends: Vec<u32>,
    #[serde(skip)]
    index: Derived<Index>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    numbers: HashTable<u32>,
    hasher: RandomState,
}

#[inline]
fn span(ends: &[u32], number: u32) -> std::ops::Range<usize> {
    let start = number.checked_sub(1).map_or(0, |before| ends[before as usize]);
    start as usize..ends[number as usize] as usize
}

impl Index {
    fn insert(&mut self, text: &str, ends: &[u32], number: u32) {
        let hash = |&number: &u32| self.hasher.hash_one(&text.as_bytes()[span(ends, number)]);
        self.numbers.insert_unique(hash(&number), number, hash);
    }
}

impl Lexicon {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn get(&self, number: u32) -> &str {
        &self.text[span(&self.ends, number)]
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    #[inline]
    pub(super) fn find(&self, string: &str) -> Option<u32> {
        let Index { numbers, hasher } = self.index.get(|| {
            let numbers = HashTable::with_capacity(self.len());
            let mut index = Index { numbers, hasher: RandomState::default() };
            (0..self.len() as u32).for_each(|number| index.insert(&self.text, &self.ends, number));
            index
        });
        let (text, string) = (self.text.as_bytes(), string.as_bytes());
        let same = |&number: &u32| text[span(&self.ends, number)] == *string;
        numbers.find(hasher.hash_one(string), same).copied()
    }

    /// The number of `string`, which is added if it is new.
    #[inline]
    pub(super) fn intern(&mut self, string: &str) -> u32 {
        self.find(string).unwrap_or_else(|| self.push(string))
    }

    fn push(&mut self, string: &str) -> u32 {
        let number = self.len() as u32;
        self.text.push_str(string);
        self.ends.push(self.text.len() as u32);
        if let Some(index) = self.index.0.get_mut() {
            index.insert(&self.text, &self.ends, number);
        }
        number
    }

    pub(super) fn visit(&mut self, name: &str, visit: &mut Visit<'_>) {
        visit(format!("{name}.text"), &mut self.text);
        visit(format!("{name}.ends"), &mut self.ends);
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.ends.is_sorted()
            && self.ends.last().map_or(0, |&end| end as usize) == self.text.len()
            && self.ends.iter().all(|&end| self.text.is_char_boundary(end as usize))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Lexicon {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut lexicon = Self::default();
        for string in strings {
            lexicon.push(string.as_ref());
        }
        lexicon
    }
}
