#![doc = include_str!("../README.md")]

mod error;
mod hide;
mod positives;
mod split;
mod stratify;

pub use error::Error;
pub use hide::hide_labels;
pub use split::{Split, random_folds, random_split, stratified_folds, stratified_split};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// Each use of randomness has its own stream, so one seed can serve a split and its hiding.
#[derive(Clone, Copy)]
enum Stream {
    Split,
    Hide,
}

fn shuffle<T>(items: &mut [T], seed: u64, stream: Stream) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream as u64);
    items.shuffle(&mut rng);
}
