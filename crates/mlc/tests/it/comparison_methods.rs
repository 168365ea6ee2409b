//! What is particular to each comparison method.

use mlc::data::{Dataset, Encoder, LabelColumns, Labels, ReadOptions, SyntheticParams, synthetic};
use mlc::matrix::Dense;
use mlc::metrics::Metric;
use mlc::{Error, Method, Model};
use mlc_linear::LogisticParams;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{dense_and_sparse, fit_and_predict, largest_gap, public_data, with_any};

fn method(name: &str, settings: &[(&str, &str)]) -> Method {
    with_any(&name.parse().unwrap(), settings)
}

/// Compares with values computed in `f64` by NumPy from the formulas, on the emotions data.
fn assert_reference(name: &str, metrics: [f64; 5], first_scores: &[f32]) {
    use Metric::{ExampleF1, HammingLoss, MacroF1, MicroF1, SubsetAccuracy};
    let options = ReadOptions::with_labels(LabelColumns::Last(6));
    let train = public_data("emotions-train.arff", &options);
    let test = public_data("emotions-test.arff", &options);
    let model = Model::fit(&train, &method(name, &[])).unwrap();
    let report = model.evaluate(&test).unwrap().report;
    let found = [HammingLoss, SubsetAccuracy, ExampleF1, MicroF1, MacroF1].map(|m| report.get(m));
    assert!(found.iter().zip(metrics).all(|(a, b)| (a.unwrap() - b).abs() < 1e-8), "{found:?}");
    let scores = model.predict(&test).unwrap().scores;
    let is_close = scores.row(0).iter().zip(first_scores).all(|(a, b)| (a - b).abs() < 2e-5);
    assert!(is_close, "{:?}", scores.row(0));
}

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn ml_knn_matches_the_reference_on_public_data() {
    let scores = [0.058145, 0.073171, 0.779453, 0.788082, 0.651848, 0.039859];
    let metrics = [0.215346535, 0.257425743, 0.573927393, 0.639004149, 0.613922218];
    assert_reference("ml-knn", metrics, &scores);
}

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn tram_matches_the_reference_on_public_data() {
    let metrics = [0.240924092, 0.272277228, 0.610231023, 0.631313131, 0.624130451];
    assert_reference("tram", metrics, &[]);
}

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn llsf_dl_matches_the_reference_on_public_data() {
    let scores = [0.007014, 0.020028, 0.069068, -0.026146, 0.99052, -0.015545];
    let metrics = [0.221122112, 0.242574257, 0.599834983, 0.647368421, 0.637190369];
    assert_reference("llsf-dl", metrics, &scores);
}

/// Rows with one feature, where the first label marks the negative ones and the second the rest.
fn line(points: &[f32]) -> Dataset {
    let labels = Labels::from_fn(points.len(), 2, |i, j| Some((points[i] < 0.0) == (j == 0)));
    let rows = Dense::from_vec(points.len(), 1, points.to_vec()).unwrap();
    Dataset::from_rows(rows.into(), labels).unwrap()
}

#[test]
fn ml_knn_applies_bayes_rule() {
    // Each row's neighbour agrees with it, so for the first label the prior is 3/7, and a neighbour
    // that carries it has the likelihood 3/4 against 1/5.
    let train = line(&[-5.0, -4.0, 4.0, 5.0, 7.0]);
    let found = fit_and_predict(&method("ml-knn", &[("neighbours", "1")]), &train, &line(&[-3.0]));
    assert!((found.scores[(0, 0)] - 45.0 / 61.0).abs() < 1e-6, "{found:?}");
}

#[test]
fn tram_follows_a_trail_of_new_rows() {
    let train = line(&[-10.0, -9.5, -9.2, 9.0, 9.5, 9.8]);
    let tram = method("tram", &[("neighbours", "2")]);
    assert_eq!(fit_and_predict(&tram, &train, &line(&[2.0])).labels.row(0), [false, true]);
    let trail = line(&Vec::from_iter((-9..=2).rev().map(|x| x as f32)));
    assert_eq!(fit_and_predict(&tram, &train, &trail).labels.row(0), [true, false]);
}

#[test]
fn tram_labels_rows_with_no_path_to_a_training_row() {
    let train = line(&[-3.0, -2.5, -2.0, 2.0, 2.5, 3.0]);
    let islands = line(&[-50.0, -50.1, -50.2, 50.0, 50.1, 50.2]);
    let found = fit_and_predict(&method("tram", &[("neighbours", "2")]), &train, &islands);
    assert_eq!(found.labels.map(Some), islands.labels().to_dense());
}

