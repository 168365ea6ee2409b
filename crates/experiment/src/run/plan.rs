//! An experiment laid out as jobs, and their outcomes gathered again.

use mlc::splits::Split;
use sha2::{Digest, Sha256};

use super::job::Job;
use super::store::hex;
use crate::{
    Case, DatasetInfo, Error, Experiment, MethodColumn, NamedDataset, Outcome, Protocol, Results,
};

pub(super) struct Plan<'a> {
    experiment: &'a Experiment<'a>,
    protocol: Protocol,
    datasets: Vec<Prepared<'a>>,
    methods: Vec<MethodColumn>,
}

/// A data set with its checksum and its splits.
pub(super) struct Prepared<'a> {
    pub(super) data: &'a mlc::data::Dataset,
    pub(super) info: DatasetInfo,
    pub(super) splits: Vec<Split>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(experiment: &'a Experiment<'a>) -> Result<Self, Error> {
        experiment.validate()?;
        let mut protocol = experiment.protocol.clone();
        protocol.missing_rates.sort_by(f64::total_cmp);
        let datasets = experiment.datasets.iter().map(|dataset| Prepared::new(dataset, &protocol));
        let datasets = datasets.collect::<Result<_, _>>()?;
        let methods = experiment.methods.iter().map(MethodColumn::of).collect();
        Ok(Self { experiment, protocol, datasets, methods })
    }

    fn cases(&self) -> impl Iterator<Item = (&Prepared<'a>, f64, &MethodColumn)> {
        self.datasets.iter().flat_map(move |dataset| {
            let rates = self.protocol.missing_rates.iter();
            rates.flat_map(move |&rate| {
                self.methods.iter().map(move |method| (dataset, rate, method))
            })
        })
    }

    /// A case's splits are neighbours, so that shards, which take turns, get an even share of the
    /// costly cases.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.cases().flat_map(move |(dataset, missing_rate, method)| {
            let protocol = &self.protocol;
            (0..dataset.splits.len()).map(move |split| Job {
                dataset,
                split,
                missing_rate,
                method,
                protocol,
            })
        })
    }

    /// Takes one outcome for each of [`Self::jobs`].
    pub(super) fn results(&self, outcomes: &mut impl Iterator<Item = Outcome>) -> Results {
        let cases = self.cases().map(|(dataset, missing_rate, method)| Case {
            dataset: dataset.info.name.clone(),
            missing_rate,
            method: method.name.clone(),
            splits: outcomes.take(dataset.splits.len()).collect(),
        });
        Results {
            cases: cases.collect(),
            protocol: self.protocol.clone(),
            metrics: self.experiment.metrics.clone(),
            datasets: self.datasets.iter().map(|dataset| dataset.info.clone()).collect(),
            methods: self.methods.clone(),
        }
    }
}

impl<'a> Prepared<'a> {
    fn new(
        NamedDataset { name, data }: &'a NamedDataset,
        protocol: &Protocol,
    ) -> Result<Self, Error> {
        let splits = protocol
            .divide(data)
            .map_err(|source| Error::Split { dataset: name.clone(), source })?;
        let mut checksum = Sha256::new();
        data.hash_content(|bytes| checksum.update(bytes));
        let summary = data.summary();
        let info = DatasetInfo {
            name: name.clone(),
            checksum: hex(checksum),
            rows: summary.rows,
            features: summary.features,
            labels: summary.labels.len(),
            labels_per_row: summary.labels_per_row,
            label_sets: summary.label_sets,
        };
        Ok(Self { data, info, splits })
    }
}
