#![doc = include_str!("../README.md")]

mod chunks;
mod dense;
mod dots;
mod error;
pub mod linalg;
pub mod neighbours;
mod rows;
pub mod simd;
mod sparse;

pub use chunks::chunk_len;
pub use dense::Dense;
pub use dots::Dots;
pub use error::Error;
pub use faer::{MatMut, MatRef};
pub use rows::Rows;
pub use sparse::Sparse;
