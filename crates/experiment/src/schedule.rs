//! An experiment laid out as jobs, and their outcomes gathered again.

use mlc::Target;
use mlc::data::Dataset;
use mlc::metrics::Metric;
use mlc::splits::Split;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::files::hex;
use crate::{
    Case, DatasetInfo, Error, Experiment, Job, MethodColumn, NamedDataset, Outcome, Protocol,
    Results, Rules,
};

/// The jobs of an [`Experiment`], for a runner of your own, such as one that uses a cluster.
///
/// ```
/// use mlc::data::{SyntheticParams, synthetic};
/// use mlc_experiment::{Experiment, NamedDataset, Schedule};
///
/// let data = synthetic(&SyntheticParams { rows: 40, ..SyntheticParams::default() });
/// let datasets = [NamedDataset { name: "toy".into(), data }];
/// let schedule = Schedule::new(&Experiment::new(&datasets, vec!["ml-knn".parse()?]))?;
/// let outcomes = schedule.jobs().map(|job| job.run(&datasets[job.dataset].data, None));
/// assert_eq!(schedule.results(outcomes).failed(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    protocol: Protocol,
    #[serde(with = "crate::results::metric_keys")]
    metrics: Vec<Metric>,
    pub(crate) datasets: Vec<DatasetInfo>,
    /// For each data set and split, the rows to train on and those to test on.
    splits: Vec<Vec<(Vec<usize>, Vec<usize>)>>,
    pub(crate) columns: Vec<MethodColumn>,
}

/// Which job: positions among the data sets, the missing rates, the columns and the splits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JobIndex {
    pub(crate) dataset: usize,
    pub(crate) rate: usize,
    pub(crate) column: usize,
    pub(crate) split: usize,
}

impl Schedule {
    /// Splits the data sets, and trains nothing.
    ///
    /// # Errors
    /// Those of [`Experiment::validate`], and if a data set cannot be split.
    pub fn new(experiment: &Experiment<'_>) -> Result<Self, Error> {
        experiment.validate()?;
        let mut protocol = experiment.protocol.clone();
        protocol.missing_rates.sort_by(f64::total_cmp);
        let divide = |NamedDataset { name, data }: &NamedDataset| match protocol.divide(data) {
            Ok(splits) => {
                Ok(splits.into_iter().map(|Split { train, test }| (train, test)).collect())
            }
            Err(source) => Err(Error::Split { dataset: name.clone(), source }),
        };
        let describe = |(index, dataset)| describe(dataset, experiment.test_sets.get(index));
        Ok(Self {
            splits: experiment.datasets.iter().map(divide).collect::<Result<_, _>>()?,
            datasets: experiment.datasets.iter().enumerate().map(describe).collect(),
            metrics: experiment.metrics.clone(),
            columns: experiment.columns(),
            protocol,
        })
    }

    /// Every job. They may run in any order, anywhere.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.indices().map(|index| self.job(index))
    }

    /// Gathers an outcome for each of [`Self::jobs`], in their order. If there are too few, the
    /// rest are [`Outcome::Pending`].
    pub fn results(&self, outcomes: impl IntoIterator<Item = Outcome>) -> Results {
        let mut outcomes = outcomes.into_iter().chain(std::iter::repeat(Outcome::Pending));
        let cases = self.indices().filter(|index| index.split == 0).map(|index| Case {
            dataset: self.datasets[index.dataset].name.clone(),
            missing_rate: self.protocol.missing_rates[index.rate],
            method: self.columns[index.column].name.clone(),
            splits: outcomes.by_ref().take(self.splits[index.dataset].len()).collect(),
        });
        Results {
            cases: cases.collect(),
            protocol: self.protocol.clone(),
            metrics: self.metrics.clone(),
            datasets: self.datasets.clone(),
            methods: self.columns.clone(),
        }
    }

    /// A case's splits are neighbours, so that shards, which take turns, get an even share of the
    /// costly cases.
    pub(crate) fn indices(&self) -> impl Iterator<Item = JobIndex> {
        let (rates, columns) = (self.protocol.missing_rates.len(), self.columns.len());
        self.splits.iter().enumerate().flat_map(move |(dataset, splits)| {
            let cases = (0..rates).flat_map(move |rate| (0..columns).map(move |c| (rate, c)));
            cases.flat_map(move |(rate, column)| {
                (0..splits.len()).map(move |split| JobIndex { dataset, rate, column, split })
            })
        })
    }

    pub(crate) fn job(&self, JobIndex { dataset, rate, column, split }: JobIndex) -> Job {
        let (train_rows, test_rows) = self.splits[dataset][split].clone();
        let MethodColumn { method, tuned, .. } = &self.columns[column];
        let info = &self.datasets[dataset];
        Job {
            dataset,
            column,
            method: method.clone(),
            missing_rate: self.protocol.missing_rates[rate],
            train_rows,
            test_rows,
            seed: self.protocol.seed_of(split),
            plain_folds: self.protocol.rules == Rules::Paper && !(info.grouped || info.timed),
            optimize: self.protocol.shared_target().or(tuned.then(Target::default)),
        }
    }
}

fn describe(NamedDataset { name, data }: &NamedDataset, test_set: Option<&Dataset>) -> DatasetInfo {
    let mut checksum = Sha256::new();
    for part in [data].into_iter().chain(test_set) {
        part.hash_content(|bytes| checksum.update(bytes));
        part.groups().into_iter().flatten().for_each(|group| checksum.update(group.to_le_bytes()));
        part.times().into_iter().flatten().for_each(|time| checksum.update(time.to_le_bytes()));
    }
    let summary = data.summary();
    DatasetInfo {
        name: name.clone(),
        checksum: hex(checksum),
        rows: summary.rows,
        features: summary.features,
        labels: summary.labels.len(),
        labels_per_row: summary.labels_per_row,
        label_sets: summary.label_sets,
        grouped: data.groups().is_some(),
        timed: data.times().is_some(),
    }
}
