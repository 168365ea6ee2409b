//! The held-out scores, which no public call returns, owe nothing to a row's own labels.

use mlc_data::{Dataset, Labels};
use mlc_matrix::{Rows, Sparse};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::KceflParams;
use crate::training::train;
use crate::{FitOptions, Method};

const ROWS: usize = 300;

/// The held-out AUC on random labels and 3,000 sparse columns, where each row stands `copies` times.
fn auc_on_noise(params: KceflParams, labels: usize, copies: usize, unknown: f64) -> f64 {
    let (mut rng, mut words) = (ChaCha8Rng::seed_from_u64(0), Sparse::new(3000));
    for _ in 0..ROWS {
        words.push_row((0..3000).filter(|_| rng.random_bool(0.02)).map(|col| (col, 1.0)));
    }
    let rows = words.select_rows(&(0..ROWS).map(|row| row / copies).collect::<Vec<_>>());
    let cells = Labels::from_fn(ROWS, labels, |_, label| {
        (label == 0 || !rng.random_bool(unknown)).then(|| rng.random_bool(0.2))
    });
    let data = Dataset::from_rows(Rows::from(rows), cells).unwrap();
    let held_out = train(&data, &Method::Kcefl(params), &FitOptions::default()).unwrap().held_out;
    let scores = held_out.unwrap().scores;
    let ranking = mlc_eval_metrics::ranking_metrics(
        data.labels().to_dense().as_slice(),
        scores.as_slice(),
        labels,
    );
    ranking.unwrap().micro_auc.unwrap()
}

#[test]
fn random_labels_cannot_be_predicted() {
    let on_landmarks = KceflParams { exact_rows: 0, landmarks: Some(150), ..Default::default() };
    for params in [KceflParams::default(), on_landmarks] {
        for (labels, copies, unknown) in [(10, 1, 0.0), (60, 1, 0.0), (20, 2, 0.5)] {
            let auc = auc_on_noise(params.clone(), labels, copies, unknown);
            assert!((auc - 0.5).abs() < 0.05, "{labels} labels, {copies} copies: AUC {auc:.3}");
        }
    }
}
