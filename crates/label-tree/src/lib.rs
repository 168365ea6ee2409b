#![doc = include_str!("../README.md")]

mod cluster;
mod error;
mod fit;
mod model;
mod node;
mod params;
mod problem;
mod shape;
mod solver;
mod stored;

pub use error::Error;
pub use fit::Training;
pub use model::{Candidate, LabelTrees, Searcher};
pub use params::TreeParams;
