//! The solvers against independent answers.

mod kernel;
mod logistic;
mod proximal;
