use std::fs;

use mlc::metrics::Metric;
use mlc_experiment::{Baseline, NamedDataset, Results, RunOptions};
use tempfile::tempdir;

use crate::{dataset, experiment, unlabelled};

fn run(dataset: NamedDataset, methods: &[&str]) -> Results {
    experiment(&[dataset], methods).run(&RunOptions::default()).unwrap()
}

/// The data set `a`, with each row given another row's labels.
fn spoiled() -> NamedDataset {
    let NamedDataset { name, data } = dataset("a", 1);
    let reversed: Vec<usize> = (0..data.rows()).rev().collect();
    NamedDataset { name, data: data.with_labels(data.labels().select_rows(&reversed)).unwrap() }
}

#[test]
fn the_same_run_passes_a_saved_baseline() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("baseline.json");
    Baseline::of(&run(dataset("a", 1), &["br"]), 0.0).unwrap().save(&path).unwrap();
    let check = Baseline::load(&path).unwrap().check(&run(dataset("a", 1), &["br"])).unwrap();
    assert!(check.passed());
    assert_eq!(check.to_string(), "12 scores compared with the baseline: 0 worse, 0 better");
}

#[test]
fn a_worse_result_fails_and_a_better_one_is_only_named() {
    let (good, bad) = (run(dataset("a", 1), &["br"]), run(spoiled(), &["br"]));
    let check = Baseline::of(&good, 0.02).unwrap().check(&bad).unwrap();
    assert!(!check.passed());
    let moved = |metric| check.worse.iter().find(|moved| moved.metric == metric).unwrap();
    assert!(moved(Metric::MicroF1).after < moved(Metric::MicroF1).before);
    assert!(moved(Metric::HammingLoss).after > moved(Metric::HammingLoss).before);
    assert!(check.to_string().starts_with("worse: br on a at missing rate 0: "), "{check}");
    assert_eq!(check.changed_data, ["a"]);

    let reverse = Baseline::of(&bad, 0.02).unwrap().check(&good).unwrap();
    assert!(reverse.passed());
    assert_eq!(reverse.better.len(), check.worse.len());
    assert!(Baseline::of(&good, 0.9).unwrap().check(&bad).unwrap().passed());
}

#[test]
fn a_failed_job_neither_passes_nor_becomes_a_baseline() {
    let baseline = Baseline::of(&run(dataset("blank", 1), &["br"]), 0.02).unwrap();
    let failed = run(unlabelled(), &["br"]);
    assert!(!baseline.check(&failed).unwrap().passed());
    assert!(Baseline::of(&failed, 0.02).is_err());
}

#[test]
fn it_never_passes_by_comparing_nothing_or_other_splits() {
    let mut results = run(dataset("a", 1), &["br", "ml-knn"]);
    let baseline = Baseline::of(&results, 0.02).unwrap();
    let error = baseline.check(&run(dataset("b", 1), &["br"])).unwrap_err();
    assert!(error.to_string().contains("no case of this run"));

    let partial = baseline.check(&run(dataset("a", 1), &["br", "ml-knn neighbours=3"])).unwrap();
    assert_eq!((partial.compared, partial.new.len(), partial.not_run.len()), (12, 2, 2));

    results.protocol.seed = 7;
    assert!(baseline.check(&results).unwrap_err().to_string().contains("(seed 7, "));
}

#[test]
fn foreign_and_newer_files_are_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("baseline.json");
    for (content, reason) in [
        (r#"{"format": "mlc-results", "version": 1}"#, "it holds mlc-results"),
        (r#"{"format": "mlc-baseline", "version": 2}"#, "it has version 2"),
        (r#"{"format": "mlc-basel"#, "line 1"),
    ] {
        fs::write(&path, content).unwrap();
        let error = Baseline::load(&path).unwrap_err().to_string();
        assert!(error.contains("baseline.json") && error.contains(reason), "{error}");
    }
}
