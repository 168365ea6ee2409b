use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use mlc::metrics::Metric;
use mlc::splits::{hide_labels, random_split};
use mlc::{Model, Target};
use mlc_experiment::{Experiment, Progress, Results, Rules, RunOptions, Shard, Splits};
use tempfile::tempdir;

use crate::{dataset, experiment, method, unlabelled};

/// The results, and how many of this shard's jobs were found in the store.
fn run_stored(experiment: &Experiment<'_>, store: &Path, shard: Option<&str>) -> (Results, usize) {
    let seen = Mutex::new(Vec::new());
    let options = RunOptions {
        store: Some(store.into()),
        shard: shard.map(|shard| shard.parse().unwrap()),
        progress: Some(&|progress: Progress| seen.lock().unwrap().push(progress)),
    };
    let results = experiment.run(&options).unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.iter().map(|progress| progress.done).eq(seen[0].done..=seen[0].total));
    (results, seen[0].done)
}

fn scores(results: &Results) -> Vec<BTreeMap<String, f64>> {
    let outcomes = results.cases.iter().flat_map(|case| &case.splits);
    outcomes.map(|outcome| outcome.measurement().unwrap().scores.clone()).collect()
}

#[test]
fn a_job_hides_training_labels_and_scores_untouched_test_rows() {
    let datasets = [dataset("a", 1)];
    let results = experiment(&datasets, &["br"]).run(&RunOptions::default()).unwrap();

    let data = &datasets[0].data;
    let split = random_split(data.rows(), 0.25, 0).unwrap();
    let train = data.select_rows(&split.train);
    let mut labels = train.labels().to_dense();
    let hidden = hide_labels(labels.as_mut_slice(), 4, 0.3, 0).unwrap();
    let model = Model::fit(
        &train.with_labels(mlc::data::Labels::from_dense(&labels)).unwrap(),
        &method("br"),
    )
    .unwrap();
    let report = model.evaluate(&data.select_rows(&split.test)).unwrap().report;

    let job = results.case("a", 0.3, "br").unwrap().splits[0].measurement().unwrap();
    assert!(hidden > 0.2);
    assert_eq!(job.achieved_rate, hidden);
    assert_eq!(
        Metric::ALL.map(|metric| job.score(metric)),
        Metric::ALL.map(|metric| report.get(metric))
    );
}

#[test]
fn scores_do_not_depend_on_the_threads() {
    let datasets = [dataset("a", 1)];
    let experiment = experiment(&datasets, &["kcefl"]);
    let with_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        scores(&pool.install(|| experiment.run(&RunOptions::default())).unwrap())
    };
    assert_eq!(with_threads(1), with_threads(3));
    assert_eq!(with_threads(1), with_threads(8));
}

#[test]
fn a_run_resumes_and_repeats_only_what_is_lost_or_damaged() {
    let (store, datasets) = (tempdir().unwrap(), [dataset("a", 1)]);
    let experiment = experiment(&datasets, &["br"]);
    let (first, _) = run_stored(&experiment, store.path(), None);
    assert_eq!(run_stored(&experiment, store.path(), None), (first.clone(), 4));

    let mut files = fs::read_dir(store.path()).unwrap().map(|entry| entry.unwrap().path());
    let (lost, damaged) = (files.next().unwrap(), files.next().unwrap());
    fs::remove_file(lost).unwrap();
    fs::write(damaged, "{\"format\": \"mlc-j").unwrap();
    let (resumed, reused) = run_stored(&experiment, store.path(), None);
    assert_eq!((scores(&resumed), reused), (scores(&first), 2));
}

#[test]
fn a_result_is_reused_only_for_the_same_inputs() {
    let store = tempdir().unwrap();
    let (original, renamed, edited) = ([dataset("a", 1)], [dataset("b", 1)], [dataset("a", 2)]);
    let reused = |datasets, change: fn(&mut Experiment<'_>)| {
        let mut experiment = experiment(datasets, &["ml-knn"]);
        change(&mut experiment);
        run_stored(&experiment, store.path(), None).1
    };
    assert_eq!(reused(&original, |_| {}), 0);
    assert_eq!(reused(&renamed, |_| {}), 4);
    assert_eq!(reused(&edited, |_| {}), 0);
    assert_eq!(reused(&original, |e| e.methods = vec![method("ml-knn neighbours=3")]), 0);
    assert_eq!(reused(&original, |e| e.protocol.seed = 1), 0);
    assert_eq!(reused(&original, |e| e.protocol.rules = Rules::Tuned), 0);
    assert_eq!(reused(&original, |e| e.protocol.stratified = true), 0);
    assert_eq!(reused(&original, |e| e.protocol.optimize = Some(Target::MacroF1)), 0);
    assert_eq!(reused(&original, |e| e.protocol.splits = Splits::Folds(2)), 0);
    assert_eq!(reused(&original, |e| e.protocol.missing_rates = vec![0.3, 0.1]), 2);
    let more_repeats = |e: &mut Experiment<'_>| {
        e.protocol.splits = Splits::Random { repeats: 3, test_fraction: 0.25 }
    };
    assert_eq!(reused(&original, more_repeats), 4);
}

