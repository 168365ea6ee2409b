//! Resumable comparisons of multi-label methods, with significance tests, tables and plots.

mod document;
mod escape;
pub mod plot;
pub mod stats;

pub use document::{Cell, Document, Table};
