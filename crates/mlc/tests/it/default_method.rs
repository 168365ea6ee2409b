//! What kCeFL promises: calibrated scores, an honest estimate, and no loss to awkward columns.

use std::fmt::Write;

use mlc::data::{Dataset, LabelColumns, Labels, ReadOptions, SyntheticParams, synthetic};
use mlc::methods::KceflParams;
use mlc::metrics::Metric;
use mlc::{Method, Model, splits};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{dense_and_sparse, public_data};

fn fit(data: &Dataset) -> Model {
    Model::fit(data, &Method::default()).unwrap()
}

fn micro_f1(model: &Model, test: &Dataset) -> f64 {
    model.evaluate(test).unwrap().report.sets.micro_f1
}

/// The mean of `measure(model, test rows)` over random 75/25 splits.
fn over_splits(data: &Dataset, repeats: u64, measure: impl Fn(&Model, &Dataset) -> f64) -> f64 {
    let one = |seed| {
        let split = splits::random_split(data.rows(), 0.25, seed).unwrap();
        measure(&fit(&data.select_rows(&split.train)), &data.select_rows(&split.test))
    };
    (0..repeats).map(one).sum::<f64>() / repeats as f64
}

fn read_csv(text: &str, labels: usize) -> Dataset {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rows.csv"), text).unwrap();
    let options = ReadOptions::with_labels(LabelColumns::Last(labels));
    Dataset::read(folder.path().join("rows.csv"), &options).unwrap()
}

fn babble(rng: &mut ChaCha8Rng) -> String {
    let mut word = |_| format!("w{}", (rng.random::<f64>().powi(2) * 600.0) as u32);
    (0..12).map(&mut word).collect::<Vec<_>>().join(" ")
}

#[test]
fn scores_are_probabilities() {
    let data = synthetic(&SyntheticParams { rows: 5000, ..Default::default() });
    let split = splits::random_split(data.rows(), 0.8, 0).unwrap();
    let test = data.select_rows(&split.test);
    let scores = fit(&data.select_rows(&split.train)).predict(&test).unwrap().scores;
    let mut bins = [(0.0, 0.0_f32); 5];
    for (&score, &cell) in scores.as_slice().iter().zip(test.labels().to_dense().as_slice()) {
        assert!((0.0..=1.0).contains(&score));
        let (count, excess) = &mut bins[(score * 4.999) as usize];
        (*count, *excess) = (*count + 1.0, *excess + score - f32::from(cell == Some(true)));
    }
    assert!(bins.iter().all(|(count, excess)| (excess / count).abs() < 0.06), "{bins:?}");
}

#[test]
fn the_landmark_route_is_as_accurate_as_the_exact_one() {
    let linear = KceflParams { exact_rows: 0, landmarks: Some(400), ..Default::default() };
    for (train, test) in dense_and_sparse(700, 9) {
        let on_landmarks =
            micro_f1(&Model::fit(&train, &Method::Kcefl(linear.clone())).unwrap(), &test);
        let exact = micro_f1(&fit(&train), &test);
        assert!(on_landmarks > exact - 0.01, "{on_landmarks:.3} against {exact:.3}");
    }
}

#[test]
fn unknown_cells_cost_less_than_reading_them_as_no() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for (train, test) in dense_and_sparse(400, 9) {
        let half = Labels::from_dense(
            &train.labels().to_dense().map(|cell| cell.filter(|_| rng.random_bool(0.5))),
        );
        let [as_unknown, as_no] = [half.clone(), half.unknown_as_no()]
            .map(|labels| micro_f1(&fit(&train.with_labels(labels).unwrap()), &test));
        assert!(as_unknown > as_no + 0.01, "{as_unknown:.3} against {as_no:.3}");
    }
}

#[test]
fn a_label_decided_by_one_number_is_learned_beside_text() {
    type Draw = fn(&mut ChaCha8Rng) -> u32;
    let year: Draw = |rng| rng.random_range(1990..2030);
    let mostly_zero: Draw = |rng| u32::from(rng.random_bool(0.2)) * rng.random_range(1..4000);
    for draw in [year, mostly_zero] {
        let (mut rng, mut csv) =
            (ChaCha8Rng::seed_from_u64(0), "note,number,high,urgent\n".to_owned());
        for _ in 0..800 {
            let (number, urgent) = (draw(&mut rng), rng.random_bool(0.3));
            let note = format!("{} {}", babble(&mut rng), if urgent { "asap" } else { "" });
            writeln!(csv, "{note},{number},{},{urgent}", number >= 2015).unwrap();
        }
        let worst_label = |model: &Model, test: &Dataset| {
            let counts = model.evaluate(test).unwrap().report.sets.per_label;
            counts[0].f1().min(counts[1].f1())
        };
        let f1 = over_splits(&read_csv(&csv, 2), 1, worst_label);
        assert!(f1 > 0.9, "F1 {f1:.3}");
    }
}

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn a_useless_category_or_text_column_costs_nothing_on_public_data() {
    let emotions = public_data("emotions.arff", &ReadOptions::default());
    let (numbers, labels) = (emotions.numbers().to_dense(), emotions.labels().to_dense());
    let f1_with = |extra: fn(&mut ChaCha8Rng) -> String| {
        let (mut rng, mut csv) = (ChaCha8Rng::seed_from_u64(0), "extra".to_owned());
        (0..numbers.cols() + labels.cols()).for_each(|col| write!(csv, ",c{col}").unwrap());
        for (numbers, cells) in numbers.iter_rows().zip(labels.iter_rows()) {
            write!(csv, "\n{}", extra(&mut rng)).unwrap();
            numbers.iter().for_each(|number| write!(csv, ",{number}").unwrap());
            cells.iter().for_each(|cell| write!(csv, ",{}", cell.unwrap()).unwrap());
        }
        over_splits(&read_csv(&csv, labels.cols()), 5, micro_f1)
    };
    let plain = over_splits(&emotions, 5, micro_f1);
    for f1 in [f1_with(|rng| format!("kind{}", rng.random_range(0..300))), f1_with(babble)] {
        assert!(f1 > plain - 0.01, "{f1:.3} against {plain:.3}");
    }
}

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn the_held_out_estimate_matches_new_rows_on_public_data() {
    let files = [
        ("emotions.arff", 8),
        ("genbase.arff", 2),
        ("medical.arff", 5),
        ("enron.arff", 2),
        ("scene-train.arff", 4),
        ("education.mat", 2),
        ("Corel5k-sparse.arff", 1),
    ];
    for (file, repeats) in files {
        let data = public_data(file, &ReadOptions::default());
        let error = |model: &Model, test: &Dataset| {
            model.held_out(Metric::MicroF1).unwrap() - micro_f1(model, test)
        };
        let bias = over_splits(&data, repeats, error);
        assert!(bias.abs() < 0.03, "{file}: the estimate is off by {bias:+.3}");
    }
}

#[test]
fn labels_that_are_only_yes_or_unknown_are_learned() {
    for (train, test) in dense_and_sparse(200, 9) {
        let ticks = train
            .with_labels(Labels::from_dense(&train.labels().map(|cell| cell.filter(|&yes| yes))))
            .unwrap();
        let (on_ticks, on_all) = (micro_f1(&fit(&ticks), &test), micro_f1(&fit(&train), &test));
        assert!(on_ticks > on_all - 0.02, "{on_ticks:.3} against {on_all:.3}");
    }
}
