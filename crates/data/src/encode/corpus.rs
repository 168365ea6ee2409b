//! Training texts as lists of word numbers, from which vocabularies are counted.

use std::ops::Range;

use rayon::prelude::*;

use super::lexicon::Lexicon;
use crate::spelling::push_normalised;

/// Counts the texts in which a term occurs.
#[derive(Clone, Copy, Default)]
pub(super) struct Frequency {
    pub(super) texts: u32,
    /// The last text counted, numbered from 1.
    last: u32,
}

impl Frequency {
    #[inline]
    pub(super) fn count(&mut self, text: u32) {
        self.texts += u32::from(self.last != text);
        self.last = text;
    }
}

#[derive(Default)]
pub(super) struct Corpus {
    pub(super) words: Lexicon,
    tokens: Vec<u32>,
    ends: Vec<usize>,
}

impl Corpus {
    /// `split` passes on each word of a normalised text. Empty texts are left out.
    pub(super) fn new(texts: &[&str], split: impl Fn(&str, &mut dyn FnMut(&str)) + Sync) -> Self {
        let read = |rows: Range<usize>| {
            let (mut part, mut normalised) = (Self::default(), String::new());
            for text in texts[rows].iter().filter(|text| !text.is_empty()) {
                normalised.clear();
                push_normalised(text, &mut normalised);
                split(&normalised, &mut |word| part.tokens.push(part.words.intern(word)));
                part.ends.push(part.tokens.len());
            }
            part
        };
        let jobs = jobs(texts.iter().map(|text| text.len()), 1 << 20);
        let parts: Vec<Self> = jobs.into_par_iter().map(read).collect();
        parts.into_iter().reduce(Self::followed_by).unwrap_or_default()
    }

    fn followed_by(mut self, next: Self) -> Self {
        let numbers: Vec<u32> = next.words.iter().map(|word| self.words.intern(word)).collect();
        self.ends.extend(next.ends.iter().map(|end| self.tokens.len() + end));
        self.tokens.extend(next.tokens.iter().map(|&word| numbers[word as usize]));
        self
    }

    /// Each text's number, from 1, and its words.
    pub(super) fn texts(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let mut start = 0;
        let words = move |&end: &usize| &self.tokens[std::mem::replace(&mut start, end)..end];
        (1..).zip(self.ends.iter().map(words))
    }

    /// The inverse document frequency `1 + ln((1 + n) / (1 + texts))`.
    pub(super) fn weight(&self, texts: u32) -> f32 {
        1.0 + ((1.0 + self.ends.len() as f64) / (1.0 + f64::from(texts))).ln() as f32
    }
}

/// Cuts rows of the given sizes into runs of about `bytes`, each to be one parallel job.
pub(super) fn jobs(sizes: impl ExactSizeIterator<Item = usize>, bytes: usize) -> Vec<Range<usize>> {
    let (rows, mut jobs, mut start, mut filled) = (sizes.len(), Vec::new(), 0, 0);
    for (row, size) in sizes.enumerate() {
        if filled >= bytes {
            jobs.push(start..row);
            (start, filled) = (row, 0);
        }
        filled += size;
    }
    jobs.push(start..rows);
    jobs
}
