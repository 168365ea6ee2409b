//! The class of a trained model, which reading data needs too. Its methods are in `model`.

use pyo3::prelude::*;

#[pyclass(frozen, module = "mlc_toolkit._native")]
pub(crate) struct Model(pub(crate) mlc::Model);
