//! What every method promises, checked on dense and on sparse rows.

use std::assert_matches;

use mlc::data::{Dataset, Labels};
use mlc::matrix::{Dense, Rows};
use mlc::metrics::Metric;
use mlc::{FitOptions, Method, Model, Prediction, Target};

use crate::support::{
    dense_and_sparse, fit_and_predict, for_each_method, largest_gap, mixed, with_any,
};

const ROWS: usize = 60;
const LABELS: usize = 4;

/// Runs `check(method, training rows, new rows)` for every method and both kinds of rows.
fn for_each_case(check: impl Fn(&Method, &Dataset, &Dataset)) {
    let cases = dense_and_sparse(ROWS, LABELS);
    for_each_method(|method| {
        let method = with_any(method, &[("hidden", "16,8")]);
        cases.iter().for_each(|(train, new)| check(&method, train, new));
    });
}

fn relabelled(
    data: &Dataset,
    cell: impl Fn(usize, usize, Option<bool>) -> Option<bool>,
) -> Dataset {
    let old = data.labels();
    data.with_labels(Labels::from_fn(old.rows(), old.cols(), |i, j| cell(i, j, old[(i, j)])))
        .unwrap()
}

fn chosen_count(prediction: &Prediction, label: usize) -> usize {
    prediction.labels.column(label).filter(|&chosen| chosen).count()
}

/// Asserts that the model ranks labels clearly better than their frequencies do.
fn assert_learns(method: &Method, train: &Dataset, new: &Dataset) {
    let frequencies = train.labels().map(|cell| f32::from(cell == Some(true))).column_means();
    let guess = Dense::from_fn(new.rows(), LABELS, |_, label| frequencies[label] as f32);
    let [baseline, reached] = [guess, fit_and_predict(method, train, new).scores].map(|scores| {
        let (truth, none) =
            (&new.labels().to_dense().into_vec()[..], vec![false; new.rows() * LABELS]);
        let report = mlc::metrics::evaluate(truth, &none, Some(scores.as_slice()), LABELS).unwrap();
        report.get(Metric::AveragePrecision).unwrap()
    });
    assert!(reached > baseline + 0.03, "{method}: average precision {reached}, against {baseline}");
}

#[test]
fn it_learns() {
    for_each_case(assert_learns);
}

#[test]
fn a_saved_model_predicts_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let check = |method: &Method, train: &Dataset, new: &Dataset| {
        let (model, path) = (Model::fit(train, method).unwrap(), folder.path().join("model.mlc"));
        model.save(&path).unwrap();
        let loaded = Model::load(&path).unwrap();
        assert_eq!(loaded.method(), method);
        assert!(loaded.predict(new).unwrap() == model.predict(new).unwrap(), "{method}");
        assert!(loaded.to_bytes().unwrap() == model.to_bytes().unwrap(), "{method}");
    };
    for_each_case(check);
    for_each_method(|method| check(&with_any(method, &[("hidden", "8")]), &mixed(), &mixed()));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    // Large enough that the work is really shared.
    let cases = dense_and_sparse(700, 20);
    let pools = [1, 2].map(|n| rayon::ThreadPoolBuilder::new().num_threads(n).build().unwrap());
    for_each_method(|method| {
        let method = with_any(method, &[("iterations", "3")]);
        for (train, new) in &cases {
            let [one, two] = pools.each_ref().map(|pool| {
                pool.install(|| {
                    let model = Model::fit(train, &method).unwrap();
                    (model.to_bytes().unwrap(), model.predict(new).unwrap())
                })
            });
            assert!(one == two, "{method}");
        }
    });
}

#[test]
fn a_row_scores_the_same_alone_unless_the_method_is_transductive() {
    for_each_case(|method, train, new| {
        let model = Model::fit(train, method).unwrap();
        let batch = model.predict(new).unwrap().scores;
        let gap = |row| {
            let alone = model.predict(&new.select_rows(&[row])).unwrap().scores;
            largest_gap(&alone, &batch.select_rows(&[row]))
        };
        let gap = (0..ROWS).map(gap).fold(0.0, f32::max);
        assert_eq!(gap > 1e-4, method.info().transductive, "{method}: a score moved by {gap}");
    });
}

#[test]
fn the_labels_of_new_rows_are_not_read() {
    for_each_case(|method, train, new| {
        let (model, blank) = (Model::fit(train, method).unwrap(), relabelled(new, |_, _, _| None));
        assert!(model.predict(new).unwrap() == model.predict(&blank).unwrap(), "{method}");
        assert_eq!(model.predict(&new.select_rows(&[])).unwrap().scores, Dense::zeros(0, LABELS));
    });
}

#[test]
fn one_or_two_rows_are_enough() {
    for_each_case(|method, train, new| {
        for rows in [&[0][..], &[0, 1]] {
            let model = Model::fit(&train.select_rows(rows), method).unwrap();
            let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
            let scores = loaded.predict(new).unwrap().scores;
            assert_eq!((scores.rows(), scores.cols()), (ROWS, LABELS), "{method}");
        }
    });
}

