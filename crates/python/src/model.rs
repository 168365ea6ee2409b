//! Trained models.

use std::path::PathBuf;

use mlc::data::{ColumnKind, Embedder};
use mlc::matrix::Dense;
use mlc::{HeldOut, Prediction, Trained};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrays::{Object, to_numpy};
use crate::data::Data;
use crate::error::Result;
use crate::fitted::Model;
use crate::labels::Labels;
use crate::options::Training;
use crate::workers;

/// A column, the word or cell in it, and how far that moves the score.
type Reason = (String, Option<String>, f32);

/// Scores, and the label of each if only some labels were scored.
type Scores<'py> = (Object<'py>, Option<Object<'py>>);

/// The rows that have any, and their scores.
type HeldOutScores<'py> = (Vec<usize>, Scores<'py>);

fn to_scores<'py>(
    py: Python<'py>,
    scores: &Dense,
    candidates: Option<&Dense<u32>>,
) -> Result<Scores<'py>> {
    let candidates = candidates.map(|labels| to_numpy(py, labels, "uint32")).transpose()?;
    Ok((to_numpy(py, scores, "float32")?, candidates))
}

#[pymethods]
impl Model {
    /// The model, and its held-out scores if there are any.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        data: Py<Data>,
        training: Training,
    ) -> Result<(Self, Option<HeldOutScores<'_>>)> {
        let Trained { model, held_out, .. } =
            training.run(py, move |method, options| mlc::train(&data.get().0, method, options))?;
        let held_out = held_out.map(|HeldOut { scores, candidates, rows }| -> Result<_> {
            let scores = scores.map(|score| model.true_tag_score(score));
            Ok((rows, to_scores(py, &scores, candidates.as_ref())?))
        });
        let held_out = held_out.transpose()?;
        Ok((Self(model), held_out))
    }

    #[new]
    fn from_bytes(py: Python<'_>, bytes: PyBackedBytes) -> Result<Self> {
        workers::run(py, 1, move || Ok(Self(mlc::Model::from_bytes(&bytes)?)))
    }

    /// What pickle passes to the constructor.
    fn __getnewargs__(model: Py<Self>, py: Python<'_>) -> Result<(Vec<u8>,)> {
        workers::run(py, 1, move || Ok((model.get().0.to_bytes()?,)))
    }

    /// `embedder` is where its sentence encoder is now, if that has moved.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, embedder: Option<String>) -> Result<Self> {
        let mut model = workers::run(py, 1, move || Ok(mlc::Model::load(path)?))?;
        model.set_embedder(embedder.map_or_else(Embedder::default, Embedder::named));
        Ok(Self(model))
    }

    fn save(model: Py<Self>, py: Python<'_>, path: PathBuf) -> Result<()> {
        workers::run(py, 1, move || Ok(model.get().0.save(path)?))
    }

    fn scores(
        model: Py<Self>,
        py: Python<'_>,
        data: Py<Data>,
        threads: usize,
    ) -> Result<Scores<'_>> {
        let predict = move || Ok(model.get().0.predict_candidates(&data.get().0)?);
        let Prediction { scores, candidates, .. } = workers::run(py, threads, predict)?;
        to_scores(py, &scores, candidates.as_ref())
    }

    /// The chosen labels, and the number of rows that hold nothing the model knows.
    fn choose(
        model: Py<Self>,
        py: Python<'_>,
        data: Py<Data>,
        precision: Option<f32>,
        threads: usize,
    ) -> Result<(Labels, usize)> {
        workers::run(py, threads, move || {
            let prediction = match precision {
                Some(precision) => model.get().0.predict_sure(&data.get().0, precision)?.prediction,
                None => model.get().0.predict_candidates(&data.get().0)?,
            };
            let mut cells = mlc::data::Labels::new(model.get().0.label_names().len());
            for row in 0..data.get().0.rows() {
                cells.push_tags(prediction.chosen(row).map(|label| label as u32));
            }
            Ok((Labels { names: Vec::new(), cells }, prediction.uninformed.len()))
        })
    }

    /// For each row, the reasons for each of its `labels`.
    fn explain(
        model: Py<Self>,
        py: Python<'_>,
        data: Py<Data>,
        labels: Vec<Vec<usize>>,
        threads: usize,
    ) -> Result<Vec<Vec<Vec<Reason>>>> {
        let rows = workers::run(py, threads, move || {
            Ok(model.get().0.explain(&data.get().0, &labels)?)
        })?;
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
