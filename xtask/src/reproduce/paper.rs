//! The protocol of Zhou et al. (2024), section 4.

use anyhow::Result;
use mlc::metrics::Metric;
use mlc_experiment::{Experiment, NamedDataset, Protocol, Rules, Splits};

/// In the order of Tables 2 to 8. Figures 2 to 5 show them two at a time.
pub(super) const DATASETS: [&str; 7] =
    ["emotions", "scene", "corel5k", "enron", "education", "genbase", "medical"];
pub(super) const METHODS: [&str; 6] = ["ml-knn", "tram", "llsf-dl", "lcfm", "cefl", "ucefl"];
pub(super) const MISSING_RATES: [f64; 4] = [0.0, 0.2, 0.4, 0.6];
pub(super) const REPEATS: usize = 10;
/// As the paper defines them: its "F1" and "micro F1" are not the usual ones.
pub(super) const METRICS: [Metric; 6] = [
    Metric::HammingLoss,
    Metric::SubsetAccuracy,
    Metric::Accuracy,
    Metric::F1OfMeans,
    Metric::MacroF1,
    Metric::MicroF1OfSums,
];

/// Tables 2 to 8, with kCeFL, a tuned BR and three usual metrics added.
pub(super) fn tables(datasets: &[NamedDataset], repeats: usize) -> Result<Experiment<'_>> {
    let methods =
        METHODS.iter().chain(&["kcefl"]).map(|name| name.parse()).collect::<Result<_, _>>()?;
    let usual = [Metric::MicroF1, Metric::ExampleF1, Metric::AveragePrecision];
    let metrics = [&usual[..], &METRICS].concat();
    Ok(Experiment {
        tuned_methods: vec!["br".parse()?],
        metrics,
        protocol: protocol(repeats, 1.0 / 4.0),
        ..Experiment::new(datasets, methods)
    })
}

/// Figures 2 to 5: covariance similarity against the cosine between label columns.
pub(super) fn figures(datasets: &[NamedDataset], repeats: usize) -> Result<Experiment<'_>> {
    let methods = vec!["ucefl".parse()?, "cefl-cs".parse()?];
    Ok(Experiment {
        metrics: METRICS.to_vec(),
        protocol: protocol(repeats, 1.0 / 3.0),
        ..Experiment::new(datasets, methods)
    })
}

fn protocol(repeats: usize, test_fraction: f64) -> Protocol {
    let splits = Splits::Random { repeats, test_fraction };
    let missing_rates = MISSING_RATES.to_vec();
    Protocol { missing_rates, splits, rules: Rules::Paper, ..Protocol::default() }
}
