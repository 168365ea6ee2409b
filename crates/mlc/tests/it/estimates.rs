//! Estimates and defaults, on generated data whose truth is known.

use std::assert_matches;
use std::sync::atomic::{AtomicUsize, Ordering};

use mlc::data::{Dataset, Labels, ReadOptions, Untagged};
use mlc::matrix::Dense;
use mlc::{Error, FitOptions, Folds, Method, Missing, Model, Target};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{dense_and_sparse, for_each_method, shrunk};

const FEATURES: usize = 10;
const LABELS: usize = 8;

/// Draws normal rows, and labels that follow a logistic model of them.
struct World {
    random: ChaCha8Rng,
    /// `labels × features`, with rows of length 1.
    weights: Dense,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut world = Self { random: ChaCha8Rng::seed_from_u64(seed), weights: Dense::default() };
        world.weights = mlc::matrix::Rows::from(world.rows(LABELS)).unit_rows().to_dense();
        world
    }

    fn normal(&mut self) -> f32 {
        (0..12).map(|_| self.random.random::<f32>()).sum::<f32>() - 6.0
    }

    fn rows(&mut self, count: usize) -> Dense {
        Dense::from_fn(count, FEATURES, |_, _| self.normal())
    }

    fn margin(&self, row: &[f32], label: usize) -> f32 {
        mlc::matrix::simd::dot(row, self.weights.row(label))
    }

    fn draw_with(&mut self, count: usize, gain: f32, bias: f32) -> (Dense, Labels) {
        let rows = self.rows(count);
        let labels = Labels::from_fn(count, LABELS, |row, label| {
            let odds = (gain * self.margin(rows.row(row), label) + bias).exp();
            Some(self.random.random::<f32>() < odds / (1.0 + odds))
        });
        (rows, labels)
    }

    fn draw(&mut self, count: usize) -> Dataset {
        dataset(self.draw_with(count, 2.5, -1.8))
    }

    /// Each row `times` times, with normal noise of deviation `jitter`.
    fn repeat(&mut self, data: &Dataset, times: usize, jitter: f32) -> (Dense, Labels) {
        let data =
            data.select_rows(&Vec::from_iter((0..times * data.rows()).map(|row| row / times)));
        (data.numbers().to_dense().map(|x| x + jitter * self.normal()), data.labels().clone())
    }

    /// Texts whose first three words hint at their tags.
    fn tickets(&mut self, count: usize) -> Vec<(String, String)> {
        let random = &mut self.random;
        let ticket = |_| {
            let tags = [(); 2].map(|()| random.random_range(0..LABELS));
            let word = |place| match place {
                0..3 if random.random() => {
                    format!("cue{}x{}", tags[place % 2], random.random_range(0..5))
                }
                _ => format!("word{}", random.random_range(0..3000)),
            };
            (Vec::from_iter((0..14).map(word)).join(" "), format!("L{};L{}", tags[0], tags[1]))
        };
        (0..count).map(ticket).collect()
    }
}

fn dataset((rows, labels): (Dense, Labels)) -> Dataset {
    Dataset::from_rows(rows.into(), labels).unwrap()
}

fn parse(header: &str, lines: impl IntoIterator<Item = String>, options: &ReadOptions) -> Dataset {
    let text = format!("{header}\n{}\n", Vec::from_iter(lines).join("\n"));
    Dataset::parse(text.as_bytes(), "rows.csv", options).unwrap()
}

fn tickets(rows: impl IntoIterator<Item = (String, String)>) -> Dataset {
    let lines = rows.into_iter().map(|(text, tags)| format!("{text},{tags}"));
    parse("text,tags", lines, &ReadOptions::with_tags("tags"))
}

/// The rows as CSV lines that start with `first(row)` and end with their tags, blank if they have none.
fn sheet(
    (rows, labels): &(Dense, Labels),
    first: impl Fn(usize) -> String,
    options: &ReadOptions,
) -> Dataset {
    let line = |row| {
        let numbers = Vec::from_iter(rows.row(row).iter().map(|x| format!("{x:.4}")));
        let tags = Vec::from_iter(labels.positives(row).iter().map(|label| format!("L{label}")));
        format!("{},{},{}", first(row), numbers.join(","), tags.join(";"))
    };
    parse("first,a,b,c,d,e,f,g,h,i,j,tags", (0..rows.rows()).map(line), options)
}

fn tags_and(untagged: Option<Untagged>) -> ReadOptions {
    ReadOptions { untagged, ..ReadOptions::with_tags("tags") }
}

