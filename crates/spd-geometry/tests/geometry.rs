//! Closed forms, and the low-rank similarity against one full logarithm per group.

use mlc_matrix::{Dense, Rows};
use mlc_spd_geometry::{self as spd, DMatrix, Error, Metric};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn diagonal(a: f64, b: f64) -> DMatrix<f64> {
    DMatrix::from_row_slice(2, 2, &[a, 0.0, 0.0, b])
}

fn plain_similarity(x: &DMatrix<f64>, groups: &[Vec<usize>], metric: Metric) -> DMatrix<f64> {
    let stand_in = |group: &Vec<usize>| {
        let zero = DMatrix::zeros(x.ncols(), x.ncols());
        let covariance = spd::covariance(&x.select_rows(group)).unwrap_or(zero);
        let Metric::LogEuclidean { epsilon } = metric else { return covariance };
        let identity = DMatrix::identity(x.ncols(), x.ncols());
        spd::log(&(identity + covariance / (epsilon * x.row_variance().mean()))).unwrap()
    };
    let m: Vec<_> = groups.iter().map(stand_in).collect();
    let distance = |p: usize, q: usize| spd::correlation_matrix_distance(&m[p], &m[q]).unwrap();
    DMatrix::from_fn(m.len(), m.len(), |p, q| if p == q { 1.0 } else { 1.0 - distance(p, q) })
}

#[test]
fn the_fast_similarity_equals_the_plain_one() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    // Tall, mixed and wide groups take different decompositions and different ways of comparing.
    for (cols, density, largest) in [(5, 1.0, 60), (21, 0.2, 60), (150, 0.1, 5)] {
        let cell = |_, _| if rng.random_bool(density) { rng.random::<f32>() } else { 0.0 };
        let cells = Dense::from_fn(60, cols, cell);
        let x = DMatrix::from_fn(60, cols, |i, j| f64::from(cells[(i, j)]));
        let sparse = Rows::from(Rows::from(cells).to_sparse());
        let mut groups = vec![vec![], vec![7], vec![9, 9, 9]];
        groups.extend((0..6).map(|g| (g..rng.random_range(g + 2..=largest.max(g + 4))).collect()));
        for metric in [Metric::default(), Metric::CorrelationMatrix] {
            let plain = plain_similarity(&x, &groups, metric);
            assert!((spd::group_similarity(&x, &groups, metric).unwrap() - &plain).amax() < 1e-9);
            assert!(
                (spd::group_similarity(&sparse, &groups, metric).unwrap() - plain).amax() < 1e-9
            );
        }
    }
}

#[test]
fn closed_forms_hold() {
    let x = DMatrix::from_row_slice(3, 3, &[1.0, 7.0, 2.0, 2.0, 7.0, 4.0, 3.0, 7.0, 9.0]);
    let expected = DMatrix::from_row_slice(3, 3, &[1.0, 0.0, 3.5, 0.0, 0.0, 0.0, 3.5, 0.0, 13.0]);
    assert!((spd::covariance(&x).unwrap() - expected).amax() < 1e-12);

    let a = DMatrix::from_row_slice(2, 2, &[2.0, 1.0, 1.0, 2.0]);
    let log = spd::log(&a).unwrap();
    assert!(log.iter().all(|cell| (cell - 3f64.ln() / 2.0).abs() < 1e-12));
    assert!((spd::exp(&log).unwrap() - a).amax() < 1e-12);

    let (wide, tall) = (diagonal(9.0, 1.0), diagonal(1.0, 4.0));
    assert!((spd::distance(&wide, &tall).unwrap() - 9f64.ln().hypot(4f64.ln())).abs() < 1e-12);
    assert!((spd::mean(&[wide, tall]).unwrap() - diagonal(3.0, 2.0)).amax() < 1e-12);
}

#[test]
fn bad_input_is_an_error() {
    assert_eq!(spd::log(&diagonal(1.0, 0.0)), Err(Error::NotPositiveDefinite { smallest: 0.0 }));
    assert_eq!(spd::exp(&DMatrix::zeros(2, 3)), Err(Error::NotSymmetric(2, 3)));
    assert_eq!(spd::covariance(&diagonal(f64::NAN, 1.0)), Err(Error::NotFinite));
    let (x, metric) = (diagonal(1.0, 1.0), Metric::default());
    assert_eq!(spd::distance(&x, &DMatrix::identity(3, 3)), Err(Error::SizeMismatch(2, 3)));
    let error = spd::group_similarity(&x, &[vec![0, 2]], metric).unwrap_err();
    assert_eq!(error.to_string(), "group 0 lists row 2, but there are 2 rows");
    assert!(spd::mean(&[]).is_err());
}
