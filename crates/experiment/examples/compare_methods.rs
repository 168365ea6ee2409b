//! Compares three methods on generated data, and writes the report into the folder given.
//!
//! A second run with the same folder trains nothing: it finds every job in the store.

use std::error::Error;
use std::path::PathBuf;

use mlc::data::{SyntheticParams, synthetic};
use mlc_experiment::{Experiment, NamedDataset, RunOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).map(PathBuf::from);
    let datasets = [("dense", 20, false), ("sparse", 400, true)].map(|(name, features, sparse)| {
        let data = synthetic(&SyntheticParams { features, sparse, ..SyntheticParams::default() });
        NamedDataset { name: name.into(), data }
    });
    let methods = vec!["kcefl".parse()?, "br".parse()?, "ml-knn".parse()?];
    let mut experiment = Experiment::new(&datasets, methods);
    experiment.protocol.missing_rates = vec![0.0, 0.2, 0.4];

    let store = folder.as_ref().map(|folder| folder.join("jobs"));
    let report = experiment.run(&RunOptions { store, ..RunOptions::default() })?.report();
    print!("{}", report.to_text());
    if let Some(folder) = folder {
        report.write(folder)?;
    }
    Ok(())
}
