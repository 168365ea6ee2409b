//! `compare`: reports, resuming, shards and the baseline.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::scratch::{Scratch, assert_mentions, expect_exit};

const COMPARE: &str = "compare pets.csv --tags tags --methods br,ml-knn";

/// The printed report, less the timings.
fn scores(report: &str) -> Vec<Vec<&str>> {
    let lines = report.lines().filter(|line| !line.contains(", s ↓"));
    lines.map(|line| line.split_whitespace().collect()).collect()
}

#[test]
fn the_report_has_a_column_for_each_setting_tried() {
    let scratch = Scratch::new();
    let sweep = "--set ml-knn.neighbours=3 --set ml-knn.neighbours=7";
    let report = scratch
        .ok(&format!("{COMPARE} {sweep} --folds 2 --missing 0,0.2 --metrics coverage --out out"));
    for part in ["neighbours=3", "neighbours=7", "2 random folds", "Coverage ↓"] {
        assert_mentions(&report.stdout, part);
    }
    assert_eq!(scratch.list("out/jobs").len(), 3 * 2 * 2);
    for file in ["report.html", "report.md", "report.tex", "report.json", "results.csv"] {
        assert_mentions(&scratch.read(&format!("out/{file}")), "pets");
    }
}

#[test]
fn a_killed_run_resumes_without_repeating_a_job() {
    let scratch = Scratch::new();
    let command = format!("{COMPARE} --repeats 150 --threads 1");
    let jobs = || -> Vec<_> {
        let names = scratch.list("out/jobs").into_iter().filter(|name| name.ends_with(".json"));
        let saved_at = |name: &str| fs::metadata(scratch.path("out/jobs").join(name))?.modified();
        names.map(|name| (saved_at(&name).unwrap(), name)).collect()
    };
    let mut run =
        scratch.command(&format!("{command} --out out")).stdout(Stdio::null()).spawn().unwrap();
    while scratch.list("out/jobs").len() < 4 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let before = jobs();
    assert!((1..300).contains(&before.len()), "{} jobs ended before the kill", before.len());

    let resumed = scratch.ok(&format!("{command} --out out")).stdout;
    let after = jobs();
    assert!(after.len() == 300 && before.iter().all(|job| after.contains(job)));
    assert_eq!(scores(&resumed), scores(&scratch.ok(&command).stdout));
}

#[test]
fn shards_share_the_jobs() {
    let scratch = Scratch::new();
    let first = scratch.ok(&format!("{COMPARE} --out out --shard 1/2"));
    assert_eq!(first.stdout, "");
    assert_mentions(&first.stderr, "5 jobs");
    assert_eq!(scratch.list("out"), ["jobs"]);

    scratch.ok(&format!("{COMPARE} --out out --shard 2/2"));
    assert_eq!(scratch.list("out/jobs").len(), 10);
    let collected = scratch.ok(&format!("{COMPARE} --out out")).stdout;
    assert_eq!(scores(&collected), scores(&scratch.ok(COMPARE).stdout));
}

#[test]
fn the_baseline_passes_the_same_data_and_fails_worse() {
    let scratch = Scratch::new();
    let gate = format!("{COMPARE} --baseline base.json");
    scratch.fails(1, &gate, "--bless");
    scratch.ok(&format!("{gate} --bless"));
    assert_mentions(&scratch.ok(&gate).stderr, "0 worse");

    scratch.write("pets.csv", scratch.read("pets.csv").replace("woof", "meow"));
    let blessed = scratch.read("base.json");
    scratch.fails(1, &format!("{gate} --quiet"), "worse: br on pets");
    let (_, closed) = std::io::pipe().unwrap();
    expect_exit(1, scratch.command(&gate).stdout(closed));
    assert_eq!(scratch.read("base.json"), blessed);
}

#[test]
fn failed_jobs_are_reported_and_fail_the_run() {
    let scratch = Scratch::new();
    scratch.write("bare.csv", "x,tags\n1.5,a;b\n2.5,\n0.5,\n3.5,\n");
    let mut command = scratch.command("compare pets.csv bare.csv --tags tags --methods br");
    let printed = expect_exit(1, &mut command);
    assert_mentions(&printed.stdout, "Results on pets");
    assert_mentions(&printed.stderr, "jobs failed");
}

#[test]
fn a_baseline_is_checked_under_the_rules_that_it_was_blessed_with() {
    let scratch = Scratch::new();
    let gate = format!("{COMPARE} --missing 0.4 --baseline base.json");
    scratch.ok(&format!("{gate} --paper-rules --bless --tolerance 0"));
    let printed = scratch.ok(&gate);
    assert_mentions(&printed.stdout, "the papers' rules");
    assert_mentions(&printed.stderr, "0 worse, 0 better");
}

#[test]
fn another_tools_predictions_stand_beside_ours_on_a_given_test_file() {
    let scratch = Scratch::new();
    scratch.ok("split pets.csv --tags tags --out parts");
    scratch.ok("train parts/train.csv --tags tags --method ml-knn -o model.mlc");
    scratch.ok("predict model.mlc parts/test.csv --scores -o mine.csv");
    let report = scratch
        .ok("compare parts/train.csv --tags tags --test-file parts/test.csv --methods ml-knn \
         --paper-rules --predictions mine=mine.csv");
    assert_mentions(&report.stdout, "mine (as given)");
    let row = scores(&report.stdout).into_iter().find(|row| row.contains(&"Micro-F1")).unwrap();
    assert_eq!(row[row.len() - 2], row[row.len() - 1]);
}
