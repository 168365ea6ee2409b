//! The library calls that have a peer.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use mlc::data::{Dataset, Encoder, ReadOptions};
use mlc::metrics::{self, Metric};
use mlc::{Method, Model};
use mlc_benches::{encoded, rows_by_label};
use mlc_embed::{ENGLISH, Embedder, Precision};
use mlc_lbfgs::Lbfgs;
use mlc_linear::{LogisticOptions, LogisticParams};
use mlc_spd_geometry::group_similarity;

use crate::rosenbrock::{MEMORY, describe, start, target, valley};
use crate::timing::{Outcome, best_time};

fn part(folder: &Path, file: &str) -> Result<Dataset> {
    Ok(Dataset::read(folder.join(file), &ReadOptions::default())?)
}

pub(crate) fn read(file: &Path) -> Result<Outcome> {
    let options = ReadOptions { allow_unlabelled: true, ..ReadOptions::default() };
    let (time, data) = best_time(|| Ok(Dataset::read(file, &options)?))?;
    Ok(Outcome { time, result: format!("{} rows", data.rows()) })
}

pub(crate) fn encode(folder: &Path) -> Result<Outcome> {
    let data = part(folder, "train.arff")?;
    let (time, features) = best_time(|| Ok(Encoder::fit(&data)?.encode(&data)?))?;
    Ok(Outcome { time, result: format!("{} terms", features.cols()) })
}

/// The first call on a loaded model, as for the peers. Unlike theirs, it also encodes the texts.
pub(crate) fn predict(folder: &Path) -> Result<Outcome> {
    let model = Model::load(folder.join("model.mlc"))?;
    let data = model.encoder().read(folder.join("test.csv"), &ReadOptions::default())?;
    let start = Instant::now();
    std::hint::black_box(model.predict_candidates(&data)?);
    Ok(Outcome { time: start.elapsed(), result: format!("{} rows", data.rows()) })
}

pub(crate) fn embed(folder: &Path, count: usize, bits: usize) -> Result<Outcome> {
    let mut reader = csv::Reader::from_path(folder.join("train.csv"))?;
    let rows: Vec<_> = reader.records().collect::<Result<_, _>>()?;
    let bytes = |&col: &usize| rows.iter().map(|row| row[col].len()).sum::<usize>();
    let longest = (0..reader.headers()?.len()).max_by_key(bytes).context("there are no columns")?;
    let texts: Vec<&str> = rows.iter().take(count).map(|row| &row[longest]).collect();
    let precision = if bits == 32 { Precision::F32 } else { Precision::Int8 };
    let options = mlc_embed::Options { precision, cache: None };
    let embedder = Embedder::load_with(&ENGLISH.into(), options, &|_| ControlFlow::Continue(()))?;
    // As the peers do, this loads the weights before the clock starts.
    embedder.embed(&[""])?;
    let (time, vectors) = best_time(|| Ok(embedder.embed(&texts)?.sentence()))?;
    let cosine: f64 = vectors.column_means().iter().map(|mean| mean * mean).sum();
    Ok(Outcome { time, result: format!("mean cosine {cosine:.3}") })
}

pub(crate) fn similarity(folder: &Path) -> Result<Outcome> {
    let data = part(folder, "train.arff")?;
    let rows = encoded(&data)?;
    let (time, similarity) = best_time(|| {
        Ok(group_similarity(&rows, &rows_by_label(&data), mlc_spd_geometry::Metric::default())?)
    })?;
    Ok(Outcome { time, result: format!("mean {:.4}", similarity.mean()) })
}

pub(crate) fn ml_knn(folder: &Path) -> Result<Outcome> {
    let (train, test) = (part(folder, "train.arff")?, part(folder, "test.arff")?);
    let method: Method = "ml-knn".parse()?;
    let (time, prediction) = best_time(|| Ok(Model::fit(&train, &method)?.predict(&test)?))?;
    let (truth, predicted) = (test.labels().to_dense(), prediction.labels.as_slice());
    let report = metrics::evaluate::<f32>(truth.as_slice(), predicted, None, truth.cols())?;
    Ok(Outcome {
        time,
        result: format!("micro-F1 {:.3}", report.get(Metric::MicroF1).unwrap_or(0.0)),
    })
}

/// LIBLINEAR's objective. In a chain, each label also sees the labels before it.
pub(crate) fn logistic(folder: &Path, chained: bool) -> Result<Outcome> {
    let data = part(folder, "train.arff")?;
    let mut rows = encoded(&data)?;
    let features = rows.cols();
    let comes_before = |column: usize, label: usize| column < features + label;
    let mut options = LogisticOptions::default();
    if chained {
        rows = rows.beside(&data.labels().map(|cell| f32::from(cell == Some(true))).into());
        options.uses = Some(&comes_before);
    }
    let params = LogisticParams { intercept_penalty: 1.0, ..LogisticParams::default() };
    let cells = data.labels().to_dense();
    let (time, fit) = best_time(|| Ok(params.fit_with(&rows, &cells, &options)?))?;
    let objective: f64 = fit.reports.iter().map(|report| f64::from(report.objective)).sum();
    Ok(Outcome { time, result: format!("objective {objective:.1}") })
}

pub(crate) fn lbfgs(variables: usize) -> Result<Outcome> {
    let objective = |x: &[f64], gradient: &mut [f64]| {
        let mut total = 0.0;
        for (pair, gradient) in x.as_chunks().0.iter().zip(gradient.as_chunks_mut().0) {
            let (value, slopes) = valley(pair);
            (total, *gradient) = (total + value, slopes);
        }
        total
    };
    let lbfgs =
        Lbfgs { memory: MEMORY, gradient_tolerance: 0.0, value_tolerance: 0.0, ..Lbfgs::default() };
    let (time, report) = best_time(|| {
        Ok(lbfgs.minimize_with(&mut start(variables), objective, |step| {
            if step.value <= target(variables) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?)
    })?;
    Ok(Outcome { time, result: describe(report.value, report.iterations as u64) })
}

/// On the same cells as `peers/metrics.py`.
pub(crate) fn metrics(rows: usize, labels: usize) -> Result<Outcome> {
    let cells = 0..(rows * labels) as u64;
    let truth: Vec<_> = cells.clone().map(|cell| Some(uniform(2 * cell) < 0.05)).collect();
    let score = |(cell, &truth)| 0.7 * uniform(2 * cell + 1) + 0.3 * f64::from(truth == Some(true));
    let scores: Vec<f32> = cells.zip(&truth).map(score).map(|score| score as f32).collect();
    let predicted: Vec<bool> = scores.iter().map(|&score| score > 0.65).collect();
    let (time, report) =
        best_time(|| Ok(metrics::evaluate(&truth, &predicted, Some(&scores), labels)?))?;
    let [f1, precision] =
        [Metric::MicroF1, Metric::AveragePrecision].map(|m| report.get(m).unwrap_or(0.0));
    Ok(Outcome { time, result: format!("micro-F1 {f1:.4}, average precision {precision:.4}") })
}

/// A number in `[0, 1)` from a hash that NumPy can compute too.
fn uniform(key: u64) -> f64 {
    let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(mix(key))) >> 11) as f64 / (1_u64 << 53) as f64
}
