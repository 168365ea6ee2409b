//! Model files of every format still open, and predict what they did when they were saved.

use std::fs;
use std::path::{Path, PathBuf};

use mlc::matrix::Dense;
use mlc::{Method, Model};
use serde::{Deserialize, Serialize};

use crate::support::{fixture, largest_gap, mixed, shrunk};

/// A prediction, row after row.
#[derive(Serialize, Deserialize)]
struct Recorded {
    scores: Vec<f32>,
    labels: Vec<bool>,
}

fn current_file(method: &Method) -> PathBuf {
    fixture(&format!("v2/{}.mlc", method.name()))
}

fn assert_predicts_as_recorded(path: &Path) {
    let record = fs::read(path.with_extension("json")).unwrap();
    let recorded: Recorded = serde_json::from_slice(&record).unwrap();
    let model = Model::load(path).unwrap();
    let now = model.predict(&mixed()).unwrap();
    let then = Dense::from_vec(now.scores.rows(), now.scores.cols(), recorded.scores).unwrap();
    // Processors round products differently.
    assert!(largest_gap(&now.scores, &then) < 1e-4, "{path:?}");
    assert_eq!(now.labels.as_slice(), recorded.labels, "{path:?}");
    let saved_again = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(saved_again.predict(&mixed()).unwrap(), now, "{path:?}");
}

#[test]
fn models_of_format_1_predict_as_recorded() {
    let files = fs::read_dir(fixture("v1")).unwrap().map(|entry| entry.unwrap().path());
    let models = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|e| e == "mlc")));
    assert_eq!(models.len(), 16);
    models.iter().for_each(|path| assert_predicts_as_recorded(path));
}

#[test]
fn models_of_format_2_predict_as_recorded() {
    for path in Method::all().iter().map(current_file) {
        assert!(path.exists(), "run `cargo test -p mlc store_missing_models -- --ignored`");
        assert_predicts_as_recorded(&path);
    }
}

#[test]
#[ignore = "writes to tests/fixtures; run it after adding a method"]
fn store_missing_models() {
    fs::create_dir_all(fixture("v2")).unwrap();
    for method in Method::all().iter().filter(|method| !current_file(method).exists()) {
        let (model, path) = (Model::fit(&mixed(), &shrunk(method)).unwrap(), current_file(method));
        let prediction = model.predict(&mixed()).unwrap();
        let (scores, labels) = (prediction.scores.into_vec(), prediction.labels.into_vec());
        let record = serde_json::to_vec(&Recorded { scores, labels }).unwrap();
        fs::write(path.with_extension("json"), record).unwrap();
        model.save(path).unwrap();
    }
}
