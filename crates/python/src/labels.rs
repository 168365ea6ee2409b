//! Named labels, from and to each form that `y` may take.

use std::collections::HashMap;

use mlc::data::Dataset;
use pyo3::prelude::*;

use crate::arrays::{Object, matrix, sparse, to_numpy};
use crate::error::{Result, invalid};

#[pyclass(frozen, module = "mlc_toolkit._native")]
pub(crate) struct Labels {
    #[pyo3(get)]
    pub(crate) names: Vec<String>,
    pub(crate) cells: mlc::data::Labels,
}

fn answer(value: f32) -> Result<Option<bool>> {
    match value {
        0.0 => Ok(Some(false)),
        1.0 => Ok(Some(true)),
        _ if value.is_nan() => Ok(None),
        _ => Err(invalid(format!(
            "y holds {value}, but an indicator matrix holds only 0, 1 and NaN for unknown"
        ))),
    }
}

impl Labels {
    pub(crate) fn of(data: &Dataset) -> Self {
        Self { names: data.label_names().to_vec(), cells: data.labels().clone() }
    }

    fn tag_list<'py>(&self, names: &Object<'py>, row: usize) -> PyResult<Option<Vec<Object<'py>>>> {
        let tags = self.cells.positives(row).iter().map(|&label| names.get_item(label));
        self.cells.is_labelled(row).then(|| tags.collect()).transpose()
    }
}

#[pymethods]
impl Labels {
    #[staticmethod]
    fn from_dense(names: Vec<String>, values: &Object<'_>) -> Result<Self> {
        let (values, mut answers) = (matrix::<f32>(values)?, Vec::new());
        let mut cells = mlc::data::Labels::new(values.cols());
        for row in values.iter_rows() {
            answers.clear();
            row.iter().try_for_each(|&value| answer(value).map(|cell| answers.push(cell)))?;
            cells.push_cells(&answers);
        }
        Ok(Self { names, cells })
    }

    #[staticmethod]
    fn from_sparse(names: Vec<String>, parts: [Object<'_>; 3]) -> Result<Self> {
        let values = sparse(names.len(), &parts)?;
        let mut cells = mlc::data::Labels::new(names.len());
        for row in 0..values.rows() {
            let listed = values.entries(row).map(|(label, value)| Ok((label, answer(value)?)));
            cells.push_row(listed.collect::<Result<Vec<_>>>()?, false);
        }
        Ok(Self { names, cells })
    }

    #[staticmethod]
    fn from_tags(rows: Vec<Option<Vec<String>>>) -> Result<Self> {
        Ok(Self::of(&Dataset::builder().tags(rows).build()?))
    }

    /// Each row's one label, by its place in `names`.
    #[staticmethod]
    fn from_classes(names: Vec<String>, rows: Vec<Option<u32>>) -> Self {
        let mut cells = mlc::data::Labels::new(names.len());
        for row in rows {
            cells.push_row(row.map(|label| (label, Some(true))), row.is_none());
        }
        Self { names, cells }
    }

    fn __len__(&self) -> usize {
        self.cells.rows()
    }

    /// 1, 0 or NaN.
    fn dense<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        to_numpy(py, &self.cells.map(|cell| cell.map_or(f32::NAN, f32::from)), "float32")
    }

    /// Each row's positives, as elements of `names`, or `None` if nothing is known of it.
    fn lists<'py>(&self, names: &Object<'py>) -> Result<Vec<Option<Vec<Object<'py>>>>> {
        if names.len()? != self.cells.cols() {
            return Err(invalid("there must be a name for each label"));
        }
        Ok((0..self.cells.rows()).map(|row| self.tag_list(names, row)).collect::<PyResult<_>>()?)
    }

    fn has_unknown(&self) -> bool {
        self.cells.unknown_cells() > 0
    }

    /// With the rows of which nothing is known taken to have no tags.
    fn untagged_as_negative(&self) -> Self {
        let mut cells = mlc::data::Labels::new(self.cells.cols());
        for row in 0..self.cells.rows() {
            let (listed, rest_is_unknown) = self.cells.listed(row);
            cells.push_row(listed, rest_is_unknown && self.cells.is_labelled(row));
        }
        Self { names: self.names.clone(), cells }
    }

    /// The labels called `names`. One that is not among these is a no, or else unknown.
    fn renamed(&self, names: Vec<String>, absent_is_no: bool) -> Self {
        let own: HashMap<&String, usize> = self.names.iter().zip(0..).collect();
        let sources: Vec<_> = names.iter().map(|name| own.get(name).copied()).collect();
        let cells = match self.cells.cols() {
            // Lists that are all empty name no label, and yet are answers.
            0 => mlc::data::Labels::filled(
                self.cells.rows(),
                names.len(),
                absent_is_no.then_some(false),
            ),
            _ => self.cells.rearranged(&sources, absent_is_no),
        };
        Self { names, cells }
    }

    fn hidden(&self, rate: f64, seed: u64) -> Result<Self> {
        Ok(Self { names: self.names.clone(), cells: mlc::hide_labels(&self.cells, rate, seed)?.0 })
    }
}
