//! The solvers against independent answers.

mod kernel;
mod cross_product;
mod logistic;
mod proximal;
