//! Tagging generated sheets whose truth is known.

use std::assert_matches;
use std::fmt::Write;

use mlc::data::{Dataset, Labels, ReadOptions};
use mlc::{Error, FitOptions, Method, Model, Search, TagOptions, Tagging, suggest_with};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{for_each_method, shrunk};

const TOPICS: [&str; 5] = ["billing", "login", "export", "mobile", "speed"];

fn read(csv: &str, text: &[&str]) -> Dataset {
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, csv).unwrap();
    let text = text.iter().map(|&name| name.to_owned()).collect();
    Dataset::read(file.path(), &ReadOptions { text, ..ReadOptions::with_tags("tags") }).unwrap()
}

/// Texts of filler words, and for each tag one of four cues such as `billing2`. With the chance
/// `vague`, that is a cue which two tags share. Rows from `foreign` on use other filler words.
fn texts(rows: usize, vague: f64, foreign: usize) -> Dataset {
    let (mut rng, mut csv) = (ChaCha8Rng::seed_from_u64(1), String::from("text,tags\n"));
    for row in 0..rows {
        let mut tags = vec![rng.random_range(0..5), rng.random_range(0..5)];
        tags.truncate(rng.random_range(1..=2));
        tags.dedup();
        let filler = if row < foreign { "word" } else { "mot" };
        (0..7).for_each(|_| write!(csv, "{filler}{} ", rng.random_range(0..60)).unwrap());
        for &tag in &tags {
            match rng.random_bool(vague) {
                true => write!(csv, "vague{} ", tag / 2).unwrap(),
                false => write!(csv, "{}{} ", TOPICS[tag], rng.random_range(0..4)).unwrap(),
            }
        }
        writeln!(csv, ",{}", Vec::from_iter(tags.iter().map(|&tag| TOPICS[tag])).join(";"))
            .unwrap();
    }
    read(&csv, &["text"])
}

fn relabelled(
    data: &Dataset,
    cell: impl Fn(usize, usize, Option<bool>) -> Option<bool>,
) -> Dataset {
    let own = data.labels();
    let labels = Labels::from_fn(own.rows(), own.cols(), |row, l| cell(row, l, own.get(row, l)));
    data.with_labels(labels).unwrap()
}

fn blank_from(data: &Dataset, first: usize) -> Dataset {
    relabelled(data, |row, _, cell| cell.filter(|_| row < first))
}

fn tag(data: &Dataset, precision: f32) -> Tagging {
    let options = TagOptions { precision, ..TagOptions::default() };
    let fit = FitOptions { blanks_are_unknown: true, ..FitOptions::default() };
    mlc::tag(data, &Method::default(), &fit, &options).unwrap()
}

fn reloaded(data: &Dataset, method: &Method) -> Model {
    Model::from_bytes(&Model::fit(data, method).unwrap().to_bytes().unwrap()).unwrap()
}

#[test]
fn added_tags_are_right_as_often_as_asked_and_a_lower_bar_adds_more() {
    let truth = texts(1000, 0.5, usize::MAX);
    let [strict, loose] = [0.95, 0.75].map(|precision| {
        let tagging = tag(&blank_from(&truth, 500), precision);
        assert!(tagging.rows[..500].iter().all(|row| row.added.is_empty()));
        let is_right = |(row, label): &(usize, usize)| truth.labels()[(*row, *label)] == Some(true);
        let rows = tagging.rows.iter().enumerate();
        let added = rows.flat_map(|(at, row)| row.added.iter().map(move |&label| (at, label)));
        let (right, all) = (added.clone().filter(is_right).count(), added.count());
        assert!(right as f32 >= (precision - 0.02) * all as f32, "{right} of {all}");
        assert_eq!(tagging.summary.added, all);
        right
    });
    assert!(strict > 300 && loose > strict + 50, "{strict} and {loose}");
}

#[test]
fn a_precision_that_is_out_of_reach_adds_nothing_and_says_what_could_be_had() {
    let sheet = blank_from(&texts(300, 1.0, usize::MAX), 200);
    let tagging = tag(&sheet, 0.99);
    assert_eq!((tagging.summary.added, tagging.summary.step), (0, None));
    let offer = tagging.notes.last().unwrap().hints[0].value.as_ref().unwrap().parse().unwrap();
    assert!(tag(&sheet, offer).summary.added > 0);
}

