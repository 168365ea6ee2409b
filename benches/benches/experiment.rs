//! The runner and the report, around methods that cost little.

use criterion::Criterion;
use mlc_benches::dense_and_sparse;
use mlc_experiment::{Experiment, NamedDataset, RunOptions};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (kind, data) in dense_and_sparse(300) {
        let mut group = criterion.benchmark_group(format!("experiment/{kind}"));
        let datasets = [NamedDataset { name: kind.into(), data }];
        let methods = ["ml-knn", "br"].map(|name| name.parse().unwrap());
        let experiment = Experiment::new(&datasets, methods.into());
        let run = || experiment.run(&RunOptions::default()).unwrap();
        let results = run();
        group.bench_function("run", |b| b.iter(run));
        group.bench_function("report", |b| b.iter(|| results.report().to_html()));
    }
    criterion.final_summary();
}
