//! `--embed` and `--embedder`, with the tiny encoders of `mlc-embed`.

use std::fs;

use crate::scratch::{Printed, Scratch, assert_mentions, expect_exit, repository};

const TRAIN: &str = "train notes.csv --tags tags -o model.mlc";
const FILES: [&str; 6] = [
    "config.json",
    "tokenizer.json",
    "model.safetensors",
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
];

fn encoder_file(kind: &str, file: &str) -> Vec<u8> {
    fs::read(repository().join("crates/embed/tests/fixtures").join(kind).join(file)).unwrap()
}

/// Also holds `notes.csv`, and encoders in the folders `bert` and `roberta`.
pub(crate) fn with_texts() -> Scratch {
    let scratch = Scratch::new();
    let row = |row: usize| {
        let (thing, state) = (["card", "parcel"][row % 2], ["lost", "late", "stolen"][row % 3]);
        format!("please help as my {thing} was {state} on day {row},{thing};{state}\n")
    };
    scratch.write("notes.csv", "note,tags\n".to_owned() + &(0..60).map(row).collect::<String>());
    for (kind, file) in ["bert", "roberta"].into_iter().flat_map(|kind| FILES.map(|f| (kind, f))) {
        scratch.write(&format!("{kind}/{file}"), encoder_file(kind, file));
    }
    scratch
}

/// Runs offline, with both caches in the scratch folder.
#[track_caller]
fn run(scratch: &Scratch, code: i32, arguments: &str) -> Printed {
    let mut command = scratch.command(arguments);
    command.env("MLC_CACHE_DIR", scratch.path("cache")).env("HF_HUB_CACHE", scratch.path("hub"));
    expect_exit(code, command.env("HF_HUB_OFFLINE", "1"))
}

#[test]
fn the_cache_changes_no_byte_and_can_be_turned_off() {
    let scratch = with_texts();
    let model = |flags: &str| {
        run(&scratch, 0, &format!("{TRAIN} --embedder bert {flags}"));
        fs::read(scratch.path("model.mlc")).unwrap()
    };
    let fresh = model("--no-cache --threads 1");
    run(&scratch, 0, "predict model.mlc notes.csv --no-cache");
    run(&scratch, 0, "tag notes.csv --model model.mlc -o tagged.csv --no-cache");
    assert!(!scratch.path("cache").exists());
    assert!(model("") == fresh && model("") == fresh);
    assert!(!scratch.list("cache/vectors").is_empty());
}

#[test]
fn a_model_takes_its_encoder_from_anywhere_but_no_other() {
    let scratch = with_texts();
    let said = run(&scratch, 0, &format!("{TRAIN} --embedder bert --method br"));
    assert_mentions(&said.stderr, "checksum 1b938b019ce2");
    let predict = "predict model.mlc notes.csv --scores";
    let before = run(&scratch, 0, predict).stdout;

    fs::rename(scratch.path("bert"), scratch.path("moved")).unwrap();
    assert_mentions(&run(&scratch, 0, "info model.mlc").stdout, "checksum 1b938b019ce2");
    assert_mentions(&run(&scratch, 1, predict).stderr, "there is no encoder at");
    assert_eq!(run(&scratch, 0, &format!("{predict} --embedder moved")).stdout, before);
    run(&scratch, 0, "evaluate model.mlc notes.csv --embedder moved");
    let refusal = run(&scratch, 1, &format!("{predict} --embedder roberta")).stderr;
    assert_mentions(&refusal, "is not the encoder that was used before");
    assert_mentions(&refusal, "use --embedder");
}

#[test]
fn a_copy_in_the_hubs_cache_works_offline_and_its_absence_is_explained() {
    let scratch = with_texts();
    let refusal = run(&scratch, 1, &format!("{TRAIN} --embed")).stderr;
    assert_mentions(&refusal, "hf download sentence-transformers/all-MiniLM-L6-v2");

    let (model, commit) = ("hub/models--sentence-transformers--all-MiniLM-L6-v2", "c".repeat(40));
    scratch.write(&format!("{model}/refs/main"), &commit);
    for file in FILES {
        scratch.write(&format!("{model}/snapshots/{commit}/{file}"), encoder_file("bert", file));
    }
    assert_mentions(&run(&scratch, 0, &format!("{TRAIN} --embed")).stderr, "revision cccc");
    // The model keeps to its revision when the hub moves on.
    scratch.write(&format!("{model}/refs/main"), "d".repeat(40));
    run(&scratch, 0, "predict model.mlc notes.csv");
}

#[test]
fn embedding_is_mentioned_only_for_text_that_lacks_it() {
    let scratch = with_texts();
    let mentions = |arguments: &str| run(&scratch, 0, arguments).stderr.matches("--embed").count();
    assert_eq!(mentions(TRAIN), 1);
    assert_eq!(mentions(&format!("{TRAIN} --embedder bert")), 0);
    assert_eq!(mentions("train pets.csv --tags tags -o model.mlc"), 0);
    let refusal = run(&scratch, 1, "train pets.csv --tags tags -o model.mlc --embed").stderr;
    assert_mentions(&refusal, "no text column");
}

#[test]
fn a_comparison_does_not_resume_from_jobs_without_the_encoder() {
    let scratch = with_texts();
    let compare = "compare notes.csv --tags tags --methods ml-knn --repeats 1 --out report";
    let jobs_after = |flags: &str| {
        run(&scratch, 0, &format!("{compare} {flags}"));
        scratch.list("report/jobs").len()
    };
    assert_eq!(["", "--embedder bert", "--embedder bert"].map(jobs_after), [1, 2, 2]);
}
