//! Generated problems, and the objective computed from its definition.

use mlc_clustered_reduction::{DMatrix, Loss, Reduction, ReductionParams};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) type Problem = (DMatrix<f64>, DMatrix<bool>);

pub(crate) fn given(groups: usize, rank: usize, ridge: f64) -> ReductionParams {
    ReductionParams {
        groups: Some(groups),
        rank: Some(rank),
        ridge: Some(ridge),
        ..Default::default()
    }
}

/// Labels that each follow a random direction, with noise.
pub(crate) fn unstructured(rows: usize, cols: usize, labels: usize, seed: u64) -> Problem {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut noise =
        |rows, cols| DMatrix::from_fn(rows, cols, |_, _| random.random_range(-1.0..1.0));
    let features = noise(rows, cols);
    let scores = &features * noise(cols, labels) + noise(rows, labels);
    (features.add_scalar(3.0), scores.map(|score: f64| score > 0.2))
}

/// Label `l` is a coin shared by group `l % groups`, flipped one time in ten. Each coin shifts
/// three features, and the other features are noise.
pub(crate) fn planted(
    rows: usize,
    cols: usize,
    labels: usize,
    groups: usize,
    seed: u64,
) -> Problem {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let coins = DMatrix::from_fn(rows, groups, |_, _| random.random_bool(0.5));
    let features = DMatrix::from_fn(rows, cols, |row, col| {
        let shift = if col < 3 * groups && coins[(row, col / 3)] { 2.0 } else { 0.0 };
        shift + random.random_range(-1.0..1.0)
    });
    (
        features,
        DMatrix::from_fn(rows, labels, |row, l| {
            coins[(row, l % groups)] != random.random_bool(0.1)
        }),
    )
}

pub(crate) fn signs(labels: &DMatrix<bool>) -> DMatrix<f64> {
    labels.map(|yes| if yes { 1.0 } else { -1.0 })
}

pub(crate) fn centred(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    let means = matrix.row_mean();
    matrix.map_with_location(|_, col, value| value - means[col])
}

pub(crate) fn assignment(model: &Reduction) -> Vec<usize> {
    let group = |label| model.groups().iter().position(|group| group.labels.contains(&label));
    (0..model.weights().ncols()).map(|label| group(label).unwrap()).collect()
}

pub(crate) fn hamming_loss(model: &Reduction, (features, labels): &Problem) -> f64 {
    model.predict(features).unwrap().zip_map(labels, |a, b| f64::from(a != b)).mean()
}

#[track_caller]
pub(crate) fn assert_close(got: f64, want: f64, relative: f64) {
    assert!((got - want).abs() <= relative * want.abs().max(1.0), "{got} is not {want}");
}

/// Checks that each `Q` is orthonormal, and that `Q`, `W` and `b` have the objective reported.
#[track_caller]
pub(crate) fn assert_consistent(model: &Reduction, (features, labels): &Problem, loss: Loss) {
    let mut objective = model.ridge() * model.weights().norm_squared();
    for group in model.groups() {
        assert!(group.basis.tr_mul(&group.basis).is_identity(1e-9));
        for &label in &group.labels {
            let scores = centred(features) * (&group.basis * model.weights().column(label));
            for (score, y) in scores.iter().zip(&signs(labels).column(label)) {
                let shortfall = 1.0 - y * (score + model.biases()[label]);
                objective += match loss {
                    Loss::LeastSquares => shortfall.powi(2),
                    Loss::Hinge => shortfall.max(0.0),
                    Loss::SquaredHinge => shortfall.max(0.0).powi(2),
                };
            }
        }
    }
    assert_close(model.objective(), objective, 1e-9);
}
