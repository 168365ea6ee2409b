#![doc = include_str!("../README.md")]

mod cross_product;
mod error;
mod kernel;
mod lanes;
mod logistic;
mod model;
mod proximal;
mod svm;

pub use cross_product::CrossProduct;
pub use error::{Cancel, Error};
pub use kernel::{Kernel, KernelModel, KernelRidge, KernelRidgeOptions, KernelRidgeParams, Points};
pub use logistic::{LabelReport, LogisticFit, LogisticOptions, LogisticParams, Stop};
pub use model::LinearModel;
pub use proximal::{Variable, accelerated_proximal_gradient, largest_eigenvalue};
pub use svm::{SvmModel, SvmOptions, SvmParams};
