//! Many strings in one allocation.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// A list of strings, stored end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub(crate) fn with_capacity(count: usize) -> Self {
        Self { text: String::new(), ends: Vec::with_capacity(count) }
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &str {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.text[start..self.ends[index]]
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.text[std::mem::replace(&mut start, end)..end])
    }

    /// Adds all of `other` at the end.
    pub(crate) fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&other.text);
    }

    /// Up to `count` of the strings that are not empty, spread over the list.
    pub(crate) fn sample(&self, count: usize) -> impl Iterator<Item = &str> {
        let step = self.len().div_ceil(count).max(1);
        let first_filled = move |start: usize| {
            (start..self.len().min(start + step))
                .map(|index| self.get(index))
                .find(|string| !string.is_empty())
        };
        (0..self.len()).step_by(step).filter_map(first_filled)
    }

    /// The strings that are not empty.
    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().filter(|string| !string.is_empty())
    }

    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        indices.iter().map(|&index| self.get(index)).collect()
    }

    /// The index of each string.
    pub(crate) fn index(&self) -> HashMap<&str, u32> {
        self.iter().zip(0..).collect()
    }
}

impl<S: AsRef<str>> Extend<S> for Strings {
    fn extend<I: IntoIterator<Item = S>>(&mut self, strings: I) {
        let strings = strings.into_iter();
        self.ends.reserve(strings.size_hint().0);
        strings.for_each(|string| self.push(string.as_ref()));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut list = Self::default();
        list.extend(strings);
        list
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    text: String,
    #[serde(with = "crate::packed")]
    ends: Vec<u32>,
}

impl From<Strings> for Stored {
    fn from(Strings { text, ends }: Strings) -> Self {
        Self { text, ends: ends.into_iter().map(|end| end as u32).collect() }
    }
}

impl TryFrom<Stored> for Strings {
    type Error = &'static str;

    fn try_from(Stored { text, ends }: Stored) -> Result<Self, Self::Error> {
        let ends: Vec<usize> = ends.into_iter().map(|end| end as usize).collect();
        if !(ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end))) {
            return Err("a list of names does not fit its text");
        }
        Ok(Self { text, ends })
    }
}
