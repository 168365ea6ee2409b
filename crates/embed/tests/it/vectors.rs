use std::assert_matches;
use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::sync::Mutex;

use mlc_embed::{Embedder, Error, Options, Precision, Progress};
use serde::Deserialize;

use crate::{copy_bert, cosine, fixture, load, poolings, texts, unwatched};

fn at(precision: Precision) -> Options {
    Options { precision, cache: None }
}

#[derive(Deserialize)]
struct Expected {
    text: String,
    sentence: Vec<f32>,
    mean: Vec<f32>,
    layers: Vec<f32>,
    max: Vec<f32>,
}

#[test]
fn every_architecture_gives_the_vectors_of_sentence_transformers() {
    for kind in ["bert", "roberta", "distilbert"] {
        let json = fs::read(fixture(kind).join("expected.json")).unwrap();
        let [floats, integers] =
            [Precision::F32, Precision::Int8].map(|p| load(&fixture(kind), at(p)).unwrap());
        for case in serde_json::from_slice::<Vec<Expected>>(&json).unwrap() {
            let expected = [case.sentence, case.mean, case.layers, case.max];
            let [floats, integers] =
                [&floats, &integers].map(|e| poolings(&e.embed(&[&case.text]).unwrap()));
            for ((expected, floats), integers) in expected.iter().zip(floats).zip(integers) {
                assert!(cosine(expected, integers.row(0)) > 0.995, "{kind}: {:?}", case.text);
                assert_eq!(floats.cols(), expected.len());
                for (found, expected) in floats.row(0).iter().zip(expected) {
                    let tolerance = 2e-4 + 1e-3 * expected.abs();
                    assert!((found - expected).abs() < tolerance, "{kind}: {found} for {expected}");
                }
            }
        }
    }
}

#[test]
#[ignore = "needs 700 MB of models from the Hugging Face hub"]
fn hub_models_give_the_vectors_of_sentence_transformers() {
    let json = fs::read(fixture("hub.json")).unwrap();
    let models: BTreeMap<String, BTreeMap<String, Vec<f32>>> =
        serde_json::from_slice(&json).unwrap();
    for (name, expected) in models {
        for (precision, least) in [(Precision::F32, 0.9999), (Precision::Int8, 0.98)] {
            let embedder =
                Embedder::load_with(&name.as_str().into(), at(precision), &unwatched).unwrap();
            assert_eq!(embedder.identity().revision.as_ref().map(String::len), Some(40));
            let found = embedder.embed(&Vec::from_iter(expected.keys())).unwrap().sentence();
            for (found, (text, expected)) in found.iter_rows().zip(&expected) {
                let cosine = cosine(found, expected);
                assert!(cosine > least, "{name} in {precision:?} has {cosine} for {text:?}");
            }
        }
    }
}

#[test]
fn a_text_has_the_same_vectors_in_any_batch_and_on_any_number_of_threads() {
    let texts = texts(150);
    for precision in [Precision::Int8, Precision::F32] {
        let embedder = load(&fixture("bert"), at(precision)).unwrap();
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| embedder.embed(&texts).unwrap())
        };
        let together = on(1);
        assert_eq!(poolings(&together), poolings(&on(3)));
        for (row, text) in texts.iter().enumerate() {
            let alone = embedder.embed(&[text]).unwrap();
            assert_eq!(poolings(&alone), poolings(&together.select_rows(&[row])), "{text}");
        }
    }
}

#[test]
fn a_long_text_is_pooled_over_equal_windows_that_each_have_the_prefix() {
    let scratch = tempfile::tempdir().unwrap();
    let e5 = load(&copy_bert(scratch.path().join("my-e5-small")), at(Precision::F32)).unwrap();
    let plain = load(&fixture("bert"), at(Precision::F32)).unwrap();
    // Twelve words do not fit in twelve tokens, with the four of each window.
    let halves = ["my card was lost and stolen", "please refund the late parcel !"];
    let whole = e5.embed(&[halves.join(" ")]).unwrap();
    let parts = plain.embed(&halves.map(|half| format!("query: {half}"))).unwrap();
    let (means, maxima) = (parts.mean(), parts.max());
    for col in 0..means.cols() {
        assert!((whole.mean()[(0, col)] - means.column(col).sum::<f32>() / 2.0).abs() < 3e-3);
        assert_eq!(whole.max()[(0, col)], maxima[(0, col)].max(maxima[(1, col)]));
    }
}

#[test]
fn progress_counts_distinct_texts_and_can_cancel() {
    let embedder = load(&fixture("bert"), Options::default()).unwrap();
    let heard = Mutex::new(Vec::new());
    let listen = |progress| {
        heard.lock().unwrap().push(progress);
        ControlFlow::Continue(())
    };
    let vectors = embedder.embed_with(&[texts(100), texts(100)].concat(), &listen).unwrap();
    assert_eq!(vectors.mean().row_range(0..100), vectors.mean().row_range(100..200));
    assert!(heard.lock().unwrap().contains(&Progress::Embed { done: 100, total: 100 }));

    let stopped = embedder.embed_with(&texts(100), &|_| ControlFlow::Break(()));
    assert_matches!(stopped, Err(Error::Cancelled));
    assert_eq!(embedder.embed::<&str>(&[]).unwrap().layers().cols(), 3 * 24);
}
