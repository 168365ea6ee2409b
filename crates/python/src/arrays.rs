//! NumPy arrays, in through the buffer protocol and out through `frombuffer`.

use mlc::matrix::{Dense, Sparse};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyByteArray;

use crate::error::{Result, invalid};

pub(crate) type Object<'py> = Bound<'py, PyAny>;

pub(crate) fn vector<T: Element>(array: &Object<'_>) -> Result<Vec<T>> {
    Ok(PyBuffer::get(array)?.to_vec(array.py())?)
}

/// One copy of an array of any strides.
pub(crate) fn matrix<T: Element>(array: &Object<'_>) -> Result<Dense<T>> {
    let buffer = PyBuffer::get(array)?;
    let &[rows, cols] = buffer.shape() else { return Err(invalid("expected a 2D array")) };
    Ok(Dense::from_vec(rows, cols, buffer.to_vec(array.py())?)?)
}

/// `dtype` must name `T`.
pub(crate) fn to_numpy<'py, T: bytemuck::NoUninit>(
    py: Python<'py>,
    matrix: &Dense<T>,
    dtype: &str,
) -> Result<Object<'py>> {
    static FROM_BUFFER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let bytes = PyByteArray::new(py, bytemuck::cast_slice(matrix.as_slice()));
    let flat = FROM_BUFFER.import(py, "numpy", "frombuffer")?.call1((bytes, dtype))?;
    Ok(flat.call_method1("reshape", (matrix.rows(), matrix.cols()))?)
}

/// A matrix from SciPy's `indptr`, `indices` and `data`, as `uint64`, `uint32` and `T`.
pub(crate) fn sparse<T: Element + Default + PartialEq>(
    cols: usize,
    parts: &[Object<'_>; 3],
) -> Result<Sparse<T>> {
    let offsets = vector::<u64>(&parts[0])?.into_iter().map(|offset| offset as usize).collect();
    Ok(Sparse::from_parts(cols, offsets, vector(&parts[1])?, vector(&parts[2])?)?)
}
