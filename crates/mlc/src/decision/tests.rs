//! Tuned rules against a search that measures every threshold directly.

use mlc_data::Labels;
use mlc_matrix::Dense;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Rule, Target, tune};
use crate::learner::HeldOut;

/// Scores that are the true probabilities, with rarer labels on the right and some cells unknown.
fn sample() -> (Dense, Labels) {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let scores = Dense::from_fn(3000, 5, |_, label| rng.random::<f32>().powi(2 + 2 * label as i32));
    let labels = scores.map(|p| rng.random_bool(0.9).then(|| rng.random::<f32>() < p));
    (scores, Labels::from_dense(&labels))
}

fn merit(rule: &Rule, scores: &Dense, labels: &Labels, target: Target) -> f64 {
    let chosen = rule.choose(scores);
    let report = mlc_eval_metrics::evaluate::<f32>(
        labels.to_dense().as_slice(),
        chosen.as_slice(),
        None,
        labels.cols(),
    );
    let value = report.unwrap().get(target.metric()).unwrap();
    if target.metric().higher_is_better() { value } else { -value }
}

#[test]
fn a_tuned_rule_matches_the_best_plain_threshold() {
    let (scores, labels) = sample();
    for target in Target::ALL {
        let tuned = tune(&HeldOut { scores: scores.clone(), missing: 0.0 }, &labels, target);
        let plain = (1..100).map(|percent| Rule::threshold(percent as f32 / 100.0));
        let best =
            plain.map(|rule| merit(&rule, &scores, &labels, target)).fold(f64::MIN, f64::max);
        let got = merit(&tuned, &scores, &labels, target);
        assert!(got > best - 0.004, "{target}: {tuned:?} gives {got:.4}, a threshold {best:.4}");
    }
}

#[test]
fn allowing_for_missing_labels_does_better_on_the_true_ones() {
    let ((scores, labels), mut rng) = (sample(), ChaCha8Rng::seed_from_u64(1));
    let seen =
        Labels::from_fn(3000, 5, |i, j| labels.get(i, j).map(|yes| yes && rng.random_bool(0.4)));
    let [naive, allowing] = [0.0, 0.6].map(|missing| {
        let rule = tune(&HeldOut { scores: scores.clone(), missing }, &seen, Target::MicroF1);
        merit(&rule, &scores, &labels, Target::MicroF1)
    });
    assert!(allowing > naive, "{allowing:.4} against {naive:.4}");
}

#[test]
fn a_label_is_forced_only_if_every_row_has_one() {
    let scores = Dense::from_vec(3, 2, vec![0.9, 0.1, 0.2, 0.8, 0.1, 0.05]).unwrap();
    let faint = Dense::from_vec(1, 2, vec![0.0, 0.001]).unwrap();
    for last_has_one in [false, true] {
        let cells = [true, false, false, true, last_has_one, false].map(Some).to_vec();
        let held_out = HeldOut { scores: scores.clone(), missing: 0.0 };
        let rule =
            tune(&held_out, &Labels::from_fn(3, 2, |i, j| cells[2 * i + j]), Target::MicroF1);
        assert_eq!(rule.choose(&faint).row(0), [false, last_has_one]);
    }
}
