use std::assert_matches;
use std::fs;
use std::path::Path;

use mlc_embed::{Embedder, Error, Options, Source};

use crate::{copy_bert, fixture, load, poolings, unwatched};

fn replace(path: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "{} has no {from}", path.display());
    fs::write(path, text.replace(from, to)).unwrap();
}

/// The message for the tiny BERT after `change`.
fn refusal(change: impl Fn(&Path)) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let folder = copy_bert(scratch.path().join("encoder"));
    change(&folder);
    load(&folder, Options::default()).and_then(|e| e.embed(&["card"])).unwrap_err().to_string()
}

#[test]
fn what_cannot_be_run_is_refused_by_name() {
    for (file, from, to, said) in [
        ("config.json", "\"bert\"", "\"mpnet\"", "architecture is `mpnet`"),
        ("config.json", "\"gelu\"", "\"silu\"", "activation is `silu`"),
        ("config.json", "heads\": 2", "heads\": 0", "head width is `24/0`"),
        ("config.json", "layers\": 2", "layers\": 3", "no `encoder.layer.2."),
        ("config.json", "size\": 24", "size\": 48", "not [1, 48]"),
        ("modules.json", "models.Normalize", "models.Dense", "module is `Dense`"),
        ("1_Pooling/config.json", "mean_tokens", "lasttoken", "pooling is `lasttoken`"),
        ("sentence_bert_config.json", "12", "2", "leaves none for text"),
        ("tokenizer.json", "\"model\"", "\"mode\"", "tokenizer.json"),
    ] {
        let message = refusal(|folder| replace(&folder.join(file), from, to));
        assert!(message.contains(said), "{message}");
    }
}

#[test]
fn missing_or_damaged_weights_are_named() {
    let weights = fs::read(fixture("bert/model.safetensors")).unwrap();
    let with = |bytes: &[u8]| refusal(|to| fs::write(to.join("model.safetensors"), bytes).unwrap());
    assert!(with(&weights[..weights.len() - 1]).contains("cut short"));
    assert!(with(b"version https://git-lfs.github.com/spec/v1").contains("not a safetensors file"));
    let nan = [&weights[..weights.len() / 2], &vec![0xff; weights.len().div_ceil(2)]].concat();
    assert!(with(&nan).contains("not finite"));
    let message = refusal(|folder| fs::remove_file(folder.join("model.safetensors")).unwrap());
    assert!(message.contains("has no model.safetensors"), "{message}");
}

#[test]
fn a_moved_encoder_is_accepted_and_a_changed_one_is_not() {
    let scratch = tempfile::tempdir().unwrap();
    let first = load(&copy_bert(scratch.path().join("e5-small")), Options::default()).unwrap();
    let reload = |folder: &Path| {
        let source = Source::Folder(folder.to_owned());
        Embedder::reload(first.identity(), &source, Options::default(), &unwatched)
    };
    let vectors = |embedder: &Embedder| poolings(&embedder.embed(&["late"]).unwrap());
    assert_eq!(vectors(&reload(&fixture("bert")).unwrap()), vectors(&first));

    for file in ["model.safetensors", "tokenizer.json"] {
        let folder = copy_bert(scratch.path().join(file));
        let mut bytes = fs::read(folder.join(file)).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(folder.join(file), bytes).unwrap();
        assert_matches!(reload(&folder), Err(Error::Different { .. }), "{file}");
    }
}

#[test]
fn the_checksum_that_models_record_stays_as_it_is() {
    let embedder = load(&fixture("bert"), Options::default()).unwrap();
    assert_eq!(
        embedder.identity().checksum,
        "1b938b019ce2a010360cf2c9ec3a3147d968c9fcc638a61f3d54a5f6382ff6a4"
    );
}

#[test]
fn a_path_is_never_taken_for_a_name_on_the_hub() {
    for path in ["./absent", "../absent", "/absent", "a/b/c", "absent/", "~/absent", "", "tests"] {
        assert_eq!(Source::from(path), Source::Folder(path.into()));
    }
    let hub = |name: &str| Source::Hub { name: name.to_owned(), revision: None };
    assert_eq!(Source::from("intfloat/e5-small-v2"), hub("intfloat/e5-small-v2"));
    assert_eq!(Source::from("all-MiniLM-L6-v2"), hub(mlc_embed::ENGLISH));
    assert_matches!(Embedder::load("./absent"), Err(Error::NoFolder(_)));
}

/// As the tokenizers that were converted from SentencePiece do.
#[test]
fn a_tokenizer_may_normalise_by_a_regular_expression() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = copy_bert(scratch.path().join("encoder"));
    let by_pattern = r#""type":"Replace","pattern":{"Regex":"x{2,}"},"content":" ""#;
    let mut json: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join("tokenizer.json")).unwrap()).unwrap();
    json["normalizer"] = format!("{{{by_pattern}}}").parse().unwrap();
    fs::write(folder.join("tokenizer.json"), json.to_string()).unwrap();
    let vectors = load(&folder, Options::default()).unwrap().embed(&["myxxxcard", "my card"]);
    let means = vectors.unwrap().mean();
    assert_eq!(means.row(0), means.row(1));
}
