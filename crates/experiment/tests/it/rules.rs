//! What the default rules hold equal, and what the papers' rules do not.

use mlc::metrics::Metric;
use mlc_experiment::{Baseline, NamedDataset, Results, Rules, RunOptions, Schedule};

use crate::{dataset, experiment, method};

fn run(rules: Rules) -> Results {
    let datasets = [dataset("a", 1)];
    let mut experiment = experiment(&datasets, &["br"]);
    experiment.protocol.missing_rates = vec![0.5];
    experiment.protocol.rules = rules;
    experiment.tuned_methods = vec![method("br")];
    experiment.run(&RunOptions::default()).unwrap()
}

#[test]
fn every_method_is_tuned_unless_the_papers_rules_are_asked_for() {
    let (tuned, paper) = (run(Rules::default()), run(Rules::Paper));
    let f1 = |results: &Results, method| {
        results.case("a", 0.5, method).unwrap().score(Metric::MicroF1).unwrap().mean
    };
    assert_eq!(f1(&tuned, "br"), f1(&tuned, "br tuned"));
    assert!(f1(&paper, "br") + 0.05 < f1(&paper, "br tuned"));
    assert!(tuned.describe().contains("every method tuned for micro-f1"));
    assert!(paper.describe().contains("the papers' rules"));
    assert!(paper.report().to_text().contains("BR (tuned)"));

    let refusal = Baseline::of(&paper, 0.02).unwrap().check(&tuned).unwrap_err();
    assert!(refusal.to_string().contains("the papers' rules"), "{refusal}");
}

#[test]
fn copies_stay_on_one_side_unless_the_papers_rules_are_asked_for() {
    let NamedDataset { name, data } = dataset("a", 1);
    let (rows, twice) = (data.rows(), Vec::from_iter((0..data.rows()).chain(0..data.rows())));
    let datasets = [NamedDataset { name, data: data.select_rows(&twice) }];
    let leaks = |rules| {
        let mut experiment = experiment(&datasets, &["br"]);
        experiment.protocol.rules = rules;
        Schedule::new(&experiment).unwrap().jobs().any(|job| {
            job.test_rows.iter().any(|row| job.train_rows.contains(&((row + rows) % (2 * rows))))
        })
    };
    assert!(!leaks(Rules::Tuned) && leaks(Rules::Paper));
}

#[test]
fn scores_are_plotted_against_the_share_really_hidden() {
    let datasets = [dataset("a", 1)];
    let mut experiment = experiment(&datasets, &["ml-knn"]);
    experiment.protocol.missing_rates = vec![0.0, 1.0];
    let results = experiment.run(&RunOptions::default()).unwrap();
    let x = &results.chart(&["a"], &[Metric::MicroF1]).panels[0].x;
    // Each row keeps one label.
    let most = 1.0 - 1.0 / results.datasets[0].labels_per_row;
    assert!(x[0] == 0.0 && (x[1] - most).abs() < 0.1, "{x:?} for {most}");
}
