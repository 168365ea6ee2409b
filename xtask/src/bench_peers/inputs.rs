//! The files that mlc and its peers are timed on, all from one split.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use mlc::data::{Dataset, Encoder, SyntheticParams, synthetic};

use crate::datasets::DataArgs;

pub(super) fn load(name: &str, data: &DataArgs) -> Result<Dataset> {
    let (rows, features, labels, sparse) = match name {
        "tiny" => (200, 20, 6, false),
        "many-features" => (20_000, 100_000, 50, true),
        "many-labels" => (20_000, 2_000, 5_000, true),
        "many-rows" => (1_000_000, 20, 10, false),
        public => return data.load(public),
    };
    Ok(synthetic(&SyntheticParams { rows, features, labels, sparse, seed: 0 }))
}

/// The `.svm` files hold the rows after mlc's encoding, so that a peer learns from the same numbers.
pub(super) fn write(data: &Dataset, files: &[String], folder: &Path) -> Result<()> {
    let split = mlc::splits::random_split(data.rows(), 0.25, 0)?;
    let (train, test) = (data.select_rows(&split.train), data.select_rows(&split.test));
    let encoder = Encoder::fit(&train)?;
    let rows = |part| anyhow::Ok(encoder.encode(part)?.joined().into_owned());
    let encoded = |part| anyhow::Ok(Dataset::from_rows(rows(part)?, part.labels().clone())?);

    fs::create_dir_all(folder)?;
    for file in files {
        let path = folder.join(file);
        match file.as_str() {
            "train.arff" | "train.csv" => train.write(path)?,
            "test.arff" => test.write(path)?,
            "one.arff" => test.select_rows(&[0]).write(path)?,
            "train.svm" => encoded(&train)?.write(path)?,
            "test.svm" => encoded(&test)?.write(path)?,
            "shape.json" => {
                let (rows, labels) = (rows(&test)?, data.labels().cols());
                let shape = serde_json::json!({ "features": rows.cols(), "labels": labels, "sparse": rows.is_sparse() });
                fs::write(path, shape.to_string())?;
                continue;
            }
            other => bail!("a suite asks for `{other}`, which is not an input"),
        };
    }
    Ok(())
}
