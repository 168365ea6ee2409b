//! The default method where labels are too many to score each.

use std::fmt::Write;

use mlc::data::{Dataset, ReadOptions};
use mlc::metrics::Metric;
use mlc::{FitOptions, Method, Model};

const LABELS: usize = 2100;

/// A word of five letters for each number.
fn word(number: usize) -> String {
    (0..5).map(|place| char::from(b'a' + (number / 20_usize.pow(place) % 20) as u8)).collect()
}

fn sheet(rows: impl Iterator<Item = (String, String)>) -> Dataset {
    let mut file = String::from("text,tags\n");
    rows.for_each(|(text, tags)| writeln!(file, "{text},{tags}").unwrap());
    let options = ReadOptions { text: vec!["text".into()], ..ReadOptions::with_tags("tags") };
    Dataset::parse(file.as_bytes(), "sheet.csv", &options).unwrap()
}

/// The `nth` row of a label: its two words, and two that mean nothing.
fn row(label: usize, nth: usize) -> (String, String) {
    let words =
        [label, 3000 + label, 9000 + (label + 7 * nth) % 97, 9100 + (label + 11 * nth) % 89];
    (words.map(word).join(" "), format!("t{label}"))
}

fn rows() -> impl Iterator<Item = (String, String)> {
    (0..4 * LABELS).map(|index| row(index % LABELS, index / LABELS))
}

#[test]
fn candidates_hold_the_answer_and_agree_with_the_full_prediction() {
    let options = FitOptions { every_row: true, ..Default::default() };
    let trained = mlc::train(&sheet(rows()), &Method::default(), &options).unwrap();
    let held_out = trained.held_out.unwrap();
    assert_eq!((held_out.rows.len(), held_out.scores.cols()), (4 * LABELS, 32));

    let model = Model::from_bytes(&trained.model.to_bytes().unwrap()).unwrap();
    let new = sheet((0..LABELS).step_by(10).map(|label| row(label, 5)));
    let f1 = model.evaluate(&new).unwrap().report.get(Metric::MicroF1).unwrap();
    assert!(f1 > 0.9, "{f1}");

    let (few, all) = (model.predict_candidates(&new).unwrap(), model.predict(&new).unwrap());
    assert_eq!((few.scores.cols(), all.scores.cols()), (32, LABELS));
    for row in 0..new.rows() {
        assert!(few.row(row).eq(all.row(row).filter(|cell| cell.score > 0.0)));
    }
}

#[test]
fn a_lone_row_cannot_be_recognised_unless_rows_are_kept() {
    // The words are in other rows too, so the vocabulary has them. Only their meeting is private.
    let secret = || ([17, 3400, 900].map(word).join(" "), "lonely".to_owned());
    let (data, new) = (sheet(rows().chain([secret()])), sheet([secret()].into_iter()));
    let lonely = data.label_names().iter().position(|name| name == "lonely").unwrap();
    let is_candidate = ["false", "true"].map(|keep_rows| {
        let mut method = Method::default();
        method.set("keep-rows", keep_rows).unwrap();
        let prediction = Model::fit(&data, &method).unwrap().predict_candidates(&new).unwrap();
        prediction.row(0).any(|cell| cell.label == lonely)
    });
    assert_eq!(is_candidate, [false, true]);
}

#[test]
fn a_label_of_one_row_is_found_by_its_name() {
    let named = |label: usize, nth| {
        let (text, name) = (row(label % 50, nth).0, word(20_000 + label));
        (format!("{text} {name}"), name)
    };
    let data = sheet((0..LABELS).map(|label| named(label, label / 50)));
    let model = Model::fit(&data, &Method::default()).unwrap();
    let best = model.predict_candidates(&sheet([named(1234, 60)].into_iter())).unwrap().top_k(1);
    let best = Vec::from_iter(best.chosen(0).map(|label| &model.label_names()[label]));
    assert_eq!(best, [&word(21_234)]);
}