#[test]
fn llsf_dl_refuses_an_alpha_that_diverges_and_lowers_its_own() {
    let [_, (train, _)] = dense_and_sparse(12, 9);
    let error = Model::fit(&train, &method("llsf-dl", &[("alpha", "0.25")])).unwrap_err();
    assert_eq!(error.to_string(), "`alpha` is 0.25, but must be smaller, since training diverged");
    let model = Model::fit(&train, &method("llsf-dl", &[])).unwrap();
    assert!(model.notes()[0].contains("diverged"), "{:?}", model.notes());
    assert_eq!(model.predict(&train).unwrap().labels.map(Some), train.labels().to_dense());
}

#[test]
fn br_and_a_bare_lcfm_are_logistic_regression() {
    let bare = [("lasso", "0"), ("global", "0"), ("local", "0"), ("fill", "0"), ("ridge", "1")];
    let exact = [("cost", "0.5"), ("intercept-penalty", "1e-6"), ("tolerance", "1e-6")];
    let params = LogisticParams {
        cost: 0.5,
        intercept_penalty: 1e-6,
        tolerance: 1e-6,
        ..Default::default()
    };
    for (train, _) in dense_and_sparse(80, 5) {
        let features = Encoder::fit(&train).unwrap().encode(&train).unwrap();
        let rows = features.joined();
        let expected =
            params.fit(&rows, &train.labels().to_dense()).unwrap().model.probabilities(&rows);
        for name in ["br", "lcfm"] {
            let found =
                fit_and_predict(&method(name, &[&bare[..], &exact].concat()), &train, &train);
            assert!(largest_gap(&found.scores, &expected) < 1e-3, "{name}");
        }
    }
}

#[test]
fn the_chosen_cost_is_low_on_noise_and_high_on_clean_labels() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let x = Dense::from_fn(200, 20, |_, _| rng.random_range(-1.0..1.0));
    let noise = Labels::from_fn(200, 2, |_, _| Some(rng.random()));
    let clean = Labels::from_fn(200, 2, |i, j| Some(x[(i, j)] > 0.0));
    let [on_noise, on_clean] = [noise, clean].map(|labels| {
        let data = Dataset::from_rows(x.clone().into(), labels).unwrap();
        let scores = fit_and_predict(&method("br", &[]), &data, &data).scores;
        scores.as_slice().iter().map(|score| (score - 0.5).abs()).sum::<f32>() / 400.0
    });
    assert!(on_noise < 0.07 && on_clean > 0.43, "confidence {on_noise} and {on_clean}");
}

#[test]
fn methods_that_model_dependence_learn_an_exclusive_or() {
    // No line gives the third label from the features, but one does with the other labels' help.
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let x = Dense::from_fn(400, 2, |_, _| if rng.random() { 2.0 } else { -2.0 });
    let labels = Labels::from_fn(400, 3, |i, j| {
        let (a, b) = (x[(i, 0)] > 0.0, x[(i, 1)] > 0.0);
        Some([a || b, a && b, a != b][j])
    });
    let data = Dataset::from_rows(x.into(), labels).unwrap();
    let is_perfect = |name| {
        let found = fit_and_predict(&method(name, &[]), &data, &data).labels;
        found.column(2).map(Some).eq(data.labels().to_dense().column(2))
    };
    assert_eq!(
        ["br", "chains", "dbr", "powerset", "rakel"].map(is_perfect),
        [false, true, true, true, true]
    );
}

#[test]
fn a_shape_out_of_reach_is_refused_with_advice() {
    let wide =
        SyntheticParams { rows: 500, features: 100_000, labels: 8000, sparse: true, seed: 0 };
    let wide = synthetic(&wide);
    for name in ["llsf-dl", "lcfm", "chains", "rakel"] {
        let error = Model::fit(&wide, &method(name, &[])).unwrap_err();
        assert!(
            matches!(&error, Error::TooLarge { advice, .. } if advice.contains("br")),
            "{error}"
        );
    }
}

#[test]
fn wide_features_are_projected_and_still_learned() {
    let data =
        synthetic(&SyntheticParams { rows: 500, features: 6000, labels: 4, sparse: true, seed: 0 });
    let [train, new] = [0..350, 350..500].map(|rows| data.select_rows(&Vec::from_iter(rows)));
    for method in [method("cefl", &[("hidden", "32")]), method("ji-ye", &[])] {
        let model = Model::fit(&train, &method).unwrap();
        assert!(model.notes()[0].contains("projected to their 256"), "{:?}", model.notes());
        let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(loaded.predict(&new).unwrap(), model.predict(&new).unwrap());
        let auc = loaded.evaluate(&new).unwrap().report.get(Metric::MacroAuc).unwrap();
        assert!(auc > 0.85, "{method}: AUC {auc:.3}");
    }
}