fn fit(data: &Dataset) -> Model {
    Model::fit(data, &Method::default()).unwrap()
}

fn fit_tuned(data: &Dataset, method: &str) -> Model {
    let options = FitOptions { optimize: Some(Target::MicroF1), ..Default::default() };
    Model::fit_with(data, &method.parse().unwrap(), &options).unwrap()
}

fn micro_f1(model: &Model, new: &Dataset) -> f64 {
    model.evaluate(new).unwrap().report.sets.micro_f1
}

#[track_caller]
fn assert_honest(model: &Model, new: &Dataset) {
    let (estimate, actual) = (model.estimate().unwrap().micro_f1, micro_f1(model, new));
    assert!((estimate - actual).abs() < 0.05, "estimate {estimate:.3}, new rows {actual:.3}");
}

#[test]
fn repeated_rows_neither_inflate_the_estimate_nor_cost_accuracy() {
    let mut world = World::new(0);
    let (clean, new) = (world.draw(500), world.draw(2000));
    let repeated = clean.select_rows(&Vec::from_iter((0..500).chain(0..300).chain(0..100)));
    let model = fit(&repeated);
    assert_eq!(model.training().unwrap().copies, 400);
    assert_honest(&model, &new);
    assert!(micro_f1(&model, &new) > micro_f1(&fit(&clean), &new) - 0.015);
    assert_honest(&fit_tuned(&repeated, "ml-knn"), &new);
}

#[test]
fn jittered_rows_are_held_out_together() {
    let mut world = World::new(1);
    let clean = world.draw(400);
    assert_eq!(Folds::of(&clean, 0).copy_count(), 0);
    let model = fit(&dataset(world.repeat(&clean, 3, 0.02)));
    assert!((790..=800).contains(&model.training().unwrap().copies));
    assert_honest(&model, &world.draw(2000));
}

#[test]
fn a_text_and_its_forwarded_copy_are_held_out_together() {
    let mut world = World::new(2);
    let originals = world.tickets(500);
    let forwarded =
        originals.iter().map(|(text, tags)| (format!("Fwd: {text} thanks"), tags.clone()));
    let data = tickets(originals.iter().cloned().chain(forwarded));
    let folds = Folds::of(&data, 0);
    assert_eq!((folds.copy_count(), &folds.copies()[..500]), (500, &folds.copies()[500..]));
    let split = folds.holdout(0.25, Some(data.labels())).unwrap();
    assert!(split.test.iter().all(|row| split.test.contains(&((row + 500) % 1000))));
    assert_honest(&fit(&data), &tickets(world.tickets(2000)));
}

#[test]
fn uses_of_one_template_are_not_copies() {
    let template =
        "dear team we write about the following matter and ask for your answer by return";
    let rows = World::new(3).tickets(400).into_iter().map(|(text, tags)| {
        let content = Vec::from_iter(text.split(' ').skip(11)).join(" ");
        (format!("{template} {content} {template}"), tags)
    });
    assert_eq!(Folds::of(&tickets(rows), 0).copy_count(), 0);
}

#[test]
fn equal_rows_of_a_table_of_few_values_are_not_copies() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let mut draw = |count| {
        let line = |_| {
            let (town, plan) = (random.random_range(0..12), random.random_range(0..3));
            let tag = if random.random_bool(0.9) { (town * 5 + plan) % 4 } else { 4 };
            format!("town {town},zip {town},county {},plan {plan},T{tag}", town / 2)
        };
        parse("town,zip,county,plan,tags", (0..count).map(line), &ReadOptions::with_tags("tags"))
    };
    let model = fit(&draw(900));
    assert_eq!(model.training().unwrap().copies, 0);
    assert_honest(&model, &draw(2000));
}

#[test]
fn with_groups_the_estimate_is_for_new_groups() {
    let mut world = World::new(11);
    let options = ReadOptions { group: Some("first".into()), ..tags_and(Some(Untagged::Negative)) };
    let mut customers = |count, each| {
        let typical = dataset(world.draw_with(count, 1.5, -1.8));
        sheet(&world.repeat(&typical, each, 0.45), |row| format!("C-{}", row / each), &options)
    };
    let (data, new) = (customers(200, 6), customers(2000, 1));
    assert_honest(&fit(&data), &new);
    assert_honest(&fit_tuned(&data, "ml-knn"), &new);
}

