//! Telling a text on another subject by its share of unknown words.
//!
//! A word that `d` of `n` training rows have carries the information `ln((n + 1) / d)`. A row's
//! novelty is the information in its unknown words, over that in all its words and two more unknown
//! ones, so that a single odd word in a short text counts for little. It is compared with the novelty
//! of the training rows, each measured against the others.
//!
//! A new number or ending says nothing of the subject. So a word is known by its first letters, and
//! all numbers are one word.

use std::sync::OnceLock;

use foldhash::HashMap;
use mlc_data::InputTable;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::words::words;

const MOST_ROWS: usize = 10_000;
const MOST_WORDS: usize = 8192;
/// How much of a text is read; its subject is clear by then.
const WORDS_PER_TEXT: usize = 100;
const STEM_LETTERS: usize = 6;
/// The rows that an unknown word counts as being in.
const UNKNOWN_ROWS: f32 = 0.3;
/// Up to this novelty a row is familiar, even if training rows hardly ever have a new word.
const LEAST_NOVELTY: f32 = 0.2;
/// The percentiles of novelty that are kept, from the top.
const PERCENTILES: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Lexicon {
    rows: u32,
    /// The known words, joined by spaces. Those at position `b` are in about `2^b` rows.
    bands: Vec<String>,
    /// The novelty that 1%, 2% and so on of the training rows exceed.
    percentiles: Vec<f32>,
    /// The share of training rows that have no words.
    wordless: f32,
    #[serde(skip)]
    band_of: OnceLock<HashMap<Box<str>, u32>>,
}

impl Lexicon {
    /// `None` if no row has a word.
    pub(super) fn of(inputs: &InputTable<'_>, rows: &[usize]) -> Option<Self> {
        let step = rows.len().div_ceil(MOST_ROWS).max(1);
        let mut texts: Vec<_> =
            rows.par_iter().step_by(step).map(|&row| distinct_words(inputs, row)).collect();
        let sampled = texts.len();
        texts.retain(|words| !words.is_empty());
        if texts.is_empty() {
            return None;
        }
        let mut counts = HashMap::<&str, u32>::default();
        texts.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
        let mut known = Vec::from_iter(counts.iter().filter(|&(_, &count)| count > 1));
        known.sort_unstable_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
        let least = known.get(MOST_WORDS).map_or(2, |&(_, count)| count + 1);
        let band = |count: u32| (count >= least).then(|| count.ilog2());

        let rows = texts.len() as u32;
        let mut bands = vec![Vec::new(); rows.ilog2() as usize + 1];
        for (&word, &count) in known {
            band(count).into_iter().for_each(|band| bands[band as usize].push(word));
        }
        let among_others =
            |words: &Vec<String>| novelty(rows, words.iter().map(|word| band(counts[&**word] - 1)));
        let mut novelties: Vec<f32> = texts.par_iter().map(among_others).collect();
        novelties.sort_unstable_by(|a, b| b.total_cmp(a));
        Some(Self {
            rows,
            bands: bands.iter().map(|words| words.join(" ")).collect(),
            percentiles: (1..=PERCENTILES).map(|p| novelties[novelties.len() * p / 100]).collect(),
            wordless: 1.0 - texts.len() as f32 / sampled as f32,
            band_of: OnceLock::new(),
        })
    }

    /// The share of training rows that are as novel as this row, rounded up to a percentile.
    pub(super) fn p_value(&self, inputs: &InputTable<'_>, row: usize) -> f32 {
        let band_of = self.band_of.get_or_init(|| {
            let bands = self.bands.iter().zip(0..);
            bands
                .flat_map(|(words, band)| words.split(' ').map(move |w| (w.into(), band)))
                .collect()
        });
        let words = distinct_words(inputs, row);
        if words.is_empty() {
            return self.wordless;
        }
        let novelty = novelty(self.rows, words.iter().map(|word| band_of.get(&**word).copied()));
        let passed = self.percentiles.iter().position(|&p| novelty > p.max(LEAST_NOVELTY));
        passed.map_or(1.0, |place| (place + 1) as f32 / 100.0)
    }
}

fn distinct_words(inputs: &InputTable<'_>, row: usize) -> Vec<String> {
    let all = inputs.texts(row).flat_map(|text| words(text).take(WORDS_PER_TEXT));
    let mut distinct = Vec::from_iter(all.map(|(word, _)| stem(word)));
    distinct.sort_unstable();
    distinct.dedup();
    distinct
}

fn stem(mut word: String) -> String {
    if word.starts_with(char::is_numeric) {
        return "0".to_owned();
    }
    word.truncate(word.char_indices().nth(STEM_LETTERS).map_or(word.len(), |(end, _)| end));
    word
}

/// `bands` has each word's band, or `None` if it is unknown.
fn novelty(rows: u32, bands: impl Iterator<Item = Option<u32>>) -> f32 {
    let information = |count: f32| ((rows as f32 + 1.0) / count).ln().max(0.0);
    let (mut unknown, mut known) = (0.0, 0.0);
    for band in bands {
        match band {
            Some(band) => known += information((band as f32 + 0.5).exp2()),
            None => unknown += information(UNKNOWN_ROWS),
        }
    }
    unknown / (unknown + known + 2.0 * information(UNKNOWN_ROWS))
}
