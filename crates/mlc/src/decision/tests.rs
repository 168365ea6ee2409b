//! Tuned rules against a search that measures every threshold directly.

use mlc_data::Labels;
use mlc_matrix::Dense;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Missing, Rule, Target, tune};
use crate::HeldOut;

/// Scores that are the true probabilities, with rarer labels on the right and some cells unknown.
fn sample() -> (Dense, Labels) {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let scores = Dense::from_fn(3000, 5, |_, label| rng.random::<f32>().powi(2 + 2 * label as i32));
    let labels = scores.map(|p| rng.random_bool(0.9).then(|| rng.random::<f32>() < p));
    (scores, Labels::from_dense(&labels))
}

fn merit(rule: &Rule, scores: &Dense, labels: &Labels, target: Target) -> f64 {
    let chosen = rule.choose(scores, None);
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
        let tuned = tune(&scores.clone().into(), &labels, target, Missing::Given(0.0));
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
        let rule = tune(&scores.clone().into(), &seen, Target::MicroF1, Missing::Given(missing));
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
        let held_out = HeldOut::from(scores.clone());
        let rule = tune(
            &held_out,
            &Labels::from_fn(3, 2, |i, j| cells[2 * i + j]),
            Target::MicroF1,
            Missing::Guessed(0.2),
        );
        assert_eq!(rule.choose(&faint, None).row(0), [false, last_has_one]);
    }
}

#[test]
fn candidates_in_another_place_give_the_same_rule() {
    let (scores, labels) = sample();
    let wide = Labels::from_fn(3000, 50, |row, label| match label % 10 {
        0 => labels.get(row, label / 10),
        _ => Some(false),
    });
    let candidates = Some(Dense::from_fn(3000, 5, |_, col| 10 * col as u32));
    let few = HeldOut { candidates, ..scores.clone().into() };
    for target in Target::ALL {
        let [plain, sparse] =
            [(&scores.clone().into(), &labels), (&few, &wide)].map(|(held_out, labels)| {
                let rule = tune(held_out, labels, target, Missing::Guessed(0.2));
                rule.choose(&scores, held_out.candidates.as_ref())
            });
        assert!(plain == sparse, "{target}");
    }
}

#[test]
fn scores_of_the_true_tag_keep_their_order_and_reach_one() {
    for share in [0.0, 0.05, 0.4, 0.9] {
        let scores = Vec::from_iter(
            (0..=100).map(|i| Missing::Given(share).true_tag_score(i as f32 / 100.0)),
        );
        assert!(scores.is_sorted_by(|a, b| a < b), "{share}");
        assert!(
            (scores[5] - 0.05 / (1.0 - share)).abs() < 1e-6 && (scores[100] - 1.0).abs() < 1e-6
        );
    }
    assert_eq!(Missing::Guessed(0.2).true_tag_score(0.5), 0.5);
}