#[test]
fn rows_on_another_subject_get_no_sure_tags_though_they_hold_the_cues() {
    let all = texts(500, 0.0, 400);
    let sheet = blank_from(&all, 300);
    let model = reloaded(&all.select_rows(&Vec::from_iter(0..300)), &Method::default());
    for tagging in [tag(&sheet, 0.9), model.tag(&sheet, &TagOptions::default()).unwrap()] {
        assert!(tagging.rows[400..].iter().all(|row| row.unfamiliar && row.added.is_empty()));
        assert!(tagging.rows[300..400].iter().filter(|row| row.added.is_empty()).count() < 10);
    }
    let sure = model.predict_sure(&sheet, 0.9).unwrap();
    assert!((400..500).all(|row| sure.unfamiliar[row] && sure.prediction.chosen(row).count() == 0));
}

#[test]
fn a_new_number_or_ending_is_no_new_subject() {
    let words = [["charged", "invoice", "billing"], ["password", "locking", "login"]];
    let row = |row: usize| {
        let [first, second, tag] = words[row % 2];
        let filler = ["today", "again", "please", "twice", "help", "now", "still"];
        format!("{first} {} {second} {} {},{tag}\n", filler[row % 7], filler[row / 7 % 7], row % 11)
    };
    let sheet = read(&format!("text,tags\n{}", String::from_iter((0..200).map(row))), &["text"]);
    let new = read(
        "text,tags\ncharges invoiced 1234 56.70 3rd,billing\ninvoice for boiling potatoes slowly,\n",
        &["text"],
    );
    let sure = reloaded(&sheet, &Method::default()).predict_sure(&new, 0.9).unwrap();
    assert_eq!(sure.unfamiliar, [false, true]);
}

#[test]
fn rows_without_a_tick_are_judged_as_training_read_them() {
    let (mut rng, mut csv) = (ChaCha8Rng::seed_from_u64(3), String::from("x,y,high,wide\n"));
    for _ in 0..300 {
        let [x, y] = [(); 2].map(|()| rng.random::<f32>());
        let [high, wide] = [x, y].map(|value| if value > 0.7 { "x" } else { "" });
        writeln!(csv, "{x},{y},{high},{wide}").unwrap();
    }
    let options = ReadOptions::with_labels("high,wide".parse().unwrap());
    let sheet = Dataset::parse(csv.as_bytes(), "ticks.csv", &options).unwrap();
    let tagging =
        mlc::tag(&sheet, &Method::default(), &FitOptions::default(), &TagOptions::default());
    let summary = tagging.unwrap().summary;
    assert!(summary.added == 0 && summary.to_review < 20, "{summary}");
}

#[test]
fn wrong_tags_are_doubted_and_forgotten_ones_offered() {
    let truth = texts(400, 0.0, usize::MAX);
    let flipped = |row: usize, label| row.is_multiple_of(10) && label == row / 10 % 5;
    let sheet = relabelled(&truth, |row, label, cell| cell.map(|yes| yes != flipped(row, label)));
    let (mut found, mut false_alarms) = (0, 0);
    for (at, row) in tag(&sheet, 0.9).rows.iter().enumerate() {
        for &label in row.doubt.iter().chain(&row.maybe) {
            *(if flipped(at, label) { &mut found } else { &mut false_alarms }) += 1;
        }
    }
    assert!(found >= 34 && false_alarms <= 4, "{found} of 40, and {false_alarms} others");
    let wrong = suggest_with(&sheet, 20, Search::Wrong, &FitOptions::default()).unwrap();
    assert!(wrong.iter().all(|doubt| flipped(doubt.row, doubt.label)));
}

#[test]
fn a_search_of_unknown_cells_leaves_out_those_that_say_no() {
    let sheet =
        relabelled(&texts(100, 0.0, usize::MAX), |row, l, cell| cell.filter(|_| row % 5 != l));
    let found = suggest_with(&sheet, 1000, Search::Unknown, &FitOptions::default()).unwrap();
    assert!(found.len() == 100 && found.iter().all(|cell| cell.row % 5 == cell.label));
}

#[test]
fn the_first_reason_for_a_tag_is_its_cue() {
    let sheet = blank_from(&texts(400, 0.0, usize::MAX), 300);
    let tagging = tag(&sheet, 0.9);
    for row in &tagging.rows[300..] {
        for name in row.added.iter().map(|&label| &tagging.label_names[label]) {
            assert!(row.why.contains(&format!("{name}: \"{name}")), "{}", row.why);
        }
    }
    assert!(tagging.summary.added > 100);
}

