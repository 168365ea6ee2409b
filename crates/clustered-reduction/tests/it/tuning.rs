//! The choice of groups, rank and ridge.

use mlc_clustered_reduction::{DMatrix, ReductionParams};

use crate::support::*;

#[test]
fn the_defaults_come_within_a_hundredth_of_the_noise_floor() {
    for (seed, groups) in (0..).zip([1, 3, 4, 7]) {
        let (features, labels) = planted(300, 50, 4 * groups, groups, seed);
        let model = ReductionParams::default().fit(&features, &labels).unwrap();
        assert_eq!((model.groups().len(), model.rank()), (groups, 1));
        assert_eq!(assignment(&model), (0..groups).collect::<Vec<_>>().repeat(4));
        let loss = hamming_loss(&model, &planted(4000, 50, 4 * groups, groups, 99));
        assert!(loss < 0.11, "{groups} groups: {loss}");

        for (index, group) in model.groups().iter().enumerate() {
            let mut ranked: Vec<usize> = (0..50).collect();
            ranked.sort_by(|&a, &b| group.importance[b].total_cmp(&group.importance[a]));
            assert!(ranked[..3].iter().all(|feature| feature / 3 == index));
            let scores = model.scores(&features).unwrap();
            let variance: f64 = group.labels.iter().map(|&l| scores.column(l).variance()).sum();
            assert!((group.importance.iter().sum::<f64>() / variance - 1.0).abs() < 1e-9);
        }
    }
}

#[test]
fn a_given_setting_is_kept_and_the_others_fit_around_it() {
    let (features, labels) = planted(300, 20, 12, 3, 0);
    let chosen = |groups, rank| {
        let params = ReductionParams { groups, rank, ..Default::default() };
        let model = params.fit(&features, &labels).unwrap();
        (model.groups().len(), model.rank())
    };
    assert_eq!(chosen(Some(1), None), (1, 3));
    assert_eq!(chosen(Some(2), None), (2, 2));
    assert_eq!(chosen(None, Some(1)), (3, 1));
    assert_eq!(chosen(None, Some(3)), (1, 3));
}

#[test]
fn a_tie_goes_to_the_simplest_model() {
    let (features, labels) = planted(60, 8, 1, 1, 0);
    let copies = DMatrix::from_fn(60, 6, |row, _| labels[row]);
    let model = ReductionParams::default().fit(&features, &copies).unwrap();
    assert_eq!((model.groups().len(), model.rank()), (1, 1));
}

#[test]
fn the_choice_does_not_depend_on_the_units() {
    let (features, labels) = planted(40, 70, 6, 2, 0);
    let scores =
        |x: &DMatrix<f64>| ReductionParams::default().fit(x, &labels).unwrap().scores(x).unwrap();
    for (scale, shift) in [(1e-9, 0.0), (1e6, 0.0), (1.0, 1e7)] {
        assert!((scores(&(&features * scale).add_scalar(shift)) - scores(&features)).amax() < 1e-6);
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let (features, labels) = planted(600, 90, 40, 4, 0);
    let fit = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| ReductionParams::default().fit(&features, &labels).unwrap())
    };
    assert!(fit(1) == fit(3));
}
