//! A row as a set of hashed tokens: its words, pairs of words, categories and numbers.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::typed_table::TypedTable;

/// Words read from the start of a text.
const MOST_WORDS: usize = 500;

/// A wide table's numeric columns are sampled down to about this many tokens in a row.
const NUMBERS_PER_ROW: f64 = 32.0;

/// The tokens of some rows.
pub(super) struct Tokens {
    /// Each row's tokens, rising by hash.
    pub(super) rows: Vec<Vec<Token>>,
    /// `ln(rows / count)`, by count.
    surprisals: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Token {
    pub(super) hash: u32,
    /// The number of rows that have it.
    pub(super) count: u32,
}

impl Tokens {
    pub(super) fn of(table: &TypedTable, rows: &[usize]) -> Self {
        let per_row = table.numbers.count_stored(|value| value != 0.0) as f64 / table.rows() as f64;
        let sampled_below = (NUMBERS_PER_ROW / per_row * u64::MAX as f64) as u64;
        let mut rows: Vec<_> =
            rows.par_iter().map(|&row| tokens_of_row(table, row, sampled_below)).collect();

        let mut counts = HashMap::<u32, u32>::default();
        rows.iter().flatten().for_each(|token| *counts.entry(token.hash).or_default() += 1);
        rows.par_iter_mut().flatten_iter().for_each(|token| token.count = counts[&token.hash]);
        let surprisal = |count| (rows.len() as f32 / count as f32).ln();
        Self { surprisals: (0..=rows.len()).map(surprisal).collect(), rows }
    }

    /// Minus the log of the share of rows that have `token`.
    pub(super) fn surprisal(&self, token: Token) -> f32 {
        self.surprisals[token.count as usize]
    }

    /// Minus the log of the chance that a row has all these tokens, if they are independent.
    pub(super) fn surprisal_of_row(&self, place: usize) -> f64 {
        self.rows[place].iter().map(|&token| f64::from(self.surprisal(token))).sum()
    }
}

fn tokens_of_row(table: &TypedTable, row: usize, sampled_below: u64) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut push = |hash: u64| tokens.push(Token { hash: (hash >> 32) as u32, count: 0 });
    for text in &table.texts {
        let mut last = None;
        for word in words(text.values.get(row)).take(MOST_WORDS) {
            push(mix(0, word));
            last.replace(word).into_iter().for_each(|last| push(mix(mix(0, last), word)));
        }
    }
    for (col, category) in (0..).zip(&table.categories) {
        push(mix(mix(1, col), category.values.codes[row].into()));
    }
    table.numbers.for_each_in_row(row, |col, value| {
        let col = mix(2, col as u64);
        if value != 0.0 && col <= sampled_below {
            push(mix(col, bits(value)));
        }
    });
    for (col, vector) in (0..).zip(&table.vectors) {
        for (place, &value) in (0..8).zip(vector.values.row(row)) {
            push(mix(mix(mix(3, col), place), bits(value.into())));
        }
    }
    tokens.sort_unstable();
    tokens.dedup();
    tokens
}

/// A hash of a row's texts and categories. Letter case, spacing and punctuation do not count.
pub(super) fn digest_words(table: &TypedTable, row: usize) -> u64 {
    let texts = table.texts.iter().map(|text| words(text.values.get(row)).fold(0, mix));
    let codes = table.categories.iter().map(|category| category.values.codes[row].into());
    texts.chain(codes).fold(0, mix)
}

/// A hash of a row's numbers and vectors.
pub(super) fn digest_numbers(table: &TypedTable, row: usize) -> u64 {
    let vectors = table.vectors.iter().flat_map(|vector| vector.values.row(row));
    let mut digest = vectors.map(|&value| bits(value.into())).fold(0, mix);
    table.numbers.for_each_in_row(row, |col, value| {
        if value != 0.0 {
            digest = digest.wrapping_add(mix(mix(0, col as u64), bits(value)));
        }
    });
    digest
}

/// The hash of each word, in lower case.
pub(crate) fn words(text: &str) -> impl Iterator<Item = u64> {
    // Thai, Lao, Chinese and Japanese put no spaces between words, so each character is one.
    let stands_alone = |c| matches!(c, '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{9FFF}');
    let add = |hash: u64, c: char| (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01b3);
    let runs = text.split(|c: char| !c.is_alphanumeric());
    runs.flat_map(move |run| run.split_inclusive(stands_alone)).map(move |word| {
        match word.is_ascii() {
            true => word.bytes().map(|byte| byte.to_ascii_lowercase().into()).fold(1, add),
            false => word.chars().flat_map(char::to_lowercase).fold(1, add),
        }
    })
}

/// The same for all gaps, and for both zeros.
pub(super) fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}

/// The SplitMix64 finaliser. Folds must not change with the platform or a library's version.
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let mut x = (hash.rotate_left(23) ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}
