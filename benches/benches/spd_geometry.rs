//! The similarity of all pairs of labels.

use criterion::Criterion;
use mlc_benches::{dense_and_sparse, encoded, rows_by_label};
use mlc_spd_geometry::{Metric, group_similarity};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (kind, data) in dense_and_sparse(2_000) {
        let mut group = criterion.benchmark_group(format!("spd_geometry/{kind}"));
        let (rows, groups) = (encoded(&data).unwrap(), rows_by_label(&data));
        let similarity = || group_similarity(&rows, &groups, Metric::default()).unwrap();
        group.bench_function("log-Euclidean", |b| b.iter(similarity));
    }
    criterion.final_summary();
}
