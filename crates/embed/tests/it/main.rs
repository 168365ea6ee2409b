//! The crate as its users see it, on tiny encoders with random weights (`fixtures/make.py`).

mod cache;
mod language;
mod loading;
mod vectors;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use mlc_embed::{Embedder, Error, Options, Progress, Source, Vectors};
use mlc_matrix::{Dense, simd};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn unwatched(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn load(folder: &Path, options: Options) -> Result<Embedder, Error> {
    Embedder::load_with(&Source::Folder(folder.to_owned()), options, &unwatched)
}

/// Copies the tiny BERT to the new folder `to`.
fn copy_bert(to: PathBuf) -> PathBuf {
    fs::create_dir_all(to.join("1_Pooling")).unwrap();
    let files = fs::read_dir(fixture("bert")).unwrap().map(|entry| entry.unwrap().file_name());
    for file in files.filter(|file| file != "1_Pooling").chain(["1_Pooling/config.json".into()]) {
        fs::copy(fixture("bert").join(&file), to.join(&file)).unwrap();
    }
    to
}

fn poolings(vectors: &Vectors) -> [Dense; 4] {
    [vectors.sentence(), vectors.mean(), vectors.layers(), vectors.max()]
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    simd::dot(a, b) / (simd::dot(a, a) * simd::dot(b, b)).sqrt()
}

/// Distinct texts of many lengths, some of several windows.
fn texts(count: usize) -> Vec<String> {
    let words = ["card", "late", "refund", "the", "xylophone", "please", "stolen"];
    let word = |text: usize, at: u32| words[text / words.len().pow(at % 5) % words.len()];
    let text =
        |text| (0..5 + text as u32 % 9).map(|at| word(text, at)).collect::<Vec<_>>().join(" ");
    (0..count).map(text).collect()
}
