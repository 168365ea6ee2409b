//! What splits, folds and hiding promise, on random label matrices.

use std::assert_matches;

use mlc_splits::{
    Error, Positives, Split, Splitter, hide_labels, random_folds, random_split, stratified_folds,
    stratified_split,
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
    assert_matches!(random_split(9, f64::NAN, 0), Err(Error::TestFraction(_)));
    assert_eq!(random_split(1, 0.5, 0), Err(Error::TooFewRows { rows: 1, parts: 2 }));
    assert_eq!(random_folds(9, 1, 0), Err(Error::Folds(1)));
    assert_eq!(stratified_folds(&[None; 4], 2, 3, 0), Err(Error::TooFewRows { rows: 2, parts: 3 }));
    assert_eq!(stratified_split(&[None; 4], 0, 0.5, 0), Err(Error::Ragged { cells: 4, labels: 0 }));
    assert_eq!(hide_labels(&mut [None; 4], 3, 0.5, 0), Err(Error::Ragged { cells: 4, labels: 3 }));
    assert_eq!(hide_labels(&mut [None; 4], 2, 40.0, 0), Err(Error::Rate(40.0)));
    assert_eq!(hide_labels(&mut [], 2, 0.4, 0), Ok(0.0));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn groups_stay_whole(groups in prop::collection::vec(0..40_u32, 30..200), giant in 0..30_u32, folds in 2..6_usize, seed: u64) {
        let groups = Vec::from_iter(groups.iter().map(|&group| group.max(giant)));
        let tags = Vec::from_iter(groups.iter().map(|group| [group % 3]));
        let positives = Positives::from_lists(tags.iter().map(|tags| Some(&tags[..])));
        let random = Splitter::new(groups.len(), seed).groups(&groups);
        for splitter in [random, random.stratified(&positives)] {
            let Ok(mut splits) = splitter.folds(folds) else {
                assert!(std::collections::BTreeSet::from_iter(&groups).len() < folds);
                continue;
            };
            assert_eq!(splits.iter().map(|split| split.test.len()).sum::<usize>(), groups.len());
            splits.push(splitter.split(0.25).unwrap());
            for split in splits {
                assert_partition(&split, groups.len());
                assert!(split.test.iter().all(|&a| split.train.iter().all(|&b| groups[a] != groups[b])));
            }
        }
    }

    #[test]
    fn test_rows_are_later_than_training_rows(rows in prop::collection::vec((0..30_u8, 0..150_u32), 60..120), folds in 2..5_usize) {
        let (times, groups): (Vec<_>, Vec<_>) =
            rows.iter().map(|&(day, group)| (if day == 0 { f64::NAN } else { day.into() }, group)).unzip();
        let alone = Splitter::new(rows.len(), 0).times(&times);
        assert_partition(&alone.split(0.25).unwrap(), rows.len());
        for (splitter, grouped) in [(alone, false), (alone.groups(&groups), true)] {
            let tested = |count| {
                let mut tested = Vec::new();
                for Split { train, test } in splitter.folds(count).unwrap() {
                    assert!(!train.is_empty() && !test.is_empty());
                    let is_apart = |a: usize, b: usize| rows[a].0 < rows[b].0 && !(grouped && groups[a] == groups[b]);
                    assert!(train.iter().all(|&a| test.iter().all(|&b| is_apart(a, b))));
                    tested.extend(test);
                }
                tested.sort_unstable();
                tested
            };
            assert!(tested(folds).is_sorted_by(|a, b| a < b));
            assert_eq!(tested(folds), tested(2));
        }
    }
}

#[test]
fn small_groups_give_parts_of_about_the_size_asked_for() {
    let groups = Vec::from_iter((0..1000_u32).map(|row| if row < 600 { row / 3 } else { row }));
    let tags = Vec::from_iter(groups.iter().map(|group| [u32::from(group % 10 == 0)]));
    let positives = Positives::from_lists(tags.iter().map(|tags| Some(&tags[..])));
    let random = Splitter::new(1000, 0).groups(&groups);
    assert!(random.split(0.2).unwrap().test.len().abs_diff(200) <= 3);
    let test = random.stratified(&positives).split(0.2).unwrap().test;
    assert!(test.len().abs_diff(200) <= 3);
    assert!(test.iter().filter(|&&row| tags[row] == [1]).count().abs_diff(20) <= 3);
}

#[test]
fn one_group_or_one_time_cannot_be_split() {
    let splitter = Splitter::new(4, 0);
    assert_eq!(
        splitter.groups(&[7; 4]).split(0.5),
        Err(Error::TooFewGroups { groups: 1, parts: 2 })
    );
    assert_eq!(splitter.times(&[1.0; 4]).split(0.5), Err(Error::TooFewTimes { parts: 2 }));
}
