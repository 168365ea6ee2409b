//! `split` and `convert`.

use serde_json::Value;

use crate::scratch::{Scratch, assert_mentions};

fn positives(info: &Value) -> u64 {
    info["label_counts"].as_array().unwrap().iter().filter_map(Value::as_u64).sum()
}

fn sorted_rows(scratch: &Scratch, files: &[&str]) -> Vec<String> {
    let text: String = files.iter().map(|file| scratch.read(file).replace('"', "")).collect();
    let mut rows: Vec<_> =
        text.lines().filter(|row| row.starts_with("P-")).map(String::from).collect();
    rows.sort();
    rows
}

#[test]
fn the_parts_hold_every_row_once_and_unchanged() {
    let scratch = Scratch::new();
    let rows = sorted_rows(&scratch, &["pets.csv"]);
    scratch.ok("split pets.csv --tags tags --out one --test 0.2");
    assert_eq!(sorted_rows(&scratch, &["one/train.csv", "one/test.csv"]), rows);
    assert_eq!(sorted_rows(&scratch, &["one/test.csv"]).len(), 12);

    scratch.ok("split pets.csv --tags tags --out folds --folds 2 --sampling random");
    assert_eq!(scratch.list("folds"), ["test-1.csv", "test-2.csv", "train-1.csv", "train-2.csv"]);
    assert_eq!(sorted_rows(&scratch, &["folds/test-1.csv", "folds/test-2.csv"]), rows);
}

#[test]
fn labels_are_hidden_in_training_rows_only() {
    let scratch = Scratch::new();
    scratch.ok("split pets.csv --tags tags --out all");
    let printed = scratch.ok("split pets.csv --tags tags --out some --missing 0.9");
    assert_eq!(scratch.read("some/test.csv"), scratch.read("all/test.csv"));

    let [all, some] = ["all", "some"]
        .map(|dir| scratch.json(&format!("info {dir}/train.csv --tags tags --json")));
    assert_eq!(some["unknown_labels"], all["unknown_labels"]);
    assert_eq!(positives(&some), 45 - all["untagged_rows"].as_u64().unwrap());
    let hidden = 100.0 * (1.0 - positives(&some) as f64 / positives(&all) as f64);
    assert_mentions(&printed.stderr, &format!("{hidden:.1}% of the positive labels hidden"));
}

#[test]
fn converted_files_train_the_same_model() {
    let scratch = Scratch::with_model();
    let expected = scratch.ok("predict model.mlc pets.csv --scores").stdout;
    for (file, labels) in [("pets.jsonl", "--tags tags"), ("pets.arff.gz", "")] {
        scratch.ok(&format!("convert pets.csv {file} --tags tags"));
        scratch.ok(&format!("train {file} {labels} -o again.mlc"));
        assert_eq!(scratch.ok(&format!("predict again.mlc {file} --scores")).stdout, expected);
    }
    let printed = scratch.ok("convert pets.csv - --format jsonl --tags tags").stdout;
    assert_eq!(printed, scratch.read("pets.jsonl"));
}

#[test]
fn a_format_that_would_lose_values_leaves_no_file() {
    let scratch = Scratch::new();
    scratch.fails(1, "convert pets.csv pets.svm --tags tags --ignore sound", "unknown");
    assert_eq!(scratch.list("."), ["pets.csv"]);
}
