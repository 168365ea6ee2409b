//! Tests of the public interface.

mod baseline;
mod external;
mod formats;
mod plots;
mod report;
mod rules;
mod runner;
mod stats;
mod stored;

use mlc::Method;
use mlc::data::{SyntheticParams, synthetic};
use mlc_experiment::{Experiment, NamedDataset, Rules, Splits};

fn dataset(name: &str, seed: u64) -> NamedDataset {
    let params = SyntheticParams { rows: 48, features: 6, labels: 4, seed, sparse: false };
    NamedDataset { name: name.into(), data: synthetic(&params) }
}

/// A method from its name and settings, such as `ml-knn neighbours=3`.
fn method(description: &str) -> Method {
    let mut words = description.split(' ');
    let mut method: Method = words.next().unwrap().parse().unwrap();
    for (key, value) in words.map(|setting| setting.split_once('=').unwrap()) {
        method.set(key, value).unwrap();
    }
    method
}

/// Two splits at two missing rates, under the papers' rules: four jobs for each data set and method.
fn experiment<'a>(datasets: &'a [NamedDataset], methods: &[&str]) -> Experiment<'a> {
    let mut experiment = Experiment::new(datasets, methods.iter().map(|m| method(m)).collect());
    experiment.protocol.missing_rates = vec![0.0, 0.3];
    experiment.protocol.splits = Splits::Random { repeats: 2, test_fraction: 0.25 };
    experiment.protocol.rules = Rules::Paper;
    experiment
}

/// A data set on which every job fails, as no label is known.
fn unlabelled() -> NamedDataset {
    let data = dataset("", 0).data;
    let data = data
        .with_labels(mlc::data::Labels::filled(data.rows(), data.labels().cols(), None))
        .unwrap();
    NamedDataset { name: "blank".into(), data }
}
