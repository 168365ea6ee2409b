//! Model files of format 1 still open, and predict what they did when they were saved.

use std::fs;
use std::path::PathBuf;

use mlc::matrix::Dense;
use mlc::{Method, Model};
use serde::{Deserialize, Serialize};

use crate::support::{fixture, largest_gap, mixed, shrunk, with_any};

/// A prediction, row after row.
#[derive(Serialize, Deserialize)]
struct Recorded {
    scores: Vec<f32>,
    labels: Vec<bool>,
}

/// Every method, and kCeFL's route for many rows, each with the paths of its model and prediction.
fn stored() -> impl Iterator<Item = (Method, [PathBuf; 2])> {
    let on_landmarks = with_any(&Method::default(), &[("exact-rows", "0"), ("landmarks", "5")]);
    let named = Method::all().into_iter().map(|method| (method.name(), shrunk(&method)));
    named.chain([("kcefl-landmarks", on_landmarks)]).map(|(name, method)| {
        (method, ["mlc", "json"].map(|extension| fixture(&format!("v1/{name}.{extension}"))))
    })
}

#[test]
fn stored_models_predict_as_recorded() {
    for (method, [model, record]) in stored() {
        assert!(model.exists(), "run `cargo test -p mlc store_missing_models -- --ignored`");
        let recorded: Recorded = serde_json::from_slice(&fs::read(record).unwrap()).unwrap();
        let model = Model::load(model).unwrap();
        let now = model.predict(&mixed()).unwrap();
        let saved_again = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(saved_again.predict(&mixed()).unwrap(), now, "{method}");
        let then = Dense::from_vec(now.scores.rows(), now.scores.cols(), recorded.scores).unwrap();
        // Processors round products differently.
        assert!(largest_gap(&now.scores, &then) < 1e-4, "{method}");
        assert_eq!(now.labels.as_slice(), recorded.labels, "{method}");
    }
}

#[test]
#[ignore = "writes to tests/fixtures; run it after adding a method"]
fn store_missing_models() {
    for (method, [path, record]) in stored() {
        if !path.exists() {
            let model = Model::fit(&mixed(), &method).unwrap();
            let prediction = model.predict(&mixed()).unwrap();
            let (scores, labels) = (prediction.scores.into_vec(), prediction.labels.into_vec());
            fs::write(record, serde_json::to_vec(&Recorded { scores, labels }).unwrap()).unwrap();
            model.save(path).unwrap();
        }
    }
}
