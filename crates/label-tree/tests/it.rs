//! Label trees on rows whose labels follow from their words.

use std::ops::ControlFlow;

use mlc_label_tree::{Error, LabelTrees, Training, TreeParams};
use mlc_matrix::Sparse;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const NOISE: u32 = 50;

/// Features and labels. A row has two labels, a word for each, and a word that means nothing.
fn rows(count: usize, labels: u32, seed: u64) -> (Sparse, Sparse) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut x, mut y) = (Sparse::new((labels + NOISE) as usize), Sparse::new(labels as usize));
    for _ in 0..count {
        let first = rng.random_range(0..labels - 5);
        let own = [first, first + rng.random_range(1..=5)];
        let noise = labels + rng.random_range(0..NOISE);
        x.push_row([(own[0], 0.65), (own[1], 0.65), (noise, 0.4)]);
        y.push_row(own.map(|label| (label, 1.0)));
    }
    (x, y)
}

fn fit(features: &Sparse, labels: &Sparse) -> LabelTrees {
    TreeParams::default().fit(&Training::new(features, labels)).unwrap()
}

#[test]
fn trees_of_one_two_and_three_levels_find_the_labels() {
    for labels in [40, 700, 3000] {
        let ((x, y), (new, truth)) = (rows(10 * labels as usize, labels, 0), rows(500, labels, 1));
        let best = fit(&x, &y).top_k(&new, 8, 2);
        let hits =
            |row: usize| best[row].iter().filter(|c| truth.row(row).0.contains(&c.label)).count();
        let hits: usize = (0..500).map(hits).sum();
        assert!(hits > 980, "{labels} labels: {hits} of 1000");
    }
}

#[test]
fn a_narrow_beam_agrees_with_a_search_of_every_node() {
    let ((x, y), (new, _)) = (rows(20_000, 3000, 2), rows(200, 3000, 3));
    let trees = fit(&x, &y);
    let [narrow, all] = [8, usize::MAX].map(|beam| trees.top_k(&new, beam, 1));
    assert!(narrow.iter().zip(&all).filter(|(a, b)| a == b).count() >= 198);
}

#[test]
fn margins_are_near_the_minimum_of_the_loss() {
    // By symmetry the intercept is 0, and ½w² + 2n(1 − w)² is least at w = 4n / (1 + 4n).
    let (mut x, mut y) = (Sparse::new(1), Sparse::new(1));
    for sign in [1.0, -1.0, 1.0, -1.0] {
        x.push_row([(0, sign)]);
        y.push_row([(0, f32::from(sign > 0.0))]);
    }
    let margin = fit(&x, &y).top_k(&x, 1, 1)[0][0].margin;
    assert!((margin - 8.0 / 9.0).abs() < 0.03, "{margin}");
}

#[test]
fn nothing_that_one_row_and_its_copies_show_is_kept() {
    let (x, y) = rows(400, 40, 4);
    let (mut x, mut y) = (Sparse::stacked(92, vec![x]), Sparse::stacked(41, vec![y]));
    for _ in 0..2 {
        x.push_row([(90, 0.7), (91, 0.7)]);
        y.push_row([(3, 1.0), (40, 1.0)]);
    }
    let copies = Vec::from_iter((0..=400).chain([400]));
    let training = Training { copies: Some(&copies), ..Training::new(&x, &y) };
    let [private, open] = [false, true].map(|single_rows| {
        let trees = TreeParams { single_rows, ..Default::default() }.fit(&training).unwrap();
        [x.row(400), (&[], &[])].map(|row| trees.searcher(8).best(row, 41).to_vec())
    });
    assert_eq!(private[0], private[1]);
    assert!(private[0].iter().all(|candidate| candidate.label != 40));
    assert!(open[0][..2].iter().all(|candidate| [3, 40].contains(&candidate.label)));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (x, y) = rows(5000, 900, 5);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&x, &y).to_words())
    });
    assert!(one == three);
}

#[test]
fn words_give_the_trees_back_and_damage_is_refused_or_harmless() {
    let (x, y) = rows(300, 70, 6);
    let trees = fit(&x, &y);
    let words = trees.to_words();
    assert!(LabelTrees::from_words(&words, 70).unwrap().top_k(&x, 8, 5) == trees.top_k(&x, 8, 5));
    assert_eq!(LabelTrees::from_words(&words[..words.len() - 1], 70), Err(Error::Damaged));
    for (place, word) in (0..words.len().min(600)).flat_map(|i| [(i, 0), (i, 200), (i, u32::MAX)]) {
        let mut damaged = words.clone();
        damaged[place] = word;
        if let Ok(trees) = LabelTrees::from_words(&damaged, 70) {
            assert!(trees.searcher(8).best(x.row(0), 5).iter().all(|best| best.label < 70));
        }
    }
}

#[test]
fn rows_with_no_labels_give_no_candidates() {
    let (x, _) = rows(10, 20, 7);
    let mut none = Sparse::new(20);
    (0..10).for_each(|_| none.push_row([]));
    let trees = LabelTrees::from_words(&fit(&x, &none).to_words(), 20).unwrap();
    assert!(trees.top_k(&x, 8, 3).iter().all(Vec::is_empty));
}

#[test]
fn bad_input_and_cancelling_are_errors() {
    let ((x, y), params) = (rows(30, 20, 8), TreeParams::default());
    let cancelled = Training { progress: &|_| ControlFlow::Break(()), ..Training::new(&x, &y) };
    assert_eq!(params.fit(&cancelled), Err(Error::Cancelled));
    let short = y.select_rows(&[0]);
    assert_eq!(params.fit(&Training::new(&x, &short)), Err(Error::Rows { features: 30, other: 1 }));
    let error = TreeParams { cost: 0.0, ..params }.validate().unwrap_err();
    assert_eq!(error.to_string(), "`cost` is 0, but must be finite and positive");
}
