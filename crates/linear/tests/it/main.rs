//! The solvers against independent answers.

mod cross_product;
mod kernel;
mod logistic;
mod proximal;
mod svm;