/// Runs itself twice more: as a copy of this executable, and as that copy with a byte added.
#[test]
#[cfg(target_os = "linux")]
fn another_build_reuses_nothing() {
    const STORE: &str = "MLC_TEST_STORE";
    if let Some(store) = std::env::var_os(STORE) {
        run_stored(&experiment(&[dataset("a", 1)], &["br"]), store.as_ref(), None);
        return;
    }
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let store = scratch.path().join("jobs");
    let files_after = |name: &str, suffix: &[u8]| {
        let (original, copy) = (std::env::current_exe().unwrap(), scratch.path().join(name));
        fs::copy(&original, &copy).unwrap();
        fs::write(&copy, [&fs::read(original).unwrap(), suffix].concat()).unwrap();
        let mut command = std::process::Command::new(copy);
        command.arg("another_build_reuses_nothing").env(STORE, &store);
        // A process that another test is starting can hold the new file open for a moment.
        let busy = |error: &std::io::Error| error.kind() == std::io::ErrorKind::ExecutableFileBusy;
        let run =
            std::iter::repeat_with(|| command.output()).find(|run| !run.as_ref().is_err_and(busy));
        assert!(run.unwrap().unwrap().status.success());
        fs::read_dir(&store).unwrap().count()
    };
    assert_eq!(files_after("first", b""), 4);
    assert_eq!(files_after("same", b""), 4);
    assert_eq!(files_after("changed", b"\0"), 8);
}

#[test]
fn shards_cover_the_grid_once() {
    let (store, datasets) = (tempdir().unwrap(), [dataset("a", 1)]);
    let experiment = experiment(&datasets, &["br", "ml-knn"]);
    for (shard, pending) in [("1/3", 5), ("2/3", 2), ("3/3", 0)] {
        let (results, reused) = run_stored(&experiment, store.path(), Some(shard));
        assert_eq!((results.pending(), reused), (pending, 0));
        assert_eq!(results.report().to_text().contains("not run"), pending > 0);
    }
    let (collected, reused) = run_stored(&experiment, store.path(), None);
    assert_eq!(reused, 8);
    assert_eq!(scores(&collected), scores(&experiment.run(&RunOptions::default()).unwrap()));
}

#[test]
fn a_shard_counts_from_one() {
    for bad in ["0/4", "5/4", "1/0", "2", "a/b"] {
        assert!(bad.parse::<Shard>().unwrap_err().to_string().contains("i from 1 to n"));
    }
}

#[test]
fn failed_jobs_are_shown_and_tried_again_while_the_rest_go_on() {
    let (store, datasets) = (tempdir().unwrap(), [unlabelled(), dataset("a", 1)]);
    let experiment = experiment(&datasets, &["br"]);
    let (results, _) = run_stored(&experiment, store.path(), None);
    assert_eq!(results.failed(), 4);
    assert!(results.case("a", 0.3, "br").unwrap().score(Metric::MicroF1).is_some());
    let report = results.report().to_markdown();
    assert!(report.contains("| Micro-F1 ↑ | failed |"), "{report}");
    assert!(report.contains("on blank, 4 jobs:** cannot train"), "{report}");
    assert_eq!(run_stored(&experiment, store.path(), None).1, 4);
}

#[test]
fn a_senseless_experiment_is_refused_before_it_runs() {
    let (one, twice) = ([dataset("a", 1)], [dataset("a", 1), dataset("a", 2)]);
    let refusal = |datasets, change: fn(&mut Experiment<'_>)| {
        let mut experiment = experiment(datasets, &["br"]);
        change(&mut experiment);
        experiment.run(&RunOptions::default()).unwrap_err().to_string()
    };
    assert_eq!(refusal(&twice[..], |_| {}), "the data set `a` is given twice");
    assert_eq!(refusal(&one, |e| e.methods.push(method("br"))), "the method `br` is given twice");
    assert_eq!(refusal(&one, |e| e.methods.clear()), "an experiment needs at least one method");
    assert!(refusal(&one, |e| e.protocol.missing_rates = vec![20.0]).contains("rate is 20"));
    assert_eq!(refusal(&one, |e| e.protocol.splits = Splits::Folds(49)), "cannot split a");
}
