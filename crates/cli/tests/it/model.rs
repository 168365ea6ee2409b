//! `train`, `predict`, `evaluate` and `suggest`.

use std::fs::{self, File};

use serde_json::json;

use crate::scratch::{Scratch, assert_mentions, expect_exit};

const NEW_PETS: &str = "weight,pet,sound\n29.5,Z-9,woof\n2.5,A-1,meow\n";

#[test]
fn train_says_what_it_read_and_how_good_it_expects_to_be() {
    let scratch = Scratch::new();
    let printed = scratch.ok("train pets.csv --tags tags -o model.mlc");
    assert_eq!(printed.stdout, "");
    assert_mentions(&printed.stderr, "60 rows with 3 labels; 6 not tagged yet");
    assert_mentions(&printed.stderr, "pet: identifier");
    assert_mentions(printed.stderr.lines().last().unwrap(), "Held-out estimate: Micro-F1");

    let negative = scratch.ok("train pets.csv --tags tags --untagged negative -o model.mlc");
    assert_mentions(&negative.stderr, "6 taken to have no label");
    assert_eq!(scratch.ok("train pets.csv --tags tags -o model.mlc --quiet").stderr, "");
}

#[test]
fn the_model_has_the_same_bytes_at_any_thread_count() {
    let scratch = Scratch::new();
    let tickets = crate::scratch::repository().join("datasets/examples/tickets.csv");
    fs::copy(tickets, scratch.path("tickets.csv")).unwrap();
    for method in ["kcefl", "ucefl --set iterations=3"] {
        let [one, two] = [1, 2].map(|threads| {
            scratch.ok(&format!(
                "train tickets.csv --tags tags -o m --threads {threads} --method {method}"
            ));
            fs::read(scratch.path("m")).unwrap()
        });
        assert!(one == two, "{method}");
    }
}

#[test]
fn predict_keeps_ids_and_order_and_matches_columns_by_name() {
    let scratch = Scratch::with_model();
    scratch.write("new.csv", NEW_PETS);
    let printed = scratch.ok("predict model.mlc new.csv").stdout.replace("large;dog", "dog;large");
    assert_eq!(printed, "id,labels\nZ-9,\"dog;large\"\nA-1,cat\n");

    let mut piped = scratch.command("predict model.mlc - -o out.jsonl");
    expect_exit(0, piped.stdin(File::open(scratch.path("new.csv")).unwrap()));
    assert!(scratch.read("out.jsonl").ends_with("{\"id\":\"A-1\",\"labels\":[\"cat\"]}\n"));
}

#[test]
fn rows_without_ids_are_numbered_in_order_however_many_there_are() {
    let scratch = Scratch::with_model();
    scratch
        .write("many.csv", "sound,weight\n".to_owned() + &"meow,2\nwoof,3\nwoof,4\n".repeat(4000));
    let rows = scratch.json_lines("predict model.mlc many.csv --format jsonl --scores");
    assert_eq!(rows.len(), 12_000);
    for (row, record) in rows.iter().enumerate() {
        assert_eq!(record["id"], row + 1);
        assert_eq!(record["labels"][0], ["cat", "dog", "dog"][row % 3]);
    }
}

#[test]
fn top_k_and_threshold_follow_the_scores() {
    let scratch = Scratch::with_model();
    let predict = |rule| {
        scratch.json_lines(&format!("predict model.mlc pets.csv --format jsonl --scores {rule}"))
    };
    for (two, above) in predict("--top-k 2").iter().zip(predict("--threshold 0.9")) {
        let scores = two["scores"].as_object().unwrap().iter();
        let mut ranked: Vec<_> =
            scores.map(|(name, score)| (name, score.as_f64().unwrap())).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        assert_eq!(two["labels"], json!([ranked[0].0, ranked[1].0]));
        let sure: Vec<_> = ranked.iter().filter(|(_, score)| *score >= 0.9).map(|r| r.0).collect();
        assert_eq!(above["labels"], json!(sure));
    }
}

#[test]
fn formulas_and_separators_stay_text() {
    let scratch = Scratch::new();
    scratch.write("odd.csv", scratch.read("pets.csv").replace("cat", "@cat"));
    scratch.ok("train odd.csv --tags tags -o model.mlc");
    scratch.write("new.csv", "pet,sound,weight\n=1+1,meow,2\n\"a,\"\"b\"\"\",meow,2\n");
    let csv = scratch.ok("predict model.mlc new.csv").stdout;
    assert_eq!(csv, "id,labels\n'=1+1,'@cat\n\"a,\"\"b\"\"\",'@cat\n");
    let json = scratch.json_lines("predict model.mlc new.csv --format jsonl");
    assert_eq!(json[0], json!({ "id": "=1+1", "labels": ["@cat"] }));
}

#[test]
fn evaluate_matches_labels_by_name_and_reports_new_ones() {
    let scratch = Scratch::with_model();
    scratch.write("test.csv", "tags,sound,weight\nDog;old,woof,2\ncat;large,meow,3\n,meow,4\n");
    let report = scratch.json("evaluate model.mlc test.csv --json --per-label");
    assert_eq!((&report["rows"], &report["micro_f1"]), (&json!(2), &json!(0.8)));
    assert_eq!(report["unseen_labels"], json!({ "old": 1 }));
    let large = &report["per_label"][2];
    assert_eq!((&large["label"], &large["false_negatives"]), (&json!("large"), &json!(1)));

    let printed = scratch.ok("evaluate model.mlc test.csv");
    assert_mentions(&printed.stdout, "0.8000");
    assert_mentions(&printed.stderr, "never saw: old (1 row)");
    scratch.write("new.csv", NEW_PETS);
    scratch.fails(1, "evaluate model.mlc new.csv", "no known labels");
}

#[test]
fn suggest_finds_a_forgotten_tag_and_covers_untagged_rows() {
    let scratch = Scratch::new();
    scratch.write(
        "pets.csv",
        scratch.read("pets.csv").replace("P-4,meow,29.5,cat;large", "P-4,meow,29.5,cat"),
    );
    let forgotten = scratch.ok("suggest pets.csv --tags tags --tagged-only --top 1").stdout;
    assert!(forgotten.starts_with("id,label,score,present,cell\nP-4,large,0."), "{forgotten}");
    assert!(forgotten.ends_with(",cat,no\n"));

    let all = scratch.json_lines("suggest pets.csv --tags tags --top 1000 --format jsonl");
    assert!(all.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
    assert!(
        all.iter().all(|found| !found["present"].as_array().unwrap().contains(&found["label"]))
    );
    assert!(all[..10].iter().any(|found| found["id"] == "P-9" && found["label"] == "dog"));
}
