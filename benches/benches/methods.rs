//! Every method's training, loading and prediction, on dense and on sparse rows.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use mlc::{Method, Model};
use mlc_benches::dense_and_sparse;

const TRAINING_ROWS: usize = 1_500;
const ROWS: usize = 2_000;

fn methods(criterion: &mut Criterion) {
    for (kind, data) in dense_and_sparse(ROWS) {
        let [train, batch, one] = [0..TRAINING_ROWS, TRAINING_ROWS..ROWS, ROWS - 1..ROWS]
            .map(|rows| data.select_rows(&Vec::from_iter(rows)));
        for method in Method::all() {
            let fit = || Model::fit(&train, &method).unwrap();
            // Lazy, so that a filter such as `cargo bench -- tram` trains no other method.
            let model = LazyCell::new(fit);
            let mut group = criterion.benchmark_group(format!("{method}/{kind}"));
            group.bench_function("train", |bencher| bencher.iter(fit));
            group.bench_function("load", |bencher| {
                let bytes = model.to_bytes().unwrap();
                bencher.iter(|| Model::from_bytes(&bytes).unwrap());
            });
            for (name, rows) in [("predict a batch", &batch), ("predict one row", &one)] {
                group.bench_function(name, |bencher| {
                    let model = &*model;
                    bencher.iter(|| model.predict(rows).unwrap());
                });
            }
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = methods
}
criterion_main!(benches);