#[test]
fn every_method_finds_the_cue_in_a_long_text() {
    let data = texts(150, 0.0, usize::MAX);
    let filler: String = (0..200).map(|word| format!("other{word} ")).collect();
    let long = read(&format!("text,tags\n{filler}login1 {filler},login\n"), &["text"]);
    let login = data.label_names().iter().position(|name| name == "login").unwrap();
    for_each_method(|method| {
        let found = reloaded(&data, &shrunk(method)).explain(&long, &[vec![login]]).unwrap();
        let reasons = &found[0][0].reasons;
        // A method may be too weak here to use the cue, but unknown words can never come first.
        assert!(reasons.first().is_none_or(|reason| reason.value.as_deref() == Some("login1")));
        assert!(!reasons.is_empty() || !["kcefl", "br"].contains(&method.name()));
    });
}

#[test]
fn the_columns_named_for_a_rule_are_its_own() {
    let (mut rng, mut csv) = (ChaCha8Rng::seed_from_u64(2), String::from("a,b,c,d,plan,tags\n"));
    for _ in 0..700 {
        let [a, b, c, d] = [(); 4].map(|()| rng.random_range(0.0..100.0_f32));
        let plan = ["free", "team", "firm"][rng.random_range(0..3)];
        let tags =
            [(a > 30.0 && b < 50.0, "hot"), (plan == "team" && c > 40.0, "lead"), (true, "any")];
        let tags = Vec::from_iter(tags.into_iter().filter(|tag| tag.0).map(|tag| tag.1));
        writeln!(csv, "{a:.2},{b:.2},{c:.2},{d:.2},{plan},{}", tags.join(";")).unwrap();
    }
    let data = read(&csv, &[]);
    let model = reloaded(&data.select_rows(&Vec::from_iter(0..600)), &Method::default());
    let new = data.select_rows(&Vec::from_iter(600..700));
    for (name, rule) in [("hot", ["a", "b"]), ("lead", ["c", "plan"])] {
        let label = data.label_names().iter().position(|label| label == name).unwrap();
        let asked =
            |row| Vec::from_iter((new.labels()[(row, label)] == Some(true)).then_some(label));
        let found = model.explain(&new, &Vec::from_iter((0..100).map(asked))).unwrap();
        let is_the_rule = |explanation: &&mlc::Explanation| {
            let mut named = Vec::from_iter(explanation.reasons.iter().map(|r| r.column.as_str()));
            named.sort_unstable();
            named == rule
        };
        let all = found.iter().flatten();
        let (exact, all) = (all.clone().filter(is_the_rule).count(), all.count());
        assert!(10 * exact >= 8 * all && all > 10, "{name}: {exact} of {all}");
    }
}

#[test]
fn the_review_starts_with_unsure_rows_and_not_with_their_copies() {
    let distinct = texts(260, 0.3, usize::MAX);
    let rows = Vec::from_iter((0..260).chain(200..260).chain(200..260));
    let tagging = tag(&blank_from(&distinct.select_rows(&rows), 200), 0.95);
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by_key(|&row| tagging.rows[row].review);
    assert!(order.iter().map(|&row| tagging.rows[row].review).eq(1..=rows.len()));

    let mut first = Vec::from_iter(order.into_iter().filter(|&row| row >= 200).take(10));
    assert!(first.iter().all(|&row| tagging.rows[row].why.contains("vague")));
    first.sort_by_key(|&row| rows[row]);
    first.dedup_by_key(|row| rows[*row]);
    assert_eq!(first.len(), 10);
}

#[test]
fn a_model_that_was_not_tuned_promises_no_precision() {
    let data = texts(60, 0.0, usize::MAX);
    let model = Model::fit(&data, &"ml-knn".parse().unwrap()).unwrap();
    assert_matches!(model.predict_sure(&data, 0.9), Err(Error::NoHeldOutScores));
}

#[test]
fn a_method_that_scores_only_some_labels_tags_and_explains() {
    let mut method: Method = "label-tree".parse().unwrap();
    method.set("candidates", "3").unwrap();
    let truth = texts(400, 0.0, usize::MAX);
    let (sheet, options) = (blank_from(&truth, 300), TagOptions::default());
    let tagging = mlc::tag(&sheet, &method, &FitOptions::default(), &options).unwrap();
    let is_right = |&row: &usize| {
        let first = tagging.rows[row].added.first().copied();
        first.is_some_and(|label| {
            let name = &tagging.label_names[label];
            truth.labels()[(row, label)] == Some(true)
                && tagging.rows[row].why.starts_with(&format!("{name}: \"{name}"))
        })
    };
    assert!((300..400).filter(is_right).count() > 85);
}