#[test]
fn with_time_the_estimate_is_for_later_rows() {
    // Every 40 rows bring a topic of their own, which tells its tags to those who have met it.
    let mut world = World::new(12);
    let topics = dataset(world.draw_with(100, 1.0, -1.0));
    let options = ReadOptions { time: Some("first".into()), ..tags_and(Some(Untagged::Negative)) };
    let all = sheet(&world.repeat(&topics, 40, 0.4), |row| (row / 40).to_string(), &options);
    let past = all.select_rows(&Vec::from_iter((0..2000).step_by(2)));
    let trained = mlc::train(&past, &Method::default(), &FitOptions::default()).unwrap();
    assert_eq!(trained.held_out.unwrap().rows, Vec::from_iter(340..1000));

    let actual = micro_f1(&trained.model, &all.select_rows(&Vec::from_iter(2000..4000)));
    let plain = FitOptions { plain_folds: true, ..Default::default() };
    let naive = Model::fit_with(&past, &Method::default(), &plain).unwrap().estimate().unwrap();
    let estimate = trained.model.estimate().unwrap().micro_f1;
    assert!(
        (estimate - actual).abs() < 0.1 && naive.micro_f1 > actual + 0.3,
        "{estimate}, {actual}"
    );
}

#[test]
fn random_labels_cannot_be_predicted_even_if_rows_repeat_with_them() {
    for (seed, times) in [(0, 1), (1, 1), (2, 3), (3, 3), (4, 2)] {
        let mut world = World::new(seed);
        let once = dataset(world.draw_with(2000, 0.0, -1.0));
        let data = dataset(world.repeat(&once, times, 0.0));
        let trained =
            mlc::train(&data, &Method::default(), &FitOptions { seed, ..Default::default() });
        let (scores, truth) = (trained.unwrap().held_out.unwrap().scores, data.labels().to_dense());
        let ranking = mlc::metrics::ranking_metrics(truth.as_slice(), scores.as_slice(), LABELS);
        // Folds share the sample's chance patterns, so the AUC's standard error is about 0.01 here.
        let auc = ranking.unwrap().micro_auc.unwrap();
        assert!((auc - 0.5).abs() < 0.04, "seed {seed}, {times} times: AUC {auc:.3}");
    }
}

#[test]
fn the_interval_holds_the_score_of_new_rows_and_the_baseline_is_the_best_constant() {
    let mut held = 0;
    for seed in 0..20 {
        let mut world = World::new(seed);
        let data = world.draw(200);
        let model = fit_tuned(&data, "br");
        let (estimate, actual) = (model.estimate().unwrap(), micro_f1(&model, &world.draw(2000)));
        let [low, high] = estimate.interval;
        assert!(high - low < 0.12);
        held += usize::from((low..high).contains(&actual));

        let truth = data.labels().to_dense();
        let constant = |set: usize| {
            let chosen = Dense::from_fn(200, LABELS, |_, label| set >> label & 1 == 1);
            mlc::metrics::set_metrics(truth.as_slice(), chosen.as_slice(), LABELS).unwrap().micro_f1
        };
        assert!(((0..256).map(constant).fold(0.0, f64::max) - estimate.baseline).abs() < 1e-12);
    }
    assert!(held >= 16, "{held} of 20");
}

#[test]
fn a_column_that_gives_the_labels_away_is_named() {
    let rows = World::new(5).draw_with(600, 2.5, -3.5);
    let options = tags_and(Some(Untagged::Negative));
    let leaking = |first: &dyn Fn(usize) -> String| {
        let data = sheet(&rows, first, &options);
        data.leaking_column(&Vec::from_iter(0..600))
    };
    let queues = |row| {
        rows.1
            .positives(row)
            .iter()
            .fold("sent to".into(), |text: String, l| format!("{text} desk{l}"))
    };
    assert_eq!(leaking(&|row| format!("{} on day {row}", queues(row))).as_deref(), Some("first"));
    assert_eq!(leaking(&|row| format!("shift {}", row % 3)), None);
}

#[test]
fn one_tag_per_row_gets_one_tag() {
    let mut world = World::new(6);
    let (rows, mut labels) = (world.rows(600), Labels::new(LABELS));
    for row in rows.iter_rows() {
        let noisy =
            Vec::from_iter((0..LABELS).map(|l| 2.5 * world.margin(row, l) + world.normal()));
        labels.push_tags(
            (0..LABELS as u32).max_by(|&a, &b| noisy[a as usize].total_cmp(&noisy[b as usize])),
        );
    }
    let (data, new) = (dataset((rows, labels)), world.draw(300));
    for model in [fit(&data), fit_tuned(&data, "br")] {
        assert_eq!(model.missing(), Some(Missing::Guessed(0.0)));
        let prediction = model.predict(&new).unwrap();
        assert!((0..300).all(|row| prediction.chosen(row).count() == 1));
    }
}

