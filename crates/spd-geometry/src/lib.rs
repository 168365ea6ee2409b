#![doc = include_str!("../README.md")]

mod error;
mod factor;
mod manifold;
mod samples;
mod similarity;

pub use error::Error;
pub use manifold::{correlation_matrix_distance, covariance, distance, exp, log, mean};
pub use nalgebra::DMatrix;
pub use samples::Samples;
pub use similarity::{Metric, group_similarity};
