//! Trained models.

use std::path::PathBuf;

use mlc::data::ColumnKind;
use mlc::matrix::Dense;
use pyo3::prelude::*;

use crate::arrays::{Object, to_numpy};
use crate::data::Data;
use crate::error::Result;
use crate::fitted::Model;
use crate::labels::Labels;
use crate::options::Training;
use crate::workers;

/// A column, the word or cell in it, and how far that moves the score.
type Reason = (String, Option<String>, f32);

#[pymethods]
impl Model {
    /// The model, and each row's held-out scores if there are any: NaN where a row has none.
    #[staticmethod]
    fn fit<'py>(
        py: Python<'py>,
        data: &Data,
        training: Training,
    ) -> Result<(Self, Option<Object<'py>>)> {
        let trained = training.run(py, |method, options| mlc::train(&data.0, method, options))?;
        let model = trained.model;
        let held_out = trained.held_out.filter(|all| all.candidates.is_none()).map(|held_out| {
            let mut scores = Dense::filled(data.0.rows(), held_out.scores.cols(), f32::NAN);
            let found = held_out.scores.map(|score| model.true_tag_score(score));
            for (&row, found) in held_out.rows.iter().zip(found.iter_rows()) {
                scores.row_mut(row).copy_from_slice(found);
            }
            to_numpy(py, &scores, "float32")
        });
        let held_out = held_out.transpose()?;
        Ok((Self(model), held_out))
    }

    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        workers::run(py, 1, || Ok(Self(mlc::Model::from_bytes(bytes)?)))
    }

    /// What pickle passes to the constructor.
    fn __getnewargs__(&self, py: Python<'_>) -> Result<(Vec<u8>,)> {
        workers::run(py, 1, || Ok((self.0.to_bytes()?,)))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        workers::run(py, 1, || Ok(Self(mlc::Model::load(path)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        workers::run(py, 1, || Ok(self.0.save(path)?))
    }

    fn scores<'py>(&self, py: Python<'py>, data: &Data, threads: usize) -> Result<Object<'py>> {
        let scores = workers::run(py, threads, || Ok(self.0.predict(&data.0)?.scores))?;
        to_numpy(py, &scores, "float32")
    }

    /// The chosen labels, and the number of rows that hold nothing the model knows.
    fn choose(
        &self,
        py: Python<'_>,
        data: &Data,
        precision: Option<f32>,
        threads: usize,
    ) -> Result<(Labels, usize)> {
        workers::run(py, threads, || {
            let prediction = match precision {
                Some(precision) => self.0.predict_sure(&data.0, precision)?.prediction,
                None => self.0.predict_candidates(&data.0)?,
            };
            let mut cells = mlc::data::Labels::new(self.0.label_names().len());
            for row in 0..data.0.rows() {
                cells.push_tags(prediction.chosen(row).map(|label| label as u32));
            }
            Ok((Labels { names: Vec::new(), cells }, prediction.uninformed.len()))
        })
    }

    /// For each row, the reasons for each of its `labels`.
    fn explain(
        &self,
        py: Python<'_>,
        data: &Data,
        labels: Vec<Vec<usize>>,
        threads: usize,
    ) -> Result<Vec<Vec<Vec<Reason>>>> {
        let rows = workers::run(py, threads, || Ok(self.0.explain(&data.0, &labels)?))?;
        let reasons = |explanation: mlc::Explanation| {
            explanation.reasons.into_iter().map(|r| (r.column, r.value, r.effect)).collect()
        };
        Ok(rows.into_iter().map(|row| row.into_iter().map(reasons).collect()).collect())
    }

    fn label_names(&self) -> Vec<String> {
        self.0.label_names().to_vec()
    }

    /// The width of the numbers that have no names, and the named columns that are learned from.
    fn columns(&self) -> (usize, Vec<String>) {
        let (mut unnamed, mut names) = (0, Vec::new());
        for column in self.0.encoder().schema().columns() {
            match column.kind {
                ColumnKind::Matrix { width, .. } => unnamed += width,
                ref kind if kind.is_feature() => names.push(column.name.clone()),
                _ => {}
            }
        }
        (unnamed, names)
    }

    fn method(&self) -> (&'static str, Vec<(String, String)>) {
        let settings = self.0.method().settings().into_iter();
        (self.0.method().name(), settings.map(|setting| (setting.key, setting.value)).collect())
    }

    /// Micro-F1, its interval, the baseline and the number of rows.
    fn estimate(&self) -> Option<(f64, (f64, f64), f64, usize)> {
        self.0.estimate().map(|e| (e.micro_f1, e.interval.into(), e.baseline, e.rows))
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    fn leaking_column(&self) -> Option<String> {
        self.0.training()?.leaking_column.clone()
    }

    fn stores_rows(&self) -> bool {
        self.0.stores_rows()
    }
}
