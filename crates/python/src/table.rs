//! Data frames, as tables of typed cells.

use arrow_array::ffi_stream::RecordBatchStreamReader;
use mlc_formats::{Cell, Column, Values};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyCapsule, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::arrays::{Object, vector};
use crate::error::{Result, invalid};
use crate::workers;

/// A list that holds itself would otherwise overflow the stack.
const DEEPEST: usize = 32;

#[pyclass(frozen, module = "mlc_toolkit._native")]
pub(crate) struct Table(pub(crate) mlc_formats::Table);

#[pymethods]
impl Table {
    #[staticmethod]
    fn from_arrow(py: Python<'_>, stream: &Bound<'_, PyCapsule>, threads: usize) -> Result<Self> {
        let pointer = stream.pointer_checked(Some(c"arrow_array_stream"))?;
        #[expect(unsafe_code, reason = "Arrow's C interface hands over a pointer")]
        // SAFETY: by Arrow's PyCapsule protocol, a capsule of this name points to a live
        // `ArrowArrayStream`. The reader moves it out, and leaves a released one for the capsule.
        let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) }?;
        workers::run(py, threads, move || Ok(Self(mlc_formats::Table::from_arrow(reader)?)))
    }

    /// Each column is an array of `float32`, `float64` or `int64`, or a list of anything.
    #[staticmethod]
    fn from_columns(columns: Vec<(String, Object<'_>)>) -> Result<Self> {
        let columns =
            columns.into_iter().map(|(name, cells)| Ok(Column::new(name, values(&cells)?)));
        Ok(Self(mlc_formats::Table::new(columns.collect::<Result<_>>()?)?))
    }
}

fn values(column: &Object<'_>) -> Result<Values> {
    if let Ok(list) = column.cast::<PyList>() {
        return Ok(Values::Cells(list.iter().map(|value| cell(&value, 0)).collect::<Result<_>>()?));
    }
    (vector(column).map(Values::F64))
        .or_else(|_| vector(column).map(Values::F32))
        .or_else(|_| vector(column).map(Values::Int))
}

fn cell(value: &Object<'_>, depth: usize) -> Result<Cell<'static>> {
    let inner = |value: &Object<'_>| cell(value, depth + 1);
    Ok(if depth > DEEPEST {
        return Err(invalid("a cell is nested too deeply"));
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_string_lossy().into_owned().into()
    } else if value.is_none() {
        Cell::Null
    } else if let Ok(answer) = value.cast::<PyBool>() {
        Cell::Bool(answer.is_true())
    } else if let Ok(number) = value.cast::<PyFloat>() {
        Cell::float(number.value())
    } else if value.is_instance_of::<PyInt>()
        && let Ok(number) = value.extract()
    {
        Cell::Int(number)
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        Cell::List(value.try_iter()?.map(|item| inner(&item?)).collect::<Result<_>>()?)
    } else if let Ok(fields) = value.cast::<PyDict>() {
        let field = |(key, value): (Object<'_>, _)| Ok((key.to_string(), inner(&value)?));
        Cell::Object(fields.iter().map(field).collect::<Result<_>>()?)
    } else if let Ok(numbers) = vector::<f32>(value)
        && numbers.len() > 1
    {
        Cell::Vector(numbers.into())
    } else if let Ok(plain) = value.call_method0("tolist") {
        inner(&plain)?
    } else {
        value.str()?.to_string_lossy().into_owned().into()
    })
}
