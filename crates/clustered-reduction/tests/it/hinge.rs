//! The hinge losses.

use mlc_clustered_reduction::{DMatrix, DVector, Loss, ReductionParams};

use crate::support::*;

/// The optimum of one linear SVM with a free bias, from its dual by pairwise coordinate ascent.
fn svm_optimum(features: &DMatrix<f64>, y: &DVector<f64>, loss: Loss, ridge: f64) -> f64 {
    let rows = y.len();
    let (cap, diagonal) = if loss == Loss::Hinge { (1.0, 0.0) } else { (f64::INFINITY, 0.5) };
    let kernel =
        features * features.transpose() / (2.0 * ridge) + DMatrix::identity(rows, rows) * diagonal;
    // Maximises `yᵀa − ½ aᵀ kernel a` where `Σa = 0` and `0 ≤ y a ≤ cap`.
    let bounds = |i: usize| if y[i] > 0.0 { (0.0, cap) } else { (-cap, 0.0) };
    let (mut a, mut slopes) = (DVector::<f64>::zeros(rows), y.clone());
    for _ in 0..100 {
        for (i, j) in (0..rows).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let step =
                (slopes[i] - slopes[j]) / (kernel[(i, i)] + kernel[(j, j)] - 2.0 * kernel[(i, j)]);
            let step = step.max(bounds(i).0 - a[i]).max(a[j] - bounds(j).1);
            let step = step.min(bounds(i).1 - a[i]).min(a[j] - bounds(j).0);
            (a[i], a[j]) = (a[i] + step, a[j] - step);
            slopes.axpy(-step, &kernel.column(i), 1.0);
            slopes.axpy(step, &kernel.column(j), 1.0);
        }
    }
    0.5 * a.dot(&(y + slopes))
}

#[test]
fn at_full_rank_the_labels_are_independent_svms() {
    for (seed, (rows, cols)) in (0..6).zip([(30, 3), (30, 8), (15, 25)].into_iter().cycle()) {
        let problem @ (features, labels) = &unstructured(rows, cols, 4, seed);
        for (loss, tolerance) in [(Loss::Hinge, 2e-3), (Loss::SquaredHinge, 1e-5)] {
            let model = ReductionParams { loss, ..given(1, cols.min(4), 0.5) }
                .fit(features, labels)
                .unwrap();
            let svm = |label| svm_optimum(features, &signs(labels).column(label).into(), loss, 0.5);
            assert_close(model.objective(), (0..4).map(svm).sum(), tolerance);
            assert_consistent(&model, problem, loss);
        }
    }
}

#[test]
fn both_losses_work_with_groups() {
    let (train, test) = (planted(150, 15, 9, 3, 1), planted(1000, 15, 9, 3, 2));
    for loss in [Loss::Hinge, Loss::SquaredHinge] {
        let model = ReductionParams { loss, ..Default::default() }.fit(&train.0, &train.1).unwrap();
        assert_eq!(assignment(&model), [0, 1, 2].repeat(3));
        assert!(model.objectives().is_sorted_by(|a, b| a >= b));
        assert!(model.objective() < model.objectives()[0]);
        assert!(hamming_loss(&model, &test) < 0.115);
        assert_consistent(&model, &train, loss);
    }
}
