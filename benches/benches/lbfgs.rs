//! The cost of an L-BFGS iteration when the objective itself costs almost nothing.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use mlc_lbfgs::Lbfgs;

/// A bowl too badly conditioned to be solved within the iterations timed.
fn bowl(curvatures: &[f32], x: &[f32], gradient: &mut [f32]) -> f64 {
    gradient.iter_mut().zip(x.iter().zip(curvatures)).for_each(|(g, (x, c))| *g = c * x);
    0.5 * f64::from(mlc::matrix::simd::dot(x, gradient))
}

fn thirty_iterations(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("lbfgs/30 iterations in f32");
    group.sample_size(20);
    let settings = Lbfgs { max_iterations: 30, ..Lbfgs::default() };
    for variables in [1_000, 50_000, 500_000] {
        let curvatures: Vec<f32> = (0..variables).map(|i| (1 + i % 1000) as f32).collect();
        group.bench_function(BenchmarkId::from_parameter(variables), |bencher| {
            bencher.iter(|| {
                settings.minimize(&mut vec![1.0; variables], |x, g| bowl(&curvatures, x, g))
            });
        });
    }
    group.finish();
}

criterion_group!(benches, thirty_iterations);
criterion_main!(benches);
