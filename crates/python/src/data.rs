//! Data sets, from each form that `X` may take.

use std::path::PathBuf;

use mlc::data::{Dataset, DatasetBuilder, ReadOptions};
use mlc::matrix::Rows;
use mlc_formats::{Column, Values};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::arrays::{Object, matrix, sparse, to_numpy, vector};
use crate::error::{Result, invalid, spelled};
use crate::fitted::Model;
use crate::labels::Labels;
use crate::options::Reading;
use crate::table::Table;
use crate::workers;

/// The name of the column that `groups` becomes.
const GROUPS: &str = "(groups)";

#[pyclass(frozen, module = "mlc_toolkit._native")]
pub(crate) struct Data(pub(crate) Dataset);

fn build(mut builder: DatasetBuilder<'_>, groups: Option<Object<'_>>) -> Result<Data> {
    if let Some(groups) = groups {
        builder = builder.groups(GROUPS, vector::<i64>(&groups)?.iter().map(i64::to_string));
    }
    Ok(Data(builder.build()?))
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn from_dense(values: &Object<'_>, groups: Option<Object<'_>>) -> Result<Self> {
        let builder = match matrix::<f32>(values) {
            Ok(single) => Dataset::builder().matrix(single.into()),
            Err(_) => Dataset::builder().matrix_f64(matrix(values)?),
        };
        build(builder, groups)
    }

    #[staticmethod]
    fn from_sparse(
        cols: usize,
        parts: [Object<'_>; 3],
        groups: Option<Object<'_>>,
    ) -> Result<Self> {
        build(Dataset::builder().matrix(Rows::Sparse(sparse(cols, &parts)?)), groups)
    }

    #[staticmethod]
    fn from_texts(
        column: &str,
        texts: Vec<Option<PyBackedStr>>,
        groups: Option<Object<'_>>,
    ) -> Result<Self> {
        let texts = texts.iter().map(|text| text.as_deref().unwrap_or_default().trim());
        build(Dataset::builder().texts(column, texts), groups)
    }

    /// Infers the columns' kinds, or takes them from `model`.
    #[staticmethod]
    fn from_table(
        py: Python<'_>,
        table: Py<Table>,
        reading: Reading,
        groups: Option<Object<'_>>,
        model: Option<Py<Model>>,
        threads: usize,
    ) -> Result<Self> {
        let (groups, options) = (groups.as_ref().map(vector).transpose()?, reading.options()?);
        workers::run(py, threads, move || {
            Ok(Self(match (model, groups) {
                (Some(model), _) => {
                    let skip_labels = options.tags.is_none() && options.labels.is_none();
                    let options = ReadOptions { skip_labels, ..options };
                    model.get().0.encoder().schema().apply(&table.get().0, &options)?
                }
                (None, Some(groups)) => {
                    let mut columns = table.get().0.columns().to_vec();
                    columns.push(Column::new(GROUPS, Values::Int(groups)));
                    let options = ReadOptions { group: Some(GROUPS.to_owned()), ..options };
                    Dataset::from_table(&mlc_formats::Table::new(columns)?, &options)?
                }
                (None, None) => Dataset::from_table(&table.get().0, &options)?,
            }))
        })
    }

    #[staticmethod]
    fn read(
        py: Python<'_>,
        path: PathBuf,
        reading: Reading,
        model: Option<Py<Model>>,
        threads: usize,
    ) -> Result<Self> {
        let options = reading.options()?;
        workers::run(py, threads, move || {
            Ok(Self(match model {
                Some(model) => model.get().0.encoder().read(&path, &options)?,
                None => Dataset::read(&path, &options)?,
            }))
        })
    }

    fn with_labels(&self, labels: &Labels) -> Result<Self> {
        let (rows, labelled) = (self.0.rows(), labels.cells.rows());
        if rows != labelled {
            return Err(invalid(format!("X has {rows} rows, but y has {labelled}")));
        }
        Ok(Self(self.0.clone().with_named_labels(labels.names.clone(), labels.cells.clone())?))
    }

    fn __len__(&self) -> usize {
        self.0.rows()
    }

    fn labels(&self) -> Labels {
        Labels::of(&self.0)
    }

    fn numbers<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        to_numpy(py, &self.0.numbers().to_dense(), "float32")
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(spelled).collect()
    }

    /// For each row, the rows of the table that it came from.
    fn source_rows(&self) -> Vec<Vec<usize>> {
        (0..self.0.rows()).map(|row| self.0.source_rows(row).into_owned()).collect()
    }
}
