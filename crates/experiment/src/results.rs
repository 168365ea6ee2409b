//! What an experiment measured, job by job.

use std::collections::BTreeMap;
use std::path::Path;

use mlc::metrics::Metric;
use mlc::{Method, Origin};
use serde::{Deserialize, Serialize};

use crate::files::{self, Stored};
use crate::stats::Summary;
use crate::{Error, Protocol};

/// The outcome of every job of an [`Experiment`](crate::Experiment).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The protocol, with its missing rates ascending.
    pub protocol: Protocol,
    /// The metrics to report.
    #[serde(with = "metric_keys")]
    pub metrics: Vec<Metric>,
    /// The data sets, in the experiment's order.
    pub datasets: Vec<DatasetInfo>,
    /// The methods, in the experiment's order.
    pub methods: Vec<MethodColumn>,
    /// One for each data set, missing rate and method, nested in that order.
    pub cases: Vec<Case>,
}

/// A data set's identity and shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DatasetInfo {
    /// What the tables call it.
    pub name: String,
    /// The SHA-256 of its content, whatever the file's format.
    pub checksum: String,
    /// The number of rows.
    pub rows: usize,
    /// The number of feature columns, before encoding.
    pub features: usize,
    /// The number of labels.
    pub labels: usize,
    /// The mean number of positive labels in a row.
    pub labels_per_row: f64,
    /// The number of different label sets.
    pub label_sets: usize,
    /// Whether its rows have groups, which no split parts.
    #[serde(default)]
    pub grouped: bool,
    /// Whether its rows have times, so that test rows are later than training rows.
    #[serde(default)]
    pub timed: bool,
}

/// A method as the tables show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodColumn {
    /// Its name and any changed settings, such as `ml-knn neighbours=5`.
    pub name: String,
    /// Its title, origin and changed settings, such as `LCFM (reconstruction)`.
    pub title: String,
    /// The method, with all its settings; `None` for one from outside mlc.
    pub method: Option<Method>,
    /// Whether its decision rule is tuned although not every method's is.
    #[serde(default)]
    pub tuned: bool,
}

impl MethodColumn {
    pub(crate) fn of(method: &Method, tuned: bool) -> Self {
        let info = method.info();
        let defaults =
            info.name.parse().map(|method: Method| method.settings()).unwrap_or_default();
        let changed = method.settings().into_iter().filter(|setting| !defaults.contains(setting));
        let changes: String = changed.map(|s| format!(" {}={}", s.key, s.value)).collect();
        let origin = if info.origin == Origin::Reconstruction { " (reconstruction)" } else { "" };
        let tuning = if tuned { " (tuned)" } else { "" };
        Self {
            name: format!("{}{changes}", info.name),
            title: format!("{}{changes}{origin}{tuning}", info.title),
            method: Some(method.clone()),
            tuned,
        }
    }

    pub(crate) fn external(name: &str, remark: &str) -> Self {
        Self { name: name.into(), title: format!("{name}{remark}"), method: None, tuned: false }
    }
}

/// One method on one data set at one missing rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    /// The data set's [name](DatasetInfo::name).
    pub dataset: String,
    /// The rate that was asked for.
    pub missing_rate: f64,
    /// The method's [name](MethodColumn::name).
    pub method: String,
    /// One job for each split.
    pub splits: Vec<Outcome>,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It was trained and tested.
    Done(Measurement),
    /// It failed for this reason. A failure is not stored, so the next run tries again.
    Failed(String),
    /// It belongs to another shard, which has not stored it yet.
    Pending,
}

/// What one job measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The share of positive training labels that could be hidden.
    pub achieved_rate: f64,
    /// The threads that the job had to itself.
    pub threads: usize,
    /// The time to encode the training rows and fit; `None` for predictions from a file.
    pub train_seconds: Option<f64>,
    /// The time to predict the test rows and score the predictions, if that is timed apart.
    pub test_seconds: Option<f64>,
    /// Every metric that is defined on the test rows, by [key](Metric::key).
    pub scores: BTreeMap<String, f64>,
}

impl Measurement {
    /// The value of one metric, if it is defined on the test rows.
    pub fn score(&self, metric: Metric) -> Option<f64> {
        self.scores.get(metric.key()).copied()
    }
}

