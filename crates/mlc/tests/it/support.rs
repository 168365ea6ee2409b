//! Data and loops that several test modules use.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use mlc::data::{Dataset, ReadOptions, SyntheticParams, synthetic};
use mlc::matrix::Dense;
use mlc::{Method, Model, Prediction};

/// Runs `check` on every method, and names all that fail it.
pub(crate) fn for_each_method(check: impl Fn(&Method)) {
    let fails = |method: &Method| catch_unwind(AssertUnwindSafe(|| check(method))).is_err();
    let failed: Vec<_> = Method::all().into_iter().filter(fails).map(|m| m.name()).collect();
    assert!(failed.is_empty(), "these methods failed: {failed:?}");
}

/// The method with those of `settings` that it has.
pub(crate) fn with_any(method: &Method, settings: &[(&str, &str)]) -> Method {
    let mut method = method.clone();
    for (key, value) in settings {
        if method.settings().iter().any(|setting| setting.key == *key) {
            method.set(key, value).unwrap();
        }
    }
    method
}

/// The method with settings that keep its model file to a few kilobytes.
pub(crate) fn shrunk(method: &Method) -> Method {
    with_any(method, &[("hidden", "4,3"), ("chains", "2")])
}

pub(crate) fn fit_and_predict(method: &Method, train: &Dataset, new: &Dataset) -> Prediction {
    Model::fit(train, method).unwrap().predict(new).unwrap()
}

/// Synthetic training and test rows, `rows` of each: a dense pair, then a sparse one.
pub(crate) fn dense_and_sparse(rows: usize, labels: usize) -> [(Dataset, Dataset); 2] {
    [(8, false), (200, true)].map(|(features, sparse)| {
        let data =
            synthetic(&SyntheticParams { rows: 2 * rows, features, labels, sparse, seed: 1 });
        let half = |first| data.select_rows(&Vec::from_iter(first..first + rows));
        (half(0), half(rows))
    })
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// A few made-up rows with numbers, a category, text and unknown labels.
pub(crate) fn mixed() -> Dataset {
    let options = ReadOptions { text: vec!["note".into()], ..Default::default() };
    Dataset::read(fixture("mixed.arff"), &options).unwrap()
}

/// A file from the folder in `MLC_DATA_DIR`. CI runs the ignored tests with `public_data` in their names.
pub(crate) fn public_data(file: &str, options: &ReadOptions) -> Dataset {
    let folder = std::env::var_os("MLC_DATA_DIR").expect("MLC_DATA_DIR names the data's folder");
    Dataset::read(Path::new(&folder).join(file), options).unwrap()
}

pub(crate) fn largest_gap(a: &Dense, b: &Dense) -> f32 {
    a.zip_map(b, |a, b| (a - b).abs()).into_vec().into_iter().fold(0.0, f32::max)
}
