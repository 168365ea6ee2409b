use mlc::metrics::Metric;
use mlc_experiment::{Outcome, Results, RunOptions};
use tempfile::tempdir;

use crate::{dataset, experiment};

/// Results in which the three methods have the micro-F1 that `score(data set, method)` gives.
fn staged(datasets: u64, score: impl Fn(usize, usize) -> f64) -> Results {
    let datasets: Vec<_> = (0..datasets).map(|seed| dataset(&format!("set{seed}"), seed)).collect();
    let mut experiment =
        experiment(&datasets, &["ml-knn", "ml-knn neighbours=3", "ml-knn neighbours=5"]);
    experiment.metrics = vec![Metric::MicroF1];
    let mut results = experiment.run(&RunOptions::default()).unwrap();
    for (index, case) in results.cases.iter_mut().enumerate() {
        for outcome in &mut case.splits {
            let Outcome::Done(done) = outcome else { panic!("{outcome:?}") };
            done.scores.insert("micro_f1".into(), score(index / 6, index % 3));
        }
    }
    results
}

#[test]
fn five_data_sets_are_ranked_one_block_each() {
    // The last method always wins, and the first beats the second on all sets but one.
    let results = staged(5, |set, method| [0.5, if set == 0 { 0.625 } else { 0.25 }, 0.75][method]);
    let text = results.ranking().to_markdown();
    assert!(text.contains("| Micro-F1 | 2.20 | 2.80 | **1.00** | 8.4 | 0.015 |"), "{text}");
    assert!(
        text.contains("| ML-kNN neighbours=5 | ML-kNN | 0.250 | 5 | 0 | 0.062 | 0.188 |"),
        "{text}"
    );
    assert!(text.contains("too few data sets"), "{text}");
}

#[test]
fn a_method_with_a_failed_split_has_no_mean_and_no_rank() {
    let mut results = staged(1, |_, method| [0.25, 0.5, 0.75][method]);
    results.cases[2].splits[0] = Outcome::Failed("diverged".into());
    let text = results.report().to_markdown();
    assert!(text.contains("| 0.250 ± 0.000 | **0.500** ± 0.000 | 1 of 2 failed |"), "{text}");
    assert!(text.contains("| Micro-F1 | 2.00 | **1.00** |"), "{text}");
    assert!(text.contains("not all their jobs are done: ML-kNN neighbours=5."), "{text}");
    assert!(text.contains("p-values are optimistic"), "{text}");
}

#[test]
fn origins_and_achieved_rates_are_shown_and_results_read_back() {
    let datasets = [dataset("a", 1)];
    let results = experiment(&datasets, &["kcefl", "lcfm"]).run(&RunOptions::default()).unwrap();
    let folder = tempdir().unwrap();
    results.write(folder.path()).unwrap();
    results.report().write(folder.path()).unwrap();
    assert_eq!(Results::read(folder.path()).unwrap(), results);

    let read = |file: &str| std::fs::read_to_string(folder.path().join(file)).unwrap();
    let tables = ["tables/results-a.csv", "tables/ranks.csv", "tables/pairs.csv", "results.csv"];
    let figures = ["figures/scores-a.svg", "figures/critical-difference.svg"];
    for file in tables.into_iter().chain(figures).chain(["report.tex", "report.html"]) {
        let text = read(file);
        assert!(text.contains("kCeFL (tuned)") && text.contains("LCFM (reconstruction)"), "{file}");
        assert!(!text.contains("kCeFL,") && !text.contains("LCFM,"), "{file}");
        assert!(!text.contains("(ours)"), "{file}");
    }
    assert!(read("report.md").contains("% hidden)"));
    assert_eq!(read("results.csv").lines().count(), 1 + 8);
}
