//! From the terms of a text to a sparse row.
//!
//! A term that occurs `t` times in a text, and in `d` of the `n` training texts, weighs
//! `(1 + ln t) (1 + ln((1 + n) / (1 + d)))`. Each row is then brought to unit length.

use std::sync::LazyLock;

use mlc_matrix::{Sparse, simd};

/// `1 + ln t` for the counts that nearly all terms have.
static DAMPED: LazyLock<[f32; 64]> = LazyLock::new(|| std::array::from_fn(|t| damped(t as u32)));

fn damped(count: u32) -> f32 {
    1.0 + (count as f32).ln()
}

pub(super) fn are_weights(weights: &[f32]) -> bool {
    weights.iter().all(|weight| (1e-3..1e3).contains(weight))
}

/// Counts terms, and gives them back in order without sorting.
#[derive(Default)]
pub(super) struct TermCounts {
    counts: Vec<u32>,
    /// A bit for each count that is not zero.
    terms: Vec<u64>,
    /// A bit for each element of `terms` that is not zero.
    groups: Vec<u64>,
    found: Vec<u32>,
    values: Vec<f32>,
}

impl TermCounts {
    /// Makes room for terms below `width`.
    pub(super) fn reserve(&mut self, width: usize) {
        if width > self.counts.len() {
            self.counts = vec![0; width];
            self.terms = vec![0; width.div_ceil(64)];
            self.groups = vec![0; width.div_ceil(64 * 64)];
        }
    }

    #[inline]
    pub(super) fn add(&mut self, term: u32) {
        let term = term as usize;
        self.counts[term] += 1;
        self.terms[term / 64] |= 1 << (term % 64);
        self.groups[term / (64 * 64)] |= 1 << (term / 64 % 64);
    }

    /// Appends the TF-IDF row of the terms added so far, and forgets them.
    pub(super) fn drain_into(&mut self, weights: &[f32], rows: &mut Sparse) {
        let (table, Self { counts, terms, groups, found, values }) = (&*DAMPED, self);
        found.clear();
        for (at, group) in groups.iter_mut().enumerate() {
            for element in take_bits(group, at) {
                found.extend(take_bits(&mut terms[element], element).map(|term| term as u32));
            }
        }
        values.clear();
        values.extend(found.iter().map(|&term| {
            let count = std::mem::take(&mut counts[term as usize]);
            table.get(count as usize).copied().unwrap_or_else(|| damped(count))
                * weights[term as usize]
        }));
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        simd::map(values, move |value| value / length);
        rows.push_slices(found, values);
    }
}

/// Clears element `at` of a bit set, and gives the positions of the bits that were set in it.
#[inline]
fn take_bits(element: &mut u64, at: usize) -> impl Iterator<Item = usize> + use<> {
    let mut bits = std::mem::take(element);
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| 64 * at + bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(bit)
    })
}