#[test]
fn scores_are_probabilities_of_the_true_tag_if_missing_is_given() {
    let mut world = World::new(7);
    let (data, new) = (world.draw(2000), world.draw(3000));
    let seen =
        data.labels().to_dense().map(|cell| cell.map(|yes| yes && world.random.random_bool(0.6)));
    let options = FitOptions { missing: Some(0.4), ..Default::default() };
    let data = data.with_labels(Labels::from_dense(&seen)).unwrap();
    let model = Model::fit_with(&data, &Method::default(), &options).unwrap();
    let scores =
        Model::from_bytes(&model.to_bytes().unwrap()).unwrap().predict(&new).unwrap().scores;
    let mut bins = [(0.0, 0.0_f32); 5];
    for (&score, &cell) in scores.as_slice().iter().zip(new.labels().to_dense().as_slice()) {
        let (count, excess) = &mut bins[(score * 4.999) as usize];
        (*count, *excess) = (*count + 1.0, *excess + score - f32::from(cell == Some(true)));
    }
    assert!(bins.iter().all(|(count, excess)| (excess / count).abs() < 0.1), "{bins:?}");
}

#[test]
fn blanks_that_the_features_explain_are_asked_about() {
    let mut world = World::new(8);
    let (br, constant) = ("br".parse().unwrap(), |_| "1".to_owned());
    let rarely_tagged = world.draw_with(2000, 3.5, -9.0);
    let error = Model::fit(&sheet(&rarely_tagged, constant, &tags_and(None)), &br).unwrap_err();
    assert_matches!(error, Error::BlankRows { .. });
    assert_eq!(error.hints().len(), 2, "{error}");
    for untagged in [Untagged::Negative, Untagged::Unknown] {
        Model::fit(&sheet(&rarely_tagged, constant, &tags_and(Some(untagged))), &br).unwrap();
    }

    // The older half is tagged, and the dates say which that is.
    let (rows, labels) = world.draw_with(600, 2.5, 0.0);
    let half =
        Labels::from_fn(600, LABELS, |row, label| labels.get(row, label).filter(|_| row < 300));
    let date = |row: usize| format!("{}-{:02}-15", 1970 + row / 12, 1 + row % 12);
    Model::fit(&sheet(&(rows, half), date, &tags_and(None)), &br).unwrap();
}

#[test]
fn tags_without_any_no_are_refused() {
    let rows = World::new(9).tickets(60).into_iter().zip(["spam", ""].into_iter().cycle());
    let data = tickets(rows.map(|((text, _), tag)| (text, tag.to_owned())));
    let error = Model::fit(&data, &Method::default()).unwrap_err();
    assert_matches!(error, Error::OnlyYes { blank_rows: 30 }, "{error}");
}

#[test]
fn a_row_with_nothing_known_gets_no_tags() {
    let mut world = World::new(10);
    let rows = world.tickets(200);
    let texts = [&rows[0].0, "\"\"", "совсем другой язык"]
        .map(|text| (text.to_owned(), "L1;L2".to_owned()));
    let prediction =
        fit(&tickets(rows.clone())).predict(&tickets(texts.into_iter().chain(rows))).unwrap();
    assert_eq!(prediction.uninformed, [1, 2]);
    assert_eq!([0, 1, 2].map(|row| prediction.chosen(row).count() > 0), [true, false, false]);
}

#[test]
fn every_method_can_be_cancelled_at_any_point() {
    let [(data, _), _] = dense_and_sparse(60, 4);
    for_each_method(|method| {
        let fit = |patience: usize| {
            let asked = AtomicUsize::new(0);
            let cancel = || asked.fetch_add(1, Ordering::Relaxed) >= patience;
            let options = FitOptions { cancel: Some(&cancel), ..Default::default() };
            (Model::fit_with(&data, &shrunk(method), &options), asked.into_inner())
        };
        let (_, asked) = fit(usize::MAX);
        // Training itself asks before and after the method's fit.
        assert!(asked > 2, "{method} never asks");
        for patience in [0, 1, asked / 3, 2 * asked / 3] {
            assert_matches!(fit(patience).0, Err(Error::Cancelled), "{method} after {patience}");
        }
    });
}
