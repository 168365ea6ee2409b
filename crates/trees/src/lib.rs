#![doc = include_str!("../README.md")]

mod bins;
mod boost;
mod error;
mod fit;
mod forest;
mod grow;
mod histogram;
mod params;
mod sample;
mod search;
mod stopping;
mod stored;
mod tree;

pub use error::Error;
pub use fit::{Fit, Training};
pub use forest::Forest;
pub use params::BoostParams;
pub use stored::Arrays;
