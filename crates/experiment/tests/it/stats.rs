use mlc_experiment::stats::{Summary, friedman, holm, wilcoxon};
use serde_json::{Value, from_value};

fn scipy_cases(test: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("scipy.json")).unwrap();
    let cases = all[test].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

#[track_caller]
fn assert_close(got: f64, want: &Value) {
    let want = want.as_f64().unwrap();
    assert!((got - want).abs() <= 1e-8 * want.abs(), "got {got}, want {want}");
}

#[test]
fn friedman_and_nemenyi_agree_with_scipy() {
    for case in scipy_cases("friedman") {
        let test = friedman(&from_value::<Vec<_>>(case["losses"].clone()).unwrap()).unwrap();
        for (method, &rank) in test.average_ranks.iter().enumerate() {
            assert_close(rank, &case["average_ranks"][method]);
        }
        assert_close(test.statistic, &case["statistic"]);
        assert_close(test.p_value, &case["p_value"]);
        assert_close(test.critical_difference(0.05), &case["critical_difference"]);
    }
}

#[test]
fn wilcoxon_agrees_with_scipy() {
    for case in scipy_cases("wilcoxon") {
        let test = wilcoxon(&from_value::<Vec<_>>(case["differences"].clone()).unwrap());
        assert_close(test.statistic, &case["statistic"]);
        assert_close(test.p_value, &case["p_value"]);
    }
}

#[test]
fn holm_steps_down_and_never_falls() {
    assert_eq!(holm(&[0.25, 0.0625, 0.078125, 0.75]), [0.5, 0.25, 0.25, 0.75]);
    assert_eq!(holm(&[0.75, 0.625]), [1.0, 1.0]);
}

#[test]
fn identical_methods_do_not_differ() {
    let test = friedman(&[vec![0.5, 0.2], vec![0.5, 0.2]]).unwrap();
    assert_eq!((test.average_ranks, test.p_value), (vec![1.5, 1.5], 1.0));
    assert_eq!(wilcoxon(&[0.0, 0.0]).p_value, 1.0);
}

#[test]
fn friedman_needs_a_complete_table() {
    assert_eq!(friedman(&[]), None);
    assert_eq!(friedman(&[vec![1.0]]), None);
    assert_eq!(friedman(&[vec![1.0, 2.0], vec![1.0]]), None);
    assert_eq!(friedman(&[vec![1.0], vec![f64::NAN]]), None);
}

#[test]
fn the_deviation_is_the_sample_one() {
    assert_eq!(Summary::of(&[1.0, 3.0, 5.0]), Some(Summary { mean: 3.0, sd: Some(2.0) }));
    assert_eq!(Summary::of(&[4.0]), Some(Summary { mean: 4.0, sd: None }));
    assert_eq!(Summary::of(&[]), None);
}

#[test]
fn differences_tie_whatever_their_rounding() {
    let rounded = [0.3 - 0.2, 0.1 - 0.2, 0.8 - 0.7, 0.9 - 0.7, 0.4 - 0.6, 0.5];
    assert_eq!(wilcoxon(&rounded), wilcoxon(&[1.0, -1.0, 1.0, 2.0, -2.0, 5.0]));
}
