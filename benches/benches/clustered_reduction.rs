//! The exact solver beside the paper's penalty solver, and what tuning and a hinge loss add.

use criterion::{Criterion, criterion_group, criterion_main};
use mlc_clustered_reduction::{DMatrix, Loss, ReductionParams, Solver};

fn solvers(criterion: &mut Criterion) {
    let features = DMatrix::from_fn(300, 68, |i, j| ((i * (j + 1)) as f64 * 1.7).sin());
    let labels =
        DMatrix::from_fn(300, 10, |i, l| features[(i, l % 2)] + 0.5 * features[(i, l + 2)] > 0.0);
    let exact =
        ReductionParams { groups: Some(2), rank: Some(3), ridge: Some(10.0), ..Default::default() };

    let mut group = criterion.benchmark_group("clustered-reduction/300 × 68, 10 labels");
    group.sample_size(20);
    for (name, params) in [
        ("penalty", ReductionParams { solver: Solver::Penalty, ..exact.clone() }),
        ("squared hinge", ReductionParams { loss: Loss::SquaredHinge, ..exact.clone() }),
        ("exact", exact),
        ("exact, cross-validated", ReductionParams::default()),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| params.fit(&features, &labels)));
    }
    group.finish();
}

criterion_group!(benches, solvers);
criterion_main!(benches);
