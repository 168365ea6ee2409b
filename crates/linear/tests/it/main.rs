//! The solvers against independent answers.

mod logistic;
mod proximal;
