//! Kernel ridge regression, on all rows or on a few centres, with exact held-out predictions.

mod dual;
mod leave_out;
mod model;
mod points;
mod primal;
mod ridge;
mod similarity;

pub use self::model::KernelModel;
pub use self::points::Points;
pub use self::ridge::{KernelRidge, KernelRidgeOptions, KernelRidgeParams};
pub use self::similarity::Kernel;
