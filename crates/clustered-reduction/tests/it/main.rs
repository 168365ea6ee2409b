//! The solvers against independent answers, and on awkward input.

mod hinge;
mod input;
mod least_squares;
mod support;
mod tuning;
