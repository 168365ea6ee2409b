//! `mlc_toolkit._native`: Python's objects in, the libraries' results out.
//!
//! `python/mlc_toolkit/_native.pyi` describes this module to Python.
#![cfg(feature = "extension")]

mod analysis;
mod arrays;
mod compare;
mod data;
mod error;
mod fitted;
mod labels;
mod model;
mod options;
mod table;
mod workers;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `mlc` command, and gives its exit code.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mlc_cli::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::analysis::{evaluate, folds, label_similarity, methods, suggest, tag};
    #[pymodule_export]
    use super::compare::{report, run_job, schedule};
    #[pymodule_export]
    use super::{data::Data, fitted::Model, labels::Labels, main, table::Table};
}
