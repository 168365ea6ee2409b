//! Boosting against rules that are known.

use std::assert_matches;
use std::ops::ControlFlow;

use mlc_matrix::Dense;
use mlc_splits::random_folds;
use mlc_trees::{Arrays, BoostParams, Error, Fit, Forest, Training};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const KINDS: [bool; 5] = [false, false, true, false, false];

/// Two amounts, the second with gaps; a category; a store number; and noise.
fn table(rows: usize, seed: u64) -> Dense {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Dense::from_fn(rows, 5, |_, col| match col {
        1 if rng.random_bool(0.2) => f32::NAN,
        2 => rng.random_range(0..9) as f32,
        3 => rng.random_range(100..140) as f32,
        _ => rng.random_range(0.0..100.0),
    })
}

fn rules(values: &Dense) -> Dense<Option<bool>> {
    Dense::from_fn(values.rows(), 4, |row, label| {
        let &[a, b, category, store, _] = values.row(row) else { unreachable!() };
        let joint = a > 30.0 && b < 60.0;
        Some([joint, b.is_nan(), category % 3.0 == 1.0, store * store % 7.0 == 2.0][label])
    })
}

fn fit(params: &BoostParams, values: &Dense, labels: &Dense<Option<bool>>) -> Fit {
    let splits = &random_folds(values.rows(), 4, 0).unwrap();
    params.fit(&Training { splits, ..Training::new(values, &KINDS, labels) }).unwrap()
}

fn mistakes(forest: &Forest) -> Vec<usize> {
    let new = table(1000, 99);
    let wrong = forest.probabilities(&new).zip_map(&rules(&new), |p, cell| cell != Some(p > 0.5));
    (0..4).map(|label| wrong.column(label).filter(|&wrong| wrong).count()).collect()
}

#[test]
fn thresholds_gaps_categories_and_codes_are_learned_from_stumps_or_trees() {
    let values = table(1500, 0);
    let wrong = mistakes(&fit(&BoostParams::default(), &values, &rules(&values)).forest);
    assert!(wrong[0] < 10 && wrong[1..] == [0; 3], "{wrong:?}");
    // Five single cuts could not pick out the dozen stores.
    let stumps = BoostParams { leaves: 2, rounds: 5, learning_rate: 1.0, ..Default::default() };
    assert_eq!(mistakes(&fit(&stumps, &values, &rules(&values)).forest)[1..], [0; 3]);
}

#[test]
fn one_step_is_newtons() {
    let values = Dense::from_fn(400, 1, |row, _| f32::from(row < 100));
    let labels = Dense::from_fn(400, 1, |row, _| Some(!(80..340).contains(&row)));
    let params = BoostParams { rounds: 1, learning_rate: 0.5, ridge: 2.0, ..Default::default() };
    let forest = params.fit(&Training::new(&values, &[false], &labels)).unwrap().forest;
    let scores = forest.probabilities(&values);
    let p: f32 = 140.5 / 401.0;
    for (row, rows, yes) in [(0, 100.0, 80.0), (399, 300.0, 60.0)] {
        let margin = (p / (1.0 - p)).ln() + 0.5 * (yes - rows * p) / (rows * p * (1.0 - p) + 2.0);
        assert!((scores[(row, 0)] - 1.0 / (1.0 + (-margin).exp())).abs() < 1e-5);
    }
}

#[test]
fn an_unknown_cell_is_a_row_without_weight() {
    let (values, params) = (table(600, 1), BoostParams::default());
    let splits = &random_folds(600, 3, 0).unwrap();
    let spoilt = |spoil: fn(bool) -> Option<bool>| {
        let truth = rules(&values);
        Dense::from_fn(600, 4, |i, j| if i % 3 > 0 { truth[(i, j)] } else { spoil(truth[(i, j)]?) })
    };
    let (unknown, flipped) = (spoilt(|_| None), spoilt(|cell| Some(!cell)));
    let weights: Vec<f32> = (0..600).map(|row| f32::from(row % 3 > 0)).collect();
    let training = Training { splits, ..Training::new(&values, &KINDS, &unknown) };
    let weighed = Training { labels: &flipped, weights: Some(&weights), ..training };
    assert_eq!(params.fit(&training), params.fit(&weighed));
}

#[test]
fn noise_stops_early_and_held_out_scores_know_nothing_of_it() {
    let (values, mut rng) = (table(2000, 2), ChaCha8Rng::seed_from_u64(7));
    let labels = Dense::from_fn(2000, 3, |_, _| Some(rng.random_bool(0.3)));
    let Fit { rounds, held_out, .. } = fit(&BoostParams::default(), &values, &labels);
    assert!(rounds.iter().all(|&rounds| rounds < 4), "{rounds:?}");
    assert!(held_out.iter().flat_map(Dense::as_slice).all(|&score| score < 0.55));
}

#[test]
fn held_out_scores_are_those_of_the_splits_model() {
    let values = table(700, 3);
    let (labels, splits) = (rules(&values), &random_folds(700, 4, 0).unwrap()[..1]);
    let training = Training { splits, ..Training::new(&values, &KINDS, &labels) };
    let Fit { forest, held_out, .. } = BoostParams::default().fit(&training).unwrap();
    let scores = forest.probabilities(&values).select_rows(&splits[0].test);
    let gaps = scores.zip_map(&held_out[0], |a, b| (a - b).abs());
    assert!(gaps.as_slice().iter().all(|&gap| gap < 1e-6));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let values = table(900, 4);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&BoostParams::default(), &values, &rules(&values)))
    });
    assert!(one == three);
}

#[test]
fn no_amount_of_a_row_is_stored() {
    let values = table(500, 5);
    let stored = fit(&BoostParams::default(), &values, &rules(&values)).forest.to_arrays().numbers;
    assert!([0, 1, 4].iter().flat_map(|&col| values.column(col)).all(|v| !stored.contains(&v)));
}

#[test]
fn arrays_give_the_forest_back_and_damage_is_refused_or_harmless() {
    let (values, params) = (table(200, 6), BoostParams { rounds: 2, ..Default::default() });
    let forest = fit(&params, &values, &rules(&values)).forest;
    let arrays = forest.to_arrays();
    assert_eq!(Forest::from_arrays(&arrays), Ok(forest));
    for (place, word) in (0..arrays.structure.len()).flat_map(|i| [(i, 3), (i, u32::MAX)]) {
        let mut damaged = arrays.clone();
        damaged.structure[place] = word;
        if let Ok(forest) = Forest::from_arrays(&damaged) {
            let scores = forest.probabilities(&Dense::zeros(2, forest.columns()));
            assert!(scores.as_slice().iter().all(|score| (0.0..=1.0).contains(score)));
        }
    }
    let cut = Arrays { numbers: arrays.numbers[1..].to_vec(), ..arrays };
    assert_matches!(Forest::from_arrays(&cut), Err(Error::Damaged(_)));
}

#[test]
fn bad_input_and_cancelling_are_errors() {
    let (values, params) = (table(50, 7), BoostParams::default());
    let labels = rules(&values);
    let training = Training::new(&values, &KINDS, &labels);
    let cancelled = Training { progress: &|_| ControlFlow::Break(()), ..training };
    assert_eq!(params.fit(&cancelled), Err(Error::Cancelled));
    let short = Training { weights: Some(&[1.0]), ..training };
    assert_matches!(params.fit(&short), Err(Error::Input(_)));
    let error = BoostParams { leaves: 300, ..params }.fit(&training).unwrap_err();
    assert_eq!(error.to_string(), "`leaves` is 300, but must be from 2 to 256");
}
