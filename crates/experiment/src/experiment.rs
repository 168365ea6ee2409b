//! What to compare, on which data, and how.

use std::fmt::{self, Display};

use mlc::data::Dataset;
use mlc::metrics::Metric;
use mlc::splits::{self, Split};
use mlc::{Method, Target};
use serde::{Deserialize, Serialize};

use crate::{Error, MethodColumn, Results, RunOptions};

/// A data set and what the tables call it.
#[derive(Clone, Debug)]
pub struct NamedDataset {
    /// Any text, distinct within an experiment.
    pub name: String,
    /// The rows and their labels.
    pub data: Dataset,
}

/// A grid of jobs: every method on every split of every data set, at every missing rate.
#[derive(Clone, Debug)]
pub struct Experiment<'a> {
    /// The data sets.
    pub datasets: &'a [NamedDataset],
    /// The methods. One may stand twice, with different settings.
    pub methods: Vec<Method>,
    /// The metrics to report; all are measured. The first is plotted and tested pair by pair.
    pub metrics: Vec<Metric>,
    /// How rows are split and labels hidden.
    pub protocol: Protocol,
}

impl<'a> Experiment<'a> {
    /// Compares `methods` on the usual metrics, under the default protocol.
    pub fn new(datasets: &'a [NamedDataset], methods: Vec<Method>) -> Self {
        let metrics = vec![
            Metric::MicroF1,
            Metric::MacroF1,
            Metric::ExampleF1,
            Metric::SubsetAccuracy,
            Metric::HammingLoss,
            Metric::AveragePrecision,
        ];
        Self { datasets, methods, metrics, protocol: Protocol::default() }
    }

    /// Runs the jobs that the store does not hold yet. See [`run_all`](crate::run_all).
    ///
    /// # Errors
    /// Those of [`Self::validate`], and if a data set cannot be split or the store not written.
    pub fn run(&self, options: &RunOptions<'_>) -> Result<Results, Error> {
        Ok(crate::run_all(&[self], options)?.swap_remove(0))
    }

    /// Checks the experiment without running it.
    ///
    /// # Errors
    /// If a list is empty or holds something twice, or a rate or setting is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        distinct("data set", self.datasets.iter().map(|dataset| &dataset.name))?;
        distinct("method", self.methods.iter().map(|method| MethodColumn::of(method).name))?;
        distinct("metric", self.metrics.iter())?;
        distinct("missing rate", self.protocol.missing_rates.iter())?;
        self.methods.iter().try_for_each(Method::validate)?;
        if let Some(rate) = self.protocol.missing_rates.iter().find(|r| !(0.0..=1.0).contains(*r)) {
            return Err(Error::Invalid(splits::Error::Rate(*rate).to_string()));
        }
        if matches!(self.protocol.splits, Splits::Random { repeats: 0, .. }) {
            return Err(Error::Invalid(
                "the number of repeats is 0, but must be at least 1".into(),
            ));
        }
        Ok(())
    }
}

fn distinct<T: PartialEq + Display>(
    what: &str,
    items: impl Iterator<Item = T>,
) -> Result<(), Error> {
    let mut seen = Vec::new();
    for item in items {
        if seen.contains(&item) {
            return Err(Error::Invalid(format!("the {what} `{item}` is given twice")));
        }
        seen.push(item);
    }
    if seen.is_empty() {
        return Err(Error::Invalid(format!("an experiment needs at least one {what}")));
    }
    Ok(())
}

/// How rows are split and labels hidden. Every method gets the same splits and the same masks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    /// The shares of the training rows' positive labels to hide, each from 0 to 1. Test labels
    /// are never hidden. Default: only 0.
    pub missing_rates: Vec<f64>,
    /// Default: five random splits, with a quarter of the rows for testing.
    pub splits: Splits,
    /// Whether each label's positives are divided in proportion. Default false.
    pub stratified: bool,
    /// Fixes the splits, the masks and the methods' own random choices. Default 0.
    pub seed: u64,
    /// Tunes every method's decision rule for this metric, on training rows. Default none.
    pub optimize: Option<Target>,
}

/// How a data set is divided into training and test rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Splits {
    /// Independent splits.
    Random {
        /// How many.
        repeats: usize,
        /// The share of rows held out, strictly between 0 and 1.
        test_fraction: f64,
    },
    /// Cross-validation with this many folds, at least 2.
    Folds(usize),
}

impl Splits {
    /// The number of splits.
    pub fn count(self) -> usize {
        match self {
            Self::Random { repeats: count, .. } | Self::Folds(count) => count,
        }
    }
}

impl Default for Protocol {
    fn default() -> Self {
        let splits = Splits::Random { repeats: 5, test_fraction: 0.25 };
        Self { missing_rates: vec![0.0], splits, stratified: false, seed: 0, optimize: None }
    }
}

impl Protocol {
    /// The seed of one split, of its masks and of the methods trained on it. It does not depend on
    /// the number of splits, so more repeats reuse the stored ones.
    pub(crate) fn seed_of(&self, split: usize) -> u64 {
        // A wide stride keeps the splits of neighbouring seeds from coinciding.
        self.seed.wrapping_add((split as u64) << 32)
    }

    pub(crate) fn divide(&self, data: &Dataset) -> Result<Vec<Split>, splits::Error> {
        let dense = data.labels().to_dense();
        let (cells, labels) = (dense.as_slice(), data.labels().cols());
        match self.splits {
            Splits::Folds(folds) if self.stratified => {
                splits::stratified_folds(cells, labels, folds, self.seed)
            }
            Splits::Folds(folds) => splits::random_folds(data.rows(), folds, self.seed),
            Splits::Random { repeats, test_fraction } => (0..repeats)
                .map(|split| self.seed_of(split))
                .map(|seed| {
                    if self.stratified {
                        splits::stratified_split(cells, labels, test_fraction, seed)
                    } else {
                        splits::random_split(data.rows(), test_fraction, seed)
                    }
                })
                .collect(),
        }
    }
}

/// The splits, the seed and the tuning, as a phrase.
impl Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.stratified { "stratified" } else { "random" };
        match self.splits {
            Splits::Folds(folds) => write!(f, "{folds} {kind} folds")?,
            Splits::Random { repeats, test_fraction } => {
                let plural = if repeats == 1 { "" } else { "s" };
                let share = percent(test_fraction);
                write!(f, "{repeats} {kind} split{plural} with {share} of the rows for testing")?;
            }
        }
        write!(f, " (seed {}", self.seed)?;
        if let Some(target) = self.optimize {
            write!(f, ", decision rules tuned for {target}")?;
        }
        write!(f, ")")
    }
}

/// `0.125` as `12.5%`.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0).round() / 10.0)
}
