#![doc = include_str!("../README.md")]

mod block;
mod curvature;
mod error;
mod kernels;
mod line_search;
mod report;
mod settings;
mod solver;

pub use error::Error;
pub use report::{Progress, Report, Stop};
pub use settings::Lbfgs;
pub use solver::Real;
