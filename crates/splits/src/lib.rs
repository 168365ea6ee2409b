#![doc = include_str!("../README.md")]

mod error;
mod groups;
mod hide;
mod positives;
mod split;
mod splitter;
mod stratify;
mod time;

pub use error::Error;
pub use hide::{cells_to_hide, hide_labels};
pub use positives::Positives;
pub use split::Split;
pub use splitter::{Splitter, random_folds, random_split, stratified_folds, stratified_split};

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
