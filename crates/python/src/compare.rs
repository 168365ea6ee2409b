//! Comparisons as jobs in JSON, which joblib may send anywhere.

use mlc::matrix::Dense;
use mlc_experiment::{
    Classifier, Experiment, Job, JobError, NamedDataset, Outcome, Protocol, Round, Rules, Schedule,
    Splits,
};
use pyo3::prelude::*;

use crate::arrays::matrix;
use crate::data::Data;
use crate::error::Result;
use crate::labels::Labels;
use crate::options::Training;
use crate::workers;

/// `Design` of `_compare.py`.
#[derive(FromPyObject)]
pub(crate) struct Design {
    name: String,
    methods: Vec<Training>,
    estimators: Vec<String>,
    metrics: Vec<String>,
    missing: Vec<f64>,
    repeats: usize,
    test_size: f64,
    folds: Option<usize>,
    stratify: bool,
    paper_rules: bool,
    seed: u64,
}

/// A scikit-learn estimator, by its name or by the function that fits and scores it.
struct Estimator<'a> {
    name: &'a str,
    fit_and_score: Option<&'a Py<PyAny>>,
}

impl Classifier for Estimator<'_> {
    fn name(&self) -> String {
        self.name.to_owned()
    }

    fn fit_and_score(&self, round: &Round<'_>) -> std::result::Result<Dense, JobError> {
        let function = self.fit_and_score.ok_or("the job has no estimator")?;
        let arguments = (round.train_rows, Labels::of(round.train), round.test_rows);
        Python::attach(|py| Ok(matrix(&function.bind(py).call1(arguments)?).map_err(|e| e.0)?))
    }
}

/// The schedule, and each job with the position of its method among the methods and estimators.
#[pyfunction]
pub(crate) fn schedule(
    py: Python<'_>,
    data: Py<Data>,
    design: Design,
    threads: usize,
) -> Result<(String, Vec<(usize, String)>)> {
    workers::run(py, threads, move || {
        let datasets = [NamedDataset { name: design.name.clone(), data: data.get().0.clone() }];
        let methods = design.methods.iter().map(Training::method).collect::<Result<_>>()?;
        let estimators: Vec<_> =
            design.estimators.iter().map(|name| Estimator { name, fit_and_score: None }).collect();
        let mut experiment = Experiment::new(&datasets, methods);
        experiment.classifiers = estimators.iter().map(|one| one as &dyn Classifier).collect();
        if !design.metrics.is_empty() {
            let metrics = design.metrics.iter().map(|name| Ok(name.parse()?));
            experiment.metrics = metrics.collect::<Result<_>>()?;
        }
        let random = Splits::Random { repeats: design.repeats, test_fraction: design.test_size };
        experiment.protocol = Protocol {
            missing_rates: design.missing.clone(),
            splits: design.folds.map_or(random, Splits::Folds),
            stratified: design.stratify,
            seed: design.seed,
            rules: if design.paper_rules { Rules::Paper } else { Rules::Tuned },
            ..Protocol::default()
        };
        let schedule = Schedule::new(&experiment)?;
        let jobs = schedule.jobs().map(|job| Ok((job.column, serde_json::to_string(&job)?)));
        Ok((serde_json::to_string(&schedule)?, jobs.collect::<Result<_>>()?))
    })
}

/// The job's outcome.
#[pyfunction]
pub(crate) fn run_job(
    py: Python<'_>,
    job: &str,
    data: Py<Data>,
    fit_and_score: Option<Py<PyAny>>,
    threads: usize,
) -> Result<String> {
    let job: Job = serde_json::from_str(job)?;
    workers::run(py, threads, move || {
        let estimator = Estimator { name: "", fit_and_score: fit_and_score.as_ref() };
        Ok(serde_json::to_string(&match job.method {
            Some(_) => job.run(&data.get().0, None),
            None => job.run_classifier(&data.get().0, None, &estimator),
        })?)
    })
}

/// The results as JSON, and the report as HTML and as text.
#[pyfunction]
pub(crate) fn report(
    py: Python<'_>,
    schedule: String,
    outcomes: Vec<String>,
) -> Result<[String; 3]> {
    workers::run(py, 1, move || {
        let outcomes = outcomes.iter().map(|outcome| Ok(serde_json::from_str(outcome)?));
        let outcomes: Vec<Outcome> = outcomes.collect::<Result<_>>()?;
        let results = serde_json::from_str::<Schedule>(&schedule)?.results(outcomes);
        let report = results.report();
        Ok([serde_json::to_string(&results)?, report.to_html(), report.to_text()])
    })
}
