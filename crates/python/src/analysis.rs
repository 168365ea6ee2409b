//! What is done with a data set apart from fitting a model to keep.

use mlc::metrics::Evaluator;
use mlc::{Folds, Method, Search, TagOptions};
use pyo3::prelude::*;

use crate::arrays::{Object, sparse, to_numpy};
use crate::data::Data;
use crate::error::{Result, invalid, spelled};
use crate::fitted::Model;
use crate::labels::Labels;
use crate::options::Training;
use crate::workers;

/// A setting's key, default and help.
type Setting = (String, String, &'static str);
/// A row's four lists of tags, its reasons, and its place in the order of review.
type TaggedRow = (Vec<Vec<String>>, String, usize);

/// Each method's name, summary and settings.
#[pyfunction]
pub(crate) fn methods() -> Vec<(&'static str, &'static str, Vec<Setting>)> {
    let describe = |method: Method| {
        let settings = method.settings().into_iter().map(|s| (s.key, s.value, s.help));
        (method.name(), method.info().summary, settings.collect())
    };
    Method::all().into_iter().map(describe).collect()
}

#[pyfunction]
pub(crate) fn evaluate(
    py: Python<'_>,
    truth: Py<Labels>,
    chosen: Py<Labels>,
    scores: Option<(usize, [Object<'_>; 3])>,
) -> Result<Vec<(&'static str, f64)>> {
    let scores = scores.map(|(cols, parts)| sparse::<f64>(cols, &parts)).transpose()?;
    workers::run(py, 1, move || {
        let (truth, chosen) = (&truth.get().cells, &chosen.get().cells);
        let (wanted, found) = ((truth.rows(), truth.cols()), (chosen.rows(), chosen.cols()));
        let mut shapes =
            [found].into_iter().chain(scores.iter().map(|all| (all.rows(), all.cols())));
        if let Some(shape) = shapes.find(|&shape| shape != wanted) {
            return Err(invalid(format!("the predictions are {shape:?}, but y is {wanted:?}")));
        }
        let scores = scores.as_ref().map(|all| (0..all.rows()).map(|row| all.entries(row)));
        let report = mlc::measure(Evaluator::new(truth.cols()), truth, chosen, scores)?;
        Ok(report.values().map(|(metric, value)| (metric.key(), value)).collect())
    })
}

/// The training and test rows of each fold.
#[pyfunction]
pub(crate) fn folds(
    py: Python<'_>,
    data: Py<Data>,
    count: usize,
    stratify: bool,
    seed: u64,
    threads: usize,
) -> Result<Vec<(Vec<usize>, Vec<usize>)>> {
    workers::run(py, threads, move || {
        let splits = Folds::of(&data.get().0, seed)
            .k_fold(count, stratify.then(|| data.get().0.labels()))?;
        Ok(splits.into_iter().map(|split| (split.train, split.test)).collect())
    })
}

#[pyfunction]
pub(crate) fn label_similarity<'py>(
    py: Python<'py>,
    data: Py<Data>,
    similarity: String,
    threads: usize,
) -> Result<Object<'py>> {
    let compute = move || Ok(mlc::label_similarity(&data.get().0, similarity.parse()?)?);
    to_numpy(py, &workers::run(py, threads, compute)?, "float64")
}

/// Each suggestion's row, label and score.
#[pyfunction]
pub(crate) fn suggest(
    py: Python<'_>,
    data: Py<Data>,
    count: usize,
    find: &str,
    training: Training,
) -> Result<Vec<(usize, usize, f32)>> {
    let search = match find {
        "missing" => Search::Missing,
        "unknown" => Search::Unknown,
        "wrong" => Search::Wrong,
        _ => return Err(invalid(format!("find is {find:?}, not missing, unknown or wrong"))),
    };
    let found = training
        .run(py, move |_, options| mlc::suggest_with(&data.get().0, count, search, options))?;
    Ok(found.into_iter().map(|found| (found.row, found.label, found.score)).collect())
}

/// The names of the new columns, each row's cells in them, and the summary and notes.
#[pyfunction]
pub(crate) fn tag(
    py: Python<'_>,
    data: Py<Data>,
    precision: f32,
    model: Option<Py<Model>>,
    training: Training,
) -> Result<(Vec<&'static str>, Vec<TaggedRow>, Vec<String>)> {
    let options = TagOptions { precision, ..TagOptions::default() };
    let tagging = training.run(py, move |method, fit| match model {
        Some(model) => model.get().0.tag(&data.get().0, &options),
        None => mlc::tag(&data.get().0, method, fit, &options),
    })?;
    let rows = tagging.rows.iter().enumerate().map(|(row, tagged)| {
        let owned = |tags: Vec<&str>| Vec::from_iter(tags.into_iter().map(str::to_owned));
        (tagging.tag_lists(row).map(owned).to_vec(), tagged.why.clone(), tagged.review)
    });
    let notes = [tagging.summary.to_string()].into_iter().chain(tagging.notes.iter().map(spelled));
    Ok((mlc::Tagging::COLUMNS.into(), rows.collect(), notes.collect()))
}
