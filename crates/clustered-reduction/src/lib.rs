#![doc = include_str!("../README.md")]

mod error;
mod features;
mod fit;
mod margin;
mod model;
mod moments;
mod params;
mod partition;
mod penalty;
mod ridge;
mod row_space;
mod solution;
mod subspace;
mod targets;
mod tuning;

pub use error::Error;
pub use features::Features;
pub use model::{Group, Reduction};
pub use nalgebra::{DMatrix, DVector};
pub use params::{Loss, ReductionParams, Solver};
pub use solution::Stop;
