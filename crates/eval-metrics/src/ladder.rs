//! Places a score among the scores of the true cells, in constant time on average.
//!
//! Every ranking metric asks where the false cells fall among the true ones. True cells are few,
//! so sorting only those and looking the others up is far cheaper than sorting everything.

use crate::Score;

/// The key of a label that has no score, which is below that of any score.
pub(crate) const UNSCORED: u64 = 0;

/// An integer that sorts as the score does. Both zeros have the same key.
pub(crate) fn key(score: impl Score) -> u64 {
    let bits = (score.into() + 0.0).to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}

/// Sorted keys, the rungs, with a table from a key's leading bits to the first rung that has them.
#[derive(Default)]
pub(crate) struct Ladder {
    rungs: Vec<u64>,
    bucket_starts: Vec<usize>,
    lowest: u64,
    shift: u32,
}

/// Where a key falls on a [`Ladder`].
pub(crate) struct Place {
    /// The number of rungs under the key.
    pub(crate) below: usize,
    /// The number of rungs under the key or level with it.
    pub(crate) reached: usize,
}

impl Ladder {
    /// Most buckets are then empty, which makes the search in them predictable.
    const BUCKETS_PER_RUNG: usize = 4;
    /// A larger table would fall out of the cache.
    const MOST_BUCKETS: usize = 1 << 18;

    pub(crate) fn new(keys: impl IntoIterator<Item = u64>) -> Self {
        let mut ladder = Self::default();
        ladder.rebuild(keys);
        ladder
    }

    /// Replaces the rungs, reusing the memory.
    pub(crate) fn rebuild(&mut self, keys: impl IntoIterator<Item = u64>) {
        self.rungs.clear();
        self.rungs.extend(keys);
        self.rungs.sort_unstable();

        self.lowest = self.rungs.first().copied().unwrap_or(u64::MAX);
        let span = self.rungs.last().map_or(0, |highest| highest - self.lowest);
        let buckets = (Self::BUCKETS_PER_RUNG * self.rungs.len()).clamp(2, Self::MOST_BUCKETS);
        self.shift = (u64::BITS - span.leading_zeros()).saturating_sub(buckets.ilog2());

        // One more bucket, always empty, takes every key above the highest rung's.
        self.bucket_starts.clear();
        self.bucket_starts.resize((span >> self.shift) as usize + 3, 0);
        for rung in &self.rungs {
            self.bucket_starts[((rung - self.lowest) >> self.shift) as usize + 1] += 1;
        }
        let mut total = 0;
        for start in &mut self.bucket_starts {
            total += *start;
            *start = total;
        }
    }

    pub(crate) fn rungs(&self) -> &[u64] {
        &self.rungs
    }

    #[inline]
    pub(crate) fn place(&self, key: u64) -> Place {
        let Some(height) = key.checked_sub(self.lowest) else {
            return Place { below: 0, reached: 0 };
        };
        let bucket = (height >> self.shift).min(self.bucket_starts.len() as u64 - 2) as usize;
        let start = self.bucket_starts[bucket];
        let nearby = &self.rungs[start..self.bucket_starts[bucket + 1]];
        let reached = nearby.partition_point(|&rung| rung <= key);
        let below = match nearby[..reached].last() {
            Some(&rung) if rung == key => nearby.partition_point(|&rung| rung < key),
            _ => reached,
        };
        Place { below: start + below, reached: start + reached }
    }
}
