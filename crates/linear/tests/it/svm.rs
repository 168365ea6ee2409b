//! The support vector machine against its optimality conditions.

use mlc_linear::{SvmOptions, SvmParams};
use mlc_matrix::{Dense, Rows, Sparse, simd};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROWS: usize = 200;
const LABELS: usize = 19;

/// Label `l` mostly follows feature `l`, and a tenth of the cells are unknown.
fn problem() -> (Sparse, Dense<Option<bool>>) {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let x = Dense::from_fn(ROWS, 60, |_, _| 0.3 * f32::from(rng.random_bool(0.2)));
    let labels = Dense::from_fn(ROWS, LABELS, |row, label| {
        rng.random_bool(0.9).then(|| (x[(row, label)] > 0.0) != rng.random_bool(0.05))
    });
    (Rows::from(x).to_sparse(), labels)
}

const EXACT: SvmParams =
    SvmParams { cost: 0.7, relevance: 0.0, pruning: 0.0, tolerance: 1e-5, max_passes: 500 };

#[test]
fn the_gradient_of_the_objective_vanishes() {
    let (x, labels) = problem();
    let model = EXACT.fit(&x, &labels).unwrap();
    let pulls = labels.zip_map(&model.margins(&x), |cell, margin| {
        let sign = cell.map_or(0.0, |yes| if yes { 1.0 } else { -1.0 });
        2.0 * EXACT.cost * sign * (1.0_f32 - sign * margin).max(0.0)
    });
    let gradient =
        model.weights.to_dense().zip_map(&Rows::from(x).transposed_times(&pulls), |w, p| w - p);
    assert!(gradient.as_slice().iter().all(|slope| slope.abs() < 0.01), "{gradient:?}");
}

#[test]
fn test_margins_are_those_of_a_fit_on_the_other_rows() {
    let (x, labels) = problem();
    let (train, test) = (Vec::from_iter(50..ROWS), Vec::from_iter(0..50));
    let params = SvmParams { relevance: 2.0, ..EXACT };
    let options = SvmOptions { rows: Some(&train), ..Default::default() };
    let margins = params.test_margins(&x, &labels, &options, &test).unwrap();
    let model = params.fit(&x.select_rows(&train), &labels.select_rows(&train)).unwrap();
    let expected = model.margins(&x.select_rows(&test));
    assert!(simd::squared_distance(margins.as_slice(), expected.as_slice()) < 1e-6);
}

#[test]
fn relevance_favours_the_deciding_feature_and_pruning_keeps_it() {
    let (x, labels) = problem();
    let share = |params: SvmParams| {
        let weights = params.fit(&x, &labels).unwrap().weights.to_dense();
        let deciding: f32 = (0..LABELS).map(|label| weights[(label, label)].powi(2)).sum();
        deciding / simd::dot(weights.as_slice(), weights.as_slice())
    };
    let relevant = SvmParams { relevance: 3.0, ..EXACT };
    assert!(share(relevant) > share(EXACT) + 0.05);
    assert!(share(SvmParams { pruning: 0.45, ..relevant }) > 0.99);
}