#[test]
fn one_label_is_enough() {
    for_each_case(|method, train, new| {
        let train = Dataset::from_rows(train.numbers(), train.labels().select_cols(&[0])).unwrap();
        let scores = fit_and_predict(method, &train, new).scores;
        assert_eq!((scores.rows(), scores.cols()), (ROWS, 1), "{method}");
    });
}

#[test]
fn a_label_that_never_varies_is_predicted_so() {
    for_each_case(|method, train, new| {
        let train =
            relabelled(train, |_, label, cell| [Some(false), Some(true), cell, cell][label]);
        let prediction = fit_and_predict(method, &train, new);
        assert_eq!([0, 1].map(|label| chosen_count(&prediction, label)), [0, ROWS], "{method}");
    });
}

#[test]
fn labels_that_are_all_alike_still_train() {
    for_each_case(|method, train, new| {
        let only_yes = Model::fit(&relabelled(train, |_, _, _| Some(true)), method);
        assert_matches!(only_yes, Err(mlc::Error::OnlyYes { .. }), "{method}");
        let but_one = relabelled(train, |_, label, _| Some(label > 0));
        let always = fit_and_predict(method, &but_one, new);
        assert!(always.labels.iter_rows().all(|chosen| !chosen[1..].contains(&false)), "{method}");
        let never = fit_and_predict(method, &relabelled(train, |_, _, _| Some(false)), new);
        assert_eq!(never.scores.rows(), ROWS, "{method}");
    });
}

#[test]
fn rows_with_no_labels_and_unknown_cells_are_taken() {
    for_each_case(|method, train, new| {
        let train = relabelled(train, |row, label, cell| match row {
            5 | 6 => Some(false),
            7 => None,
            _ => cell.filter(|_| (row + label) % 11 != 0),
        });
        assert_learns(method, &train, new);
    });
}

#[test]
fn unknown_cells_count_as_no_only_where_the_method_says_so() {
    for_each_case(|method, train, new| {
        let [unknown, negative] = [None, Some(false)].map(|hidden| {
            let hide = |row, label, cell| if (row + label) % 3 == 0 { hidden } else { cell };
            fit_and_predict(method, &relabelled(train, hide), new).scores
        });
        assert_eq!(unknown != negative, method.info().uses_unknown, "{method}");
    });
}

#[test]
fn duplicate_rows_are_taken() {
    for_each_case(|method, train, new| {
        let twice = Vec::from_iter((0..ROWS).chain(0..ROWS).chain([0; 12]));
        assert_learns(method, &train.select_rows(&twice), new);
        let copies =
            fit_and_predict(method, &train.select_rows(&[3; 15]), &new.select_rows(&[0; 15]));
        assert!(
            largest_gap(&copies.scores, &copies.scores.select_rows(&[0; 15])) < 1e-4,
            "{method}"
        );
    });
}

#[test]
fn constant_columns_are_taken() {
    let padded = |data: &Dataset| {
        let constants = Rows::from(Dense::from_fn(ROWS, 3, |_, col| [0.0, 1.0, 2027.0][col]));
        Dataset::from_rows(data.numbers().beside(&constants), data.labels().clone()).unwrap()
    };
    for_each_case(|method, train, new| assert_learns(method, &padded(train), &padded(new)));
}

#[test]
fn a_row_of_zeros_or_an_outlier_gets_scores() {
    for_each_case(|method, train, new| {
        let rows = new.numbers().map_stored(|row, _, value| [0.0, 1e6, 1.0][row.min(2)] * value);
        let odd = Dataset::from_rows(rows, new.labels().clone()).unwrap();
        assert_eq!(fit_and_predict(method, train, &odd).scores.rows(), ROWS, "{method}");
    });
}

#[test]
fn the_decision_rule_can_be_tuned() {
    for_each_case(|method, train, _| {
        let options = FitOptions { optimize: Some(Target::MicroF1), ..Default::default() };
        let estimate = Model::fit_with(train, method, &options).unwrap().held_out(Metric::MicroF1);
        assert!(estimate.is_some_and(|f1| f1 > 0.5), "{method}: {estimate:?}");
    });
}

#[test]
fn every_setting_is_listed_and_takes_its_own_value() {
    for_each_method(|method| {
        let fields = serde_json::to_value(method).unwrap()["settings"].as_object().unwrap().len();
        assert_eq!(method.settings().len(), fields, "{method}");
        let mut copy: Method = method.name().parse().unwrap();
        for setting in method.settings() {
            copy.set(&setting.key, &setting.value).unwrap();
            assert!(copy.set(&setting.key, "-1").is_err(), "{method}: {}", setting.key);
        }
        assert_eq!(&copy, method);
    });
}
