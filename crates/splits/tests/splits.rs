//! What splits, folds and hiding promise, on random label matrices.

use mlc_splits::{
    Error, Split, hide_labels, random_folds, random_split, stratified_folds, stratified_split,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Cells = Vec<Option<bool>>;

fn matrices() -> impl Strategy<Value = (usize, usize, Cells)> {
    (5..40_usize, 1..40_usize, 0.0..0.7).prop_flat_map(|(rows, labels, density)| {
        let cell = prop::option::weighted(0.9, prop::bool::weighted(density));
        (Just(rows), Just(labels), prop::collection::vec(cell, rows * labels))
    })
}

fn assert_partition(split: &Split, rows: usize) {
    assert!(split.train.is_sorted() && split.test.is_sorted());
    assert!(!split.train.is_empty() && !split.test.is_empty());
    let mut all = [split.train.clone(), split.test.clone()].concat();
    all.sort_unstable();
    assert!(all.into_iter().eq(0..rows));
}

fn positives<'a>(cells: impl IntoIterator<Item = &'a Option<bool>>) -> usize {
    cells.into_iter().filter(|&&cell| cell == Some(true)).count()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_split_has_the_size_asked_for((rows, labels, cells) in matrices(), share in 0.01..0.99, seed: u64) {
        for split in [random_split(rows, share, seed), stratified_split(&cells, labels, share, seed)] {
            let split = split.unwrap();
            assert_partition(&split, rows);
            assert!((split.test.len() as f64 - share * rows as f64).abs() < 1.0);
        }
    }

    #[test]
    fn folds_test_every_row_once((rows, labels, cells) in matrices(), folds in 2..6_usize, seed: u64) {
        for splits in [random_folds(rows, folds, seed), stratified_folds(&cells, labels, folds, seed)] {
            let mut tested = Vec::new();
            for split in splits.unwrap() {
                assert_partition(&split, rows);
                assert!((rows / folds..=rows.div_ceil(folds)).contains(&split.test.len()));
                tested.extend(split.test);
            }
            tested.sort_unstable();
            assert!(tested.into_iter().eq(0..rows));
        }
    }

    #[test]
    fn hiding_takes_all_it_may_and_no_more((_, labels, cells) in matrices(), rate in 0.0..1.0, seed: u64) {
        let (mut after, mut milder) = (cells.clone(), cells.clone());
        let achieved = hide_labels(&mut after, labels, rate, seed).unwrap();
        hide_labels(&mut milder, labels, rate / 2.0, seed).unwrap();
        let (total, hidden) = (positives(&cells), positives(&cells) - positives(&after));
        let wanted = (rate * total as f64).round() as usize;
        assert!(hidden <= wanted && (achieved * total as f64 - hidden as f64).abs() < 1e-9);

        for (cell, (&old, &new)) in cells.iter().zip(&after).enumerate() {
            let in_row = positives(&after[cell / labels * labels..][..labels]);
            let in_label = positives(after[cell % labels..].iter().step_by(labels));
            if old != new {
                assert_eq!((old, new), (Some(true), Some(false)));
                assert!(in_row > 0 && in_label > 0);
            } else {
                assert_eq!(milder[cell], old, "a lower rate hides a subset");
                assert!(new != Some(true) || hidden == wanted || in_row == 1 || in_label == 1);
            }
        }
    }
}

/// Labels from common to rare, which go together. A third of the rows are untagged.
fn skewed(rows: usize, labels: usize) -> Cells {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let row = |row: usize| {
        let busy = rng.random_range(0.0..1.0);
        let cell = |label| (row % 3 != 1).then(|| rng.random_bool(busy / (label + 1) as f64));
        (0..labels).map(cell).collect::<Cells>()
    };
    (0..rows).flat_map(row).collect()
}

#[test]
fn stratified_parts_are_far_more_even_than_random_ones() {
    let (rows, labels) = (900, 40);
    let cells = skewed(rows, labels);
    let unevenness = |splits: &[Split]| {
        let gap = |split: &Split, label: usize| {
            let tested = positives(split.test.iter().map(|row| &cells[row * labels + label]));
            let total = positives(cells[label..].iter().step_by(labels));
            (tested as f64 - (total * split.test.len()) as f64 / rows as f64).abs()
        };
        splits.iter().flat_map(|split| (0..labels).map(|label| gap(split, label))).sum::<f64>()
    };
    let folds = stratified_folds(&cells, labels, 5, 0).unwrap();
    assert!(unevenness(&folds) < 0.3 * unevenness(&random_folds(rows, 5, 0).unwrap()));
    for fold in folds {
        let untagged = fold.test.iter().filter(|&row| cells[row * labels].is_none()).count();
        assert!(untagged.abs_diff(60) <= 5, "{untagged} untagged rows");
    }

    let stratified = [0, 1, 2].map(|seed| stratified_split(&cells, labels, 0.25, seed).unwrap());
    let random = [0, 1, 2].map(|seed| random_split(rows, 0.25, seed).unwrap());
    assert!(unevenness(&stratified) < 0.3 * unevenness(&random));
    assert_ne!(stratified[0], stratified[1]);
    assert_eq!(stratified[0], stratified_split(&cells, labels, 0.25, 0).unwrap());
}

#[test]
fn every_row_is_as_likely_to_be_tested() {
    let mut tested = [0_usize; 8];
    for seed in 0..4000 {
        random_split(8, 0.25, seed).unwrap().test.iter().for_each(|&row| tested[row] += 1);
    }
    assert!(tested.iter().all(|count| count.abs_diff(1000) < 100), "{tested:?}");
}

#[test]
fn bad_input_is_an_error() {
    assert_eq!(random_split(9, 1.0, 0), Err(Error::TestFraction(1.0)));
    assert!(matches!(random_split(9, f64::NAN, 0), Err(Error::TestFraction(_))));
    assert_eq!(random_split(1, 0.5, 0), Err(Error::TooFewRows { rows: 1, parts: 2 }));
    assert_eq!(random_folds(9, 1, 0), Err(Error::Folds(1)));
    assert_eq!(stratified_folds(&[None; 4], 2, 3, 0), Err(Error::TooFewRows { rows: 2, parts: 3 }));
    assert_eq!(stratified_split(&[None; 4], 0, 0.5, 0), Err(Error::Ragged { cells: 4, labels: 0 }));
    assert_eq!(hide_labels(&mut [None; 4], 3, 0.5, 0), Err(Error::Ragged { cells: 4, labels: 3 }));
    assert_eq!(hide_labels(&mut [None; 4], 2, 40.0, 0), Err(Error::Rate(40.0)));
    assert_eq!(hide_labels(&mut [], 2, 0.4, 0), Ok(0.0));
}
