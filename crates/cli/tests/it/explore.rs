//! `info`, `correlate`, `methods` and `completions`.

use serde_json::json;

use crate::scratch::{Scratch, assert_mentions};

#[test]
fn info_counts_rows_labels_and_gaps() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "x,y,hot,wet\n1.5,,1,0\n2.5,7,?,1\n0.5,9,1,0\n");
    let info = scratch.json("info a.csv --labels last:2 --json");
    let keys = ["rows", "features", "labels", "label_counts", "unknown_labels", "missing_values"];
    assert_eq!(json!(keys.map(|key| &info[key])), json!([3, 2, ["hot", "wet"], [2, 1], 1, 1]));
    assert_mentions(
        &scratch.ok("info a.csv --labels last:2").stdout,
        "3 rows, 2 feature columns, 2 labels",
    );
}

#[test]
fn correlate_ranks_the_pairs_and_draws_them() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "x,tags\n1.5,a;<b>\n2.5,a;<b>\n0.5,a;c\n3.5,a;d\n");
    let pairs =
        scratch.json("correlate a.csv --tags tags --similarity cosine --top 2 --json --plot p.svg");
    assert_eq!(
        (&pairs[0]["labels"], &pairs[0]["rows_together"]),
        (&json!(["<b>", "a"]), &json!(2))
    );
    assert!((pairs[0]["similarity"].as_f64().unwrap() - 0.5_f64.sqrt()).abs() < 1e-12);
    assert_eq!((&pairs[1]["similarity"], &pairs[2]), (&json!(0.5), &json!(null)));
    assert_mentions(&scratch.read("p.svg"), "&lt;b&gt;");
    assert_mentions(&scratch.ok("correlate pets.csv --tags tags").stdout, "log-euclidean");
}

#[test]
fn methods_lists_what_the_library_has() {
    let scratch = Scratch::new();
    let (text, listed) = (scratch.ok("methods").stdout, scratch.json("methods --json"));
    for (index, method) in mlc::Method::all().iter().enumerate() {
        assert_eq!(listed[index]["name"], method.name());
        for setting in method.settings() {
            assert_mentions(&text, &format!("{}={}", setting.key, setting.value));
        }
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert_mentions(&Scratch::new().ok(&format!("completions {shell}")).stdout, "per-label");
    }
}
