//! Products and neighbour search.

use criterion::Criterion;
use mlc::matrix::{Dense, neighbours};
use mlc_benches::{dense_and_sparse, encoded};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (kind, data) in dense_and_sparse(2_000) {
        let mut group = criterion.benchmark_group(format!("matrix/{kind}"));
        let rows = encoded(&data).unwrap();
        let weights = Dense::from_fn(rows.cols(), 300, |i, j| ((i + j) as f32).sin());
        group.bench_function("times 300 columns", |b| b.iter(|| rows.times(&weights)));
        group.bench_function("all dot products", |b| b.iter(|| rows.dot_rows(&rows)));
        group.bench_function("10 nearest", |b| b.iter(|| neighbours::nearest_others(&rows, 10)));
    }
    criterion.final_summary();
}
