//! `score`, on the forms in which tools write predictions.

use serde_json::json;

use crate::scratch::{Scratch, assert_mentions};

const TRUTH: &str = "id,x,tags\nT-1,1,red;big\nT-2,1,red\nT-3,2,blue\nT-4,2,\n";

#[test]
fn scoring_what_predict_wrote_is_evaluating() {
    let scratch = Scratch::new();
    // A label may be called like one of the output's own columns.
    scratch.write(
        "pets.csv",
        scratch.read("pets.csv").replace("large", "id").replace(",3.5,", ",30,"),
    );
    scratch.ok("train pets.csv --tags tags -o model.mlc");
    let mut evaluated = scratch.json("evaluate model.mlc pets.csv --json --per-label");
    // Propensities come from the training rows, which only the model knows.
    evaluated.as_object_mut().unwrap().retain(|key, _| !key.starts_with("psp"));
    for file in ["p.csv", "p.tsv", "p.jsonl"] {
        scratch.ok(&format!("predict model.mlc pets.csv --scores -o {file}"));
        let scored = scratch.json(&format!("score pets.csv {file} --tags tags --json --per-label"));
        assert_eq!(scored, evaluated, "{file}");
    }
}

#[test]
fn the_scores_of_candidates_rank_as_in_evaluating() {
    let scratch = Scratch::new();
    scratch.ok("train pets.csv --tags tags --method label-tree --set candidates=2 -o model.mlc");
    let mut evaluated = scratch.json("evaluate model.mlc pets.csv --json");
    evaluated.as_object_mut().unwrap().retain(|key, _| !key.starts_with("psp"));
    for file in ["p.csv", "p.jsonl", "p.parquet", "p.xlsx"] {
        scratch.ok(&format!("predict model.mlc pets.csv --scores -o {file}"));
        assert_eq!(
            scratch.json(&format!("score pets.csv {file} --tags tags --json")),
            evaluated,
            "{file}"
        );
    }
    scratch.write("truth.csv", "x,tags\n1,a\n2,b\n");
    scratch.write("p.csv", "labels,candidates,candidate_scores\na,a;b,[0.9]\nb,b,[0.8]\n");
    scratch.fails(1, "score truth.csv p.csv --tags tags", "a score for each of `candidates`");
}

#[test]
fn every_form_of_the_same_predictions_scores_the_same() {
    let scratch = Scratch::new();
    scratch.write("truth.csv", TRUTH);
    let arff = "@relation p\n@attribute big {0,1}\n@attribute blue {0,1}\n@attribute red {0,1}\n\
                @data\n0,0,1\n0,1,1\n0,0,0\n0,0,0\n";
    let forms = [
        ("lists.csv", "id,labels\nT-1,red\nT-2,red;blue\nT-3,\nT-4,big\n"),
        ("shuffled.csv", "id,tags\nT-3,\nT-9,big\nT-2,\"Blue, Red\"\nT-1,red\n"),
        ("columns.csv", "red,blue,big\n1,0,0\n1,1,0\n0,0,0\n0,0,1\n"),
        (
            "pandas.csv",
            ",red,blue,big\n0,1.0,0.0,0.0\n1,1.0,1.0,0.0\n2,0.0,0.0,0.0\n3,0.0,0.0,1.0\n",
        ),
        ("scores.csv", "red;blue;big\n0,9;0,1;0,4\n0,8;0,5;0\n0,1;0,2;0,3\n0;0;1\n"),
        (
            "p.jsonl",
            "{\"labels\":[\"red\"]}\n{\"labels\":[\"red\",\"blue\"]}\n{\"labels\":[]}\n{}\n",
        ),
        ("p.arff", arff),
    ];
    for (name, content) in forms {
        scratch.write(name, content);
        // Two found, two missed and one wrong, of nine known cells.
        let report = scratch.json(&format!("score truth.csv {name} --tags tags --json"));
        assert_eq!(report["micro_f1"], 4.0 / 7.0, "{name}");
        assert_eq!(report["hamming_loss"], 3.0 / 9.0, "{name}");
        assert_eq!(report["micro_auc"].is_number(), name == "scores.csv", "{name}");
    }
    let lower = scratch.json("score truth.csv scores.csv --tags tags --json --threshold 0.35");
    assert_eq!(lower["micro_f1"], 0.75);
}

#[test]
fn a_label_that_the_truth_never_has_counts_as_wrong() {
    let scratch = Scratch::new();
    scratch.write("truth.svm", "0,2 1:1\n2 2:1\n");
    scratch.write("p.jsonl", "{\"id\":0,\"labels\":[0,2]}\n{\"id\":1,\"labels\":[2,7]}\n");
    let printed = scratch.ok("score truth.svm p.jsonl --json");
    assert_mentions(&printed.stderr, "matched by position");
    assert_eq!(printed.stdout.parse::<serde_json::Value>().unwrap()["micro_f1"], json!(6.0 / 7.0));
}

#[test]
fn predictions_that_do_not_fit_are_refused() {
    let scratch = Scratch::new();
    scratch.write("truth.csv", TRUTH);
    let faults = [
        ("id,labels\nT-1,red\nT-2,red\n", "`T-3`"),
        ("id,labels\nT-1,red\nT-1,red\nT-2,red\nT-3,red\n", "more than one row has the id `T-1`"),
        ("red,blue,big\n1,0,0\n", "predictions for 1 row, but the truth has 4"),
        ("id,labels\nT-1,0\nT-2,1\nT-3,2\n", "no label has a name that the truth has"),
        ("a,b\n1,0\n", "there are no predictions"),
        ("red,blue,big\n0.5,0.1,0.2\n0.5,high,0.1\n", "line 3"),
        ("", "empty"),
    ];
    for (content, message) in faults {
        scratch.write("p.csv", content);
        scratch.fails(1, "score truth.csv p.csv --tags tags", message);
    }
}

#[test]
fn predicted_labels_with_separators_in_their_names_read_back() {
    let scratch = Scratch::new();
    let rows = "meow,1,0\nwoof,0,1\n".repeat(10);
    scratch.write("named.csv", format!("sound,\"cats, big\",dogs|wolves\n{rows}"));
    scratch.ok("train named.csv --labels last:2 -o named.mlc");
    scratch.ok("predict named.mlc named.csv -o predicted.csv");
    let report = scratch.json("score named.csv predicted.csv --labels last:2 --json");
    assert_eq!(report["micro_f1"], 1.0);
}
