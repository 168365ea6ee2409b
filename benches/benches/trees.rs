//! Boosted trees and label trees: training, and prediction.

use criterion::{Criterion, criterion_group, criterion_main};
use mlc::data::{SyntheticParams, synthetic};
use mlc::splits;
use mlc_label_tree as label_tree;
use mlc_trees as trees;

fn boosting(criterion: &mut Criterion) {
    let data = synthetic(&SyntheticParams { rows: 5000, ..SyntheticParams::default() });
    let (values, labels) = (data.numbers().to_dense(), data.labels().to_dense());
    let (kinds, splits) = (vec![false; values.cols()], &splits::random_folds(5000, 5, 0).unwrap());
    let training = trees::Training { splits, ..trees::Training::new(&values, &kinds, &labels) };
    let fit = || trees::BoostParams::default().fit(&training).unwrap().forest;
    criterion.bench_function("trees/fit", |bencher| bencher.iter(fit));
    let forest = fit();
    criterion.bench_function("trees/predict", |b| b.iter(|| forest.probabilities(&values)));
}

fn label_trees(criterion: &mut Criterion) {
    let shape =
        SyntheticParams { rows: 10_000, features: 5000, labels: 3000, sparse: true, seed: 0 };
    let data = synthetic(&shape);
    let (features, labels) = (data.numbers().unit_rows().to_sparse(), data.labels().to_sparse());
    let training = label_tree::Training::new(&features, &labels);
    let fit = || label_tree::TreeParams::default().fit(&training).unwrap();
    criterion.bench_function("label-tree/fit", |bencher| bencher.iter(fit));
    let trees = fit();
    criterion.bench_function("label-tree/predict", |b| b.iter(|| trees.top_k(&features, 8, 5)));
}

criterion_group!(benches, boosting, label_trees);
criterion_main!(benches);
