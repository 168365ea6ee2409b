//! Methods from outside mlc, given test sets, and jobs run elsewhere.

use std::fs;

use mlc::matrix::Dense;
use mlc::metrics::Metric;
use mlc::{FitOptions, Model};
use mlc_experiment::{
    Classifier, Job, JobError, NamedDataset, Outcome, PredictionFiles, Results, Round, Rules,
    RunOptions, Schedule, Splits,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{dataset, experiment, method};

/// mlc's own BR, as if it came from elsewhere.
struct Outsider;

impl Classifier for Outsider {
    fn name(&self) -> String {
        "outsider".into()
    }

    fn fit_and_score(&self, round: &Round<'_>) -> Result<Dense, JobError> {
        assert!(round.test.labels().labelled_rows().is_empty());
        assert!(round.test_rows.unwrap().iter().all(|row| !round.train_rows.contains(row)));
        let options = FitOptions { seed: round.seed, ..FitOptions::default() };
        Ok(Model::fit_with(round.train, &method("br"), &options)?.predict(round.test)?.scores)
    }
}

fn mean(results: &Results, rate: f64, method: &str, metric: Metric) -> f64 {
    let case = results.case("a", rate, method).unwrap();
    case.score(metric).unwrap_or_else(|| panic!("{case:?}")).mean
}

#[test]
fn a_classifier_gets_the_rows_and_the_tuning_that_our_methods_get() {
    let datasets = [dataset("a", 1)];
    for (rules, slack) in [(Rules::Paper, 0.0), (Rules::Tuned, 0.03)] {
        let mut experiment = experiment(&datasets, &["br"]);
        experiment.protocol.missing_rates = vec![0.5];
        experiment.protocol.rules = rules;
        experiment.classifiers = vec![&Outsider];
        let results = experiment.run(&RunOptions::default()).unwrap();
        // Tuning folds are encoded apart for a classifier, and together for our methods.
        let [ours, theirs] = ["br", "outsider"].map(|m| mean(&results, 0.5, m, Metric::MicroF1));
        assert!((ours - theirs).abs() <= slack, "{rules:?}: {ours} and {theirs}");
    }
}

#[test]
fn predictions_from_a_file_score_as_the_model_that_made_them() {
    let names = ["w", "x", "y", "z"].map(String::from).into();
    let data = dataset("a", 1).data.with_label_names(names).unwrap();
    let (test_sets, datasets) = ([data.clone()], [NamedDataset { name: "a".into(), data }]);
    let model = Model::fit(&datasets[0].data, &method("ml-knn")).unwrap();
    // The columns are in another order than the labels.
    let names: Vec<&str> = model.label_names().iter().rev().map(String::as_str).collect();
    let mut text = names.join(",");
    for row in model.predict(&test_sets[0]).unwrap().labels.iter_rows() {
        let cells: Vec<&str> = row.iter().rev().map(|&yes| if yes { "1" } else { "0" }).collect();
        text += &format!("\n{}", cells.join(","));
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("0.csv"), text).unwrap();
    let files = |file: &str| {
        let pattern = folder.path().join(file).display().to_string();
        vec![PredictionFiles { name: "mine".into(), pattern }]
    };

    let mut experiment = experiment(&datasets, &["ml-knn"]);
    experiment.test_sets = &test_sets;
    experiment.protocol.splits = Splits::Given { repeats: 1 };
    experiment.predictions = files("0.csv");
    assert!(experiment.validate().unwrap_err().to_string().contains("{missing}"));

    experiment.predictions = files("{missing}.csv");
    let results = experiment.run(&RunOptions::default()).unwrap();
    let [ours, theirs] = ["ml-knn", "mine"].map(|m| mean(&results, 0.0, m, Metric::MacroF1));
    assert_eq!(ours, theirs);
    assert!(results.case("a", 0.3, "mine").unwrap().failures().all(|why| why.contains("0.3.csv")));
    assert_eq!(results.failed(), 1);
}

#[test]
fn a_schedule_its_jobs_and_their_outcomes_survive_being_sent_away() {
    fn sent<T: Serialize + DeserializeOwned>(value: &T) -> T {
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
    }
    let datasets = [dataset("a", 1)];
    let experiment = experiment(&datasets, &["br", "ml-knn"]);
    let schedule = sent(&Schedule::new(&experiment).unwrap());
    let run = |job: Job| -> Outcome { sent(&sent(&job).run(&datasets[job.dataset].data, None)) };
    let away = schedule.results(schedule.jobs().map(run));
    let here = experiment.run(&RunOptions::default()).unwrap();
    for (rate, method) in [(0.0, "br"), (0.3, "ml-knn")] {
        let metric = Metric::AveragePrecision;
        assert_eq!(mean(&away, rate, method, metric), mean(&here, rate, method, metric));
    }
}
