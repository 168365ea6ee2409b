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

#[test]
fn hiding_changes_only_the_hidden_cells_and_needs_no_split() {
    let scratch = Scratch::new();
    let row = |row: usize| {
        format!(
            "R-{row}; {row},50 €;{};{}\r\n",
            ["Yes", "Yes", "No"][row % 3],
            ["Yes", "No"][row % 2]
        )
    };
    let sheet = format!("id;price;a;b\r\n{}", (0..30).map(row).collect::<String>());
    scratch.write("sheet.csv", &sheet);
    scratch.ok("split sheet.csv --labels a,b --out hidden --test 0 --missing 0.2");
    assert_eq!(scratch.list("hidden"), ["train.csv"]);
    let hidden = scratch.read("hidden/train.csv");
    assert_eq!(hidden.replace("Yes", "No"), sheet.replace("Yes", "No"));
    assert_eq!([&sheet, &hidden].map(|text| text.matches("Yes").count()), [35, 28]);
}

#[test]
fn groups_stay_together_and_test_rows_come_later() {
    let scratch = Scratch::new();
    let row = |row: usize| format!("g{},{},{},t{}\n", row % 8, 2000 + row, row * 7 % 40, row % 3);
    scratch.write("a.csv", format!("shop,year,x,tags\n{}", (0..40).map(row).collect::<String>()));
    let column = |file: &str, col: usize| -> Vec<String> {
        scratch
            .read(file)
            .lines()
            .skip(1)
            .map(|line| line.split(',').nth(col).unwrap().to_owned())
            .collect()
    };
    scratch.ok("split a.csv --tags tags --group shop --out g");
    assert!(column("g/test.csv", 0).iter().all(|shop| !column("g/train.csv", 0).contains(shop)));
    scratch.ok("split a.csv --tags tags --time year --out t");
    assert_eq!(
        column("t/test.csv", 1),
        (2030..2040).map(|year| year.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn earlier_folds_are_removed_and_other_files_kept() {
    let scratch = Scratch::new();
    scratch.ok("split pets.csv --tags tags --out folds --folds 4");
    scratch.write("folds/train.csv", "mine");
    scratch.write("folds/test-2024.csv", "mine");
    assert_mentions(
        &scratch.ok("split pets.csv --tags tags --out folds --folds 2").stderr,
        "removed 4 files",
    );
    assert_eq!(
        scratch.list("folds"),
        ["test-1.csv", "test-2.csv", "test-2024.csv", "train-1.csv", "train-2.csv", "train.csv"]
    );
}