impl Outcome {
    /// What the job measured, if it is done.
    pub fn measurement(&self) -> Option<&Measurement> {
        if let Self::Done(measurement) = self { Some(measurement) } else { None }
    }
}

impl Case {
    /// A metric over the splits. `None` unless every split is done and has it, since a mean over
    /// the splits that happened to work could not be compared with the other methods'.
    pub fn score(&self, metric: Metric) -> Option<Summary> {
        self.summary(|measurement| measurement.score(metric))
    }

    pub(crate) fn summary(&self, of: impl Fn(&Measurement) -> Option<f64>) -> Option<Summary> {
        let values = self.splits.iter().map(|outcome| of(outcome.measurement()?));
        Summary::of(&values.collect::<Option<Vec<_>>>()?)
    }

    /// The reason for each split that failed.
    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.splits.iter().filter_map(|outcome| match outcome {
            Outcome::Failed(reason) => Some(reason.as_str()),
            _ => None,
        })
    }
}

impl Stored for Results {
    const FORMAT: &'static str = "mlc-results";
    const VERSION: u32 = 1;
}

impl Results {
    /// The case with these names and this rate.
    pub fn case(&self, dataset: &str, missing_rate: f64, method: &str) -> Option<&Case> {
        self.cases.iter().find(|case| {
            case.missing_rate == missing_rate && case.dataset == dataset && case.method == method
        })
    }

    /// The number of jobs that failed.
    pub fn failed(&self) -> usize {
        self.cases.iter().flat_map(Case::failures).count()
    }

    /// The number of jobs that other shards have yet to store.
    pub fn pending(&self) -> usize {
        self.outcomes().filter(|outcome| **outcome == Outcome::Pending).count()
    }

    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.cases.iter().flat_map(|case| &case.splits)
    }

    /// Writes every job with all its metrics into `folder`, as `results.json` and `results.csv`.
    ///
    /// # Errors
    /// If the folder or a file cannot be written.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        files::write_json(&folder.as_ref().join("results.json"), self)?;
        files::write_csv(&folder.as_ref().join("results.csv"), &self.records())
    }

    /// Reads what [`Self::write`] put into `folder`.
    ///
    /// # Errors
    /// If `results.json` is missing, damaged or of another version.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, Error> {
        files::read_json(&folder.as_ref().join("results.json"))
    }

    pub(crate) fn title_of<'a>(&'a self, method: &'a str) -> &'a str {
        self.methods.iter().find(|column| column.name == method).map_or(method, |c| &c.title)
    }

    fn records(&self) -> Vec<Vec<String>> {
        let job = ["dataset", "missing_rate", "method", "title", "split", "status", "error"];
        let cost = ["achieved_rate", "threads", "train_seconds", "test_seconds"];
        let header = job.into_iter().chain(cost).chain(Metric::ALL.map(Metric::key));
        let mut records: Vec<Vec<String>> = vec![header.map(String::from).collect()];
        for case in &self.cases {
            for (split, outcome) in case.splits.iter().enumerate() {
                let (status, error) = match outcome {
                    Outcome::Done(_) => ("done", ""),
                    Outcome::Failed(reason) => ("failed", reason.as_str()),
                    Outcome::Pending => ("pending", ""),
                };
                let (rate, split) = (case.missing_rate.to_string(), (split + 1).to_string());
                let title = self.title_of(&case.method);
                let job =
                    [case.dataset.as_str(), &rate, &case.method, title, &split, status, error];
                let mut record = job.map(String::from).to_vec();
                if let Some(done) = outcome.measurement() {
                    let cost = [
                        Some(done.achieved_rate),
                        Some(done.threads as f64),
                        done.train_seconds,
                        done.test_seconds,
                    ];
                    let numbers = cost.into_iter().chain(Metric::ALL.map(|m| done.score(m)));
                    record.extend(numbers.map(|n| n.map(|n| n.to_string()).unwrap_or_default()));
                }
                record.resize(records[0].len(), String::new());
                records.push(record);
            }
        }
        records
    }
}

pub(crate) mod metric_keys {
    use mlc::metrics::Metric;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(crate) fn serialize<S: Serializer>(metrics: &[Metric], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(metrics.iter().map(|metric| metric.key()))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Metric>, D::Error> {
        Vec::<String>::deserialize(from)?
            .iter()
            .map(|key| key.parse().map_err(Error::custom))
            .collect()
    }
}
