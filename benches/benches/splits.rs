//! Splits, folds and hiding at many rows and at many labels.

use criterion::{BatchSize, Criterion, Throughput};
use mlc::data::{SyntheticParams, synthetic};
use mlc::splits::{hide_labels, random_folds, stratified_folds, stratified_split};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (rows, labels) in [(5_000, 374), (20_000, 5_000), (1_000_000, 20)] {
        let data = synthetic(&SyntheticParams { rows, labels, ..SyntheticParams::default() });
        let cells = &data.labels().to_dense().into_vec()[..];

        let mut group = criterion.benchmark_group(format!("splits/{rows}x{labels}"));
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function("random folds", |b| b.iter(|| random_folds(rows, 5, 0)));
        group.bench_function("stratified split", |b| {
            b.iter(|| stratified_split(cells, labels, 0.25, 0));
        });
        group.bench_function("stratified folds", |b| {
            b.iter(|| stratified_folds(cells, labels, 5, 0));
        });
        group.bench_function("hide", |b| {
            let hide = |cells: &mut Vec<_>| hide_labels(cells, labels, 0.4, 0);
            b.iter_batched_ref(|| cells.to_vec(), hide, BatchSize::PerIteration);
        });
    }
    criterion.final_summary();
}
