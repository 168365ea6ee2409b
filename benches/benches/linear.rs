//! The logistic learner and the proximal-gradient loop.

use criterion::{Criterion, criterion_group, criterion_main};
use mlc::data::{SyntheticParams, synthetic};
use mlc::matrix::{Dense, simd};
use mlc_linear::{
    CrossProduct, LogisticParams, Variable, accelerated_proximal_gradient, largest_eigenvalue,
};

const SHAPES: [(&str, SyntheticParams); 4] = [
    ("dense", shape(2_000, 300, 6, false)),
    ("tall", shape(90_000, 1_000, 28, true)),
    ("wide", shape(40_000, 60_000, 28, true)),
    ("many labels", shape(4_000, 500, 400, true)),
];

const fn shape(rows: usize, features: usize, labels: usize, sparse: bool) -> SyntheticParams {
    SyntheticParams { rows, features, labels, sparse, seed: 0 }
}

fn logistic(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("logistic");
    for (name, shape) in SHAPES {
        let data = synthetic(&shape);
        let rows = data.numbers();
        group.bench_function(name, |bencher| {
            let cells = data.labels().to_dense();
            bencher.iter(|| LogisticParams::default().fit(&rows, &cells).unwrap());
        });
    }
}

fn lasso(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("lasso, 20 steps");
    for (name, shape) in SHAPES {
        let data = synthetic(&shape);
        let rows = data.numbers();
        let targets = rows.transposed_times(&data.labels().map(|c| f32::from(c == Some(true))));
        let gram = CrossProduct::new(&rows, &rows);
        let step = largest_eigenvalue(rows.cols(), |v| gram.times(v)).recip();
        let start = Variable::uniform(Dense::zeros(targets.rows(), targets.cols()), step, 1.0);
        let gradient = |_, at: &[Variable], out: &mut Dense| {
            *out = gram.times(&at[0].values);
            simd::axpy(out.as_mut_slice(), -1.0, targets.as_slice());
        };
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                accelerated_proximal_gradient(&mut [start.clone()], 20, gradient).unwrap();
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = logistic, lasso
}
criterion_main!(benches);
