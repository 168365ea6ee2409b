//! The metrics on narrow, wide and long label matrices.

use criterion::{Criterion, Throughput};
use mlc::data::{SyntheticParams, synthetic};
use mlc::metrics::{ranking_metrics, set_metrics};

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (rows, labels) in [(150, 6), (1_250, 374), (2_000, 5_000), (500_000, 20)] {
        let data = synthetic(&SyntheticParams { rows, labels, ..SyntheticParams::default() });
        let truth = &data.labels().to_dense().into_vec()[..];
        // True cells score higher on the whole, and the two classes overlap.
        let score = |(cell, &truth): (usize, &Option<bool>)| {
            let noise = (cell as f64 * std::f64::consts::PI).powi(2).sin().abs() as f32;
            noise.powi(if truth == Some(true) { 1 } else { 40 })
        };
        let scores: Vec<f32> = truth.iter().enumerate().map(score).collect();
        let chosen: Vec<bool> = scores.iter().map(|&score| score > 0.5).collect();

        let mut group = criterion.benchmark_group(format!("metrics/{rows}x{labels}"));
        group.throughput(Throughput::Elements(truth.len() as u64));
        group.bench_function("sets", |b| b.iter(|| set_metrics(truth, &chosen, labels)));
        group.bench_function("ranking", |b| b.iter(|| ranking_metrics(truth, &scores, labels)));
    }
    criterion.final_summary();
}
