#![doc = include_str!("../README.md")]

mod error;
mod groups;
mod hide;
mod positives;
mod random;
mod split;
mod splitter;
mod stratify;
mod time;

pub use error::Error;
pub use hide::{cells_to_hide, hide_labels};
pub use positives::Positives;
pub use split::Split;
pub use splitter::{Splitter, random_folds, random_split, stratified_folds, stratified_split};
