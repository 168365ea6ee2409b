//! `tag`, and the options of `predict` and `suggest` that go with it.

use serde_json::json;

use crate::scratch::{Scratch, assert_mentions};

#[test]
fn the_sheet_comes_back_as_typed_and_a_second_run_changes_nothing() {
    let scratch = Scratch::new();
    let summary = scratch.ok("tag pets.csv --tags tags -o once.csv").stderr;
    assert_mentions(&summary, "to 6 rows");
    assert!(!summary.contains("left out"), "{summary}");
    let (sheet, once) = (scratch.read("pets.csv"), scratch.read("once.csv"));
    assert_eq!(sheet.lines().count(), once.lines().count());
    assert!(sheet.lines().zip(once.lines()).all(|(old, new)| new.starts_with(&format!("{old},"))));
    assert_mentions(&once, "tags,mlc_tags,mlc_added,mlc_maybe,mlc_doubt,mlc_why,mlc_review\n");
    assert_mentions(&once, "P-9,woof,4.5,,dog,dog,,,");
    assert_mentions(&once, "dog: sound = woof");

    scratch.ok("tag once.csv --tags tags -o twice.csv");
    assert_eq!(scratch.read("twice.csv"), once);
    scratch.fails(2, "tag once.csv --tags tags -o once.csv", "would replace an input");
}

#[test]
fn a_file_with_no_header_gets_one_so_that_no_run_learns_from_the_new_columns() {
    let scratch = Scratch::new();
    scratch.write("bare.csv", scratch.read("pets.csv").split_once('\n').unwrap().1);
    assert_mentions(
        &scratch.ok("tag bare.csv --no-header --tags 4 -o once.csv").stderr,
        "a header",
    );
    assert!(scratch.read("once.csv").starts_with("1,2,3,4,mlc_tags,"));
    scratch.ok("tag once.csv --tags 4 -o twice.csv");
    assert_eq!(scratch.read("twice.csv"), scratch.read("once.csv"));
}

#[test]
fn every_format_holds_the_same_tags() {
    let scratch = Scratch::new();
    scratch.ok("tag pets.csv --tags tags -o direct.jsonl");
    let added = |file: &str| {
        let rows = scratch.read(file);
        let rows = rows.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        Vec::from_iter(rows.map(|row| row["mlc_added"].clone()))
    };
    assert_eq!(added("direct.jsonl")[9], json!(["dog"]));
    for format in ["tsv", "parquet", "xlsx"] {
        scratch.ok(&format!("tag pets.csv --tags tags -o sheet.{format}"));
        scratch.ok(&format!("tag sheet.{format} --tags tags -o again.jsonl"));
        assert_eq!(added("again.jsonl"), added("direct.jsonl"), "{format}");
    }
}

#[test]
fn a_model_tags_a_sheet_and_keeps_tags_that_it_never_saw() {
    let scratch = Scratch::with_model();
    scratch.write(
        "new.csv",
        "pet,sound,weight,tags\nN-1,meow,3,\nN-2,woof,4,dog;old\nN-3,meow,900,\n",
    );
    let summary = scratch.ok("tag new.csv --model model.mlc -o out.csv").stderr;
    let sheet = scratch.read("out.csv");
    assert_mentions(&sheet, "N-1,meow,3,,cat,cat,");
    assert_mentions(&sheet, "dog;old");
    assert_mentions(&sheet, "N-3,meow,900,,,,");
    assert_mentions(&summary, "no sure tags: 1 row");
}

#[test]
fn predict_keeps_to_a_precision_and_gives_reasons() {
    let scratch = Scratch::with_model();
    let rows =
        scratch.json_lines("predict model.mlc pets.csv --precision 0.9 --explain --format jsonl");
    assert_eq!(rows[9]["labels"], json!(["dog"]));
    assert_mentions(rows[9]["why"].as_str().unwrap(), "dog: sound = woof");
    let printed = scratch.ok("predict model.mlc pets.csv --precision 0.9999");
    assert_mentions(&printed.stderr, "out of reach");
    assert!(!printed.stdout.contains("dog"));

    scratch.ok("train pets.csv --tags tags --method br -o br.mlc");
    scratch.fails(1, "predict br.mlc pets.csv --precision 0.9", "--optimize");
}

#[test]
fn suggest_finds_a_wrong_tag_and_marks_cells_that_say_no() {
    let scratch = Scratch::new();
    scratch.write(
        "pets.csv",
        scratch.read("pets.csv").replace("P-0,meow,1.5,cat", "P-0,meow,1.5,dog"),
    );
    let suggest = |options| {
        scratch.json_lines(&format!("suggest pets.csv --tags tags --format jsonl {options}"))
    };
    let wrong = &suggest("--wrong --top 1")[0];
    assert_eq!((&wrong["id"], &wrong["label"]), (&json!("P-0"), &json!("dog")));
    let forgotten = &suggest("--tagged-only --top 1")[0];
    assert_eq!((&forgotten["id"], &forgotten["cell"]), (&json!("P-0"), &json!("no")));
    assert!(suggest("--unknown-only").iter().all(|found| found["cell"] == "unknown"));
}

#[test]
fn what_reading_skipped_is_shown_before_an_error() {
    let scratch = Scratch::new();
    scratch.write("titled.csv", format!("Pets\n\n{}", scratch.read("pets.csv")));
    scratch.fails(1, "tag titled.csv --tags kind -o out.csv", "the table starts on line 3");
}
