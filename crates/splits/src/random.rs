//! Seeded shuffles.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// Each use of randomness has its own stream, so one seed can serve a split and its hiding.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Split,
    Hide,
}

pub(crate) fn shuffle<T>(items: &mut [T], seed: u64, stream: Stream) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream as u64);
    items.shuffle(&mut rng);
}
