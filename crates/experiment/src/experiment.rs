//! What to compare, and on which data.

use std::fmt::Display;

use mlc::data::{Dataset, Embedder};
use mlc::metrics::Metric;
use mlc::{Method, Origin, splits};

use crate::{Classifier, Error, MethodColumn, PredictionFiles, Protocol, Splits};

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
    /// Under [`Splits::Given`], the rows to test on for each data set. Otherwise none.
    pub test_sets: &'a [Dataset],
    /// For each data set, the [prepared](Embedder::prepared) sentence encoder of mlc's methods. Or
    /// none at all. A job's time leaves out the preparing.
    pub embedders: &'a [Embedder],
    /// The methods. One may stand twice, with different settings.
    pub methods: Vec<Method>,
    /// Further methods, which are tuned even if the others keep their papers' rules.
    pub tuned_methods: Vec<Method>,
    /// Your own methods.
    pub classifiers: Vec<&'a dyn Classifier>,
    /// Other tools' predictions for the `test_sets`.
    pub predictions: Vec<PredictionFiles>,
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
        Self {
            datasets,
            test_sets: &[],
            embedders: &[],
            methods,
            tuned_methods: Vec::new(),
            classifiers: Vec::new(),
            predictions: Vec::new(),
            metrics,
            protocol: Protocol::default(),
        }
    }

    /// Checks the experiment without running it.
    ///
    /// # Errors
    /// If a list is empty or holds something twice, a rate or setting is out of range, or the test
    /// sets or the files of predictions do not fit the protocol.
    pub fn validate(&self) -> Result<(), Error> {
        distinct("data set", self.datasets.iter().map(|dataset| &dataset.name))?;
        distinct("method", self.columns().into_iter().map(|column| column.name))?;
        distinct("metric", self.metrics.iter())?;
        distinct("missing rate", self.protocol.missing_rates.iter())?;
        self.methods.iter().chain(&self.tuned_methods).try_for_each(Method::validate)?;
        if let Some(rate) = self.protocol.missing_rates.iter().find(|r| !(0.0..=1.0).contains(*r)) {
            return Err(Error::Invalid(splits::Error::Rate(*rate).to_string()));
        }
        let splits = self.protocol.splits;
        require(splits.count() > 0, || "the number of splits is 0, but must be at least 1".into())?;
        let given = matches!(splits, Splits::Given { .. });
        let (wanted, found) = (if given { self.datasets.len() } else { 0 }, self.test_sets.len());
        require(found == wanted, || {
            format!("the number of test sets is {found}, but must be {wanted}")
        })?;
        self.predictions.iter().try_for_each(|files| {
            require(given, || format!("the predictions of `{}` need a test set", files.name))?;
            self.require_a_file_per_job(files)
        })
    }

    /// One file shown at every missing rate would pass for a method that missing labels never harm.
    fn require_a_file_per_job(&self, files: &PredictionFiles) -> Result<(), Error> {
        let Protocol { missing_rates, splits, .. } = &self.protocol;
        let counts = [self.datasets.len(), missing_rates.len(), splits.count()];
        let axes = counts.into_iter().zip(["data sets", "missing rates", "repeats"]);
        axes.zip(PredictionFiles::PLACEHOLDERS).try_for_each(|((count, what), placeholder)| {
            require(count == 1 || files.pattern.contains(placeholder), || {
                let name = &files.name;
                format!("`{name}` needs a file for each of {count} {what}: put {placeholder} in its path")
            })
        })
    }

    /// The tables' columns: the methods, the tuned methods, the classifiers and the predictions.
    pub(crate) fn columns(&self) -> Vec<MethodColumn> {
        let all_tuned = self.protocol.shared_target().is_some();
        // Our own methods have no paper whose rule they could keep.
        let stands_out = |method: &Method| !all_tuned && method.info().origin == Origin::Ours;
        let methods = self.methods.iter().map(|m| MethodColumn::of(m, stands_out(m)));
        let tuned = self.tuned_methods.iter().map(|method| {
            let column = MethodColumn::of(method, true);
            MethodColumn { name: format!("{} tuned", column.name), ..column }
        });
        let classifiers = self.classifiers.iter().map(|c| MethodColumn::external(&c.name(), ""));
        let predictions =
            self.predictions.iter().map(|files| MethodColumn::external(&files.name, " (as given)"));
        methods.chain(tuned).chain(classifiers).chain(predictions).collect()
    }
}

fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid(message())) }
}

fn distinct<T: PartialEq + Display>(
    what: &str,
    items: impl Iterator<Item = T>,
) -> Result<(), Error> {
    let mut seen = Vec::new();
    for item in items {
        require(!seen.contains(&item), || format!("the {what} `{item}` is given twice"))?;
        seen.push(item);
    }
    require(!seen.is_empty(), || format!("an experiment needs at least one {what}"))
}
