//! Rows that differ in a few words or cells, such as a text and its forwarded copy.
//!
//! Such rows share their rarest tokens, so only rows that share one of those are compared.

use rayon::prelude::*;

use super::MOST_NEAR_COPIES;
use super::tokens::{Token, Tokens};

/// A row's rarest tokens, under which it is filed.
const KEYS: usize = 6;

/// Earlier rows under the same token that a row is compared with.
const WINDOW: usize = 3;

/// The share of the lighter row's surprisal that the other must have.
const LEAST_CONTAINMENT: f32 = 0.8;

/// The Jaccard index of the rare tokens, which tells a copy from another use of one template.
const LEAST_RARE_OVERLAP: f32 = 0.4;

/// The shared surprisal, in units of that of a token which only one row has.
const LEAST_EVIDENCE: f32 = 6.0;

/// Pairs of places in `tokens`.
pub(super) fn pairs(tokens: &Tokens) -> Vec<(usize, usize)> {
    let keys = |(place, row): (usize, &Vec<Token>)| {
        let mut keys = Vec::from_iter(row.iter().filter(|token| token.count > 1 && is_rare(token)));
        keys.sort_by_key(|token| token.count);
        Vec::from_iter(keys.into_iter().take(KEYS).map(|token| (token.hash, place as u32)))
    };
    let mut filed: Vec<_> = tokens.rows.par_iter().enumerate().flat_map_iter(keys).collect();
    filed.par_sort_unstable();

    let mut pairs = Vec::new();
    for same_key in filed.chunk_by(|a, b| a.0 == b.0) {
        for (at, &(_, row)) in same_key.iter().enumerate() {
            let earlier = &same_key[at.saturating_sub(WINDOW)..at];
            pairs.extend(earlier.iter().map(|&(_, other)| (other as usize, row as usize)));
        }
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    let totals: Vec<_> = tokens.rows.par_iter().map(|row| Weight::of(row.iter(), tokens)).collect();
    let are_near = |&(a, b): &(usize, usize)| {
        let shared = Weight::of(intersection(&tokens.rows[a], &tokens.rows[b]), tokens);
        let (a, b) = (totals[a], totals[b]);
        shared.all >= LEAST_CONTAINMENT * a.all.min(b.all)
            && shared.rare >= LEAST_RARE_OVERLAP * (a.rare + b.rare - shared.rare)
            && shared.all >= LEAST_EVIDENCE * (tokens.rows.len() as f32).ln()
    };
    pairs.into_par_iter().filter(are_near).collect()
}

fn is_rare(token: &Token) -> bool {
    token.count as usize <= MOST_NEAR_COPIES
}

/// The surprisal of some tokens, and of the rare ones among them.
#[derive(Clone, Copy, Default)]
struct Weight {
    all: f32,
    rare: f32,
}

impl Weight {
    fn of<'a>(some: impl Iterator<Item = &'a Token>, tokens: &Tokens) -> Self {
        some.fold(Self::default(), |Self { all, rare }, token| {
            let surprisal = tokens.surprisal(*token);
            Self { all: all + surprisal, rare: rare + if is_rare(token) { surprisal } else { 0.0 } }
        })
    }
}

fn intersection<'a>(a: &'a [Token], b: &'a [Token]) -> impl Iterator<Item = &'a Token> {
    let mut next = 0;
    a.iter().filter(move |token| {
        while b.get(next).is_some_and(|other| other.hash < token.hash) {
            next += 1;
        }
        b.get(next).is_some_and(|other| other.hash == token.hash)
    })
}
