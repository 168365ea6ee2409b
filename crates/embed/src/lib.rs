#![doc = include_str!("../README.md")]

mod bert;
mod cache;
mod config;
#[cfg(feature = "download")]
mod download;
mod embedder;
mod error;
mod hub;
mod identity;
mod language;
mod progress;
mod source;
mod vectors;
mod weights;
mod windows;

pub use bert::Precision;
pub use cache::Cache;
pub use embedder::{Embedder, Options};
pub use error::Error;
pub use identity::Identity;
pub use language::{ENGLISH, MULTILINGUAL, encoder_for};
pub use progress::{Progress, Watcher};
pub use source::Source;
pub use vectors::Vectors;
