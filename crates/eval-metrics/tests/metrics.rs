//! The metrics against scikit-learn's values, and against their definitions by brute force.

use std::assert_matches;

use mlc_eval_metrics::{
    Error, Evaluator, LabelCounts, Metric, Truth, evaluate, set_metrics, top_k_metrics,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

#[test]
fn the_values_are_scikit_learns() {
    let vectors: Value = serde_json::from_str(include_str!("metrics-vectors.json")).unwrap();
    for case in vectors["cases"].as_array().unwrap() {
        let matrix = |key| serde_json::from_value::<Vec<Vec<f64>>>(case[key].clone()).unwrap();
        let truth: Vec<_> = matrix("y_true").concat().iter().map(|&y| Some(y == 1.0)).collect();
        let predicted: Vec<_> = matrix("y_pred").concat().iter().map(|&y| y == 1.0).collect();
        let (scores, labels) = (matrix("scores").concat(), matrix("scores")[0].len());
        let report = evaluate(&truth, &predicted, Some(&scores), labels).unwrap();
        for (key, want) in case["expect"].as_object().unwrap() {
            let got = report.get(key.parse().unwrap()).unwrap();
            let gap = (got - want.as_f64().unwrap()).abs();
            assert!(gap < 1e-9, "{}: {key} is {got}, not {want}", case["case"]);
        }
        let single: Vec<f32> = scores.iter().map(|&score| score as f32).collect();
        assert_eq!(evaluate(&truth, &predicted, Some(&single), labels).unwrap(), report);
    }
}

/// A known cell.
#[derive(Clone, Copy)]
struct Cell {
    truth: bool,
    chosen: bool,
    score: f64,
}

fn count(cells: &[Cell], test: impl Fn(&Cell) -> bool) -> f64 {
    cells.iter().filter(|cell| test(cell)).count() as f64
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values: Vec<f64> = values.collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn precision(cells: &[Cell]) -> f64 {
    share(count(cells, |c| c.truth && c.chosen), count(cells, |c| c.chosen))
}

fn recall(cells: &[Cell]) -> f64 {
    share(count(cells, |c| c.truth && c.chosen), count(cells, |c| c.truth))
}

fn harmonic(a: f64, b: f64) -> f64 {
    share(2.0 * a * b, a + b)
}

fn f1(cells: &[Cell]) -> f64 {
    harmonic(precision(cells), recall(cells))
}

/// The mean over true-false pairs of 1 for the wrong order and `tie` for equal scores.
fn misordered(cells: &[Cell], tie: f64) -> Option<f64> {
    let of = |class| cells.iter().filter(move |c| c.truth == class).map(|c| c.score);
    let fault = move |yes: f64, no: f64| if yes == no { tie } else { f64::from(yes < no) };
    mean(of(true).flat_map(|yes| of(false).map(move |no| fault(yes, no))))
}

fn auc(cells: &[Cell]) -> Option<f64> {
    misordered(cells, 0.5).map(|faults| 1.0 - faults)
}

/// Precision and nDCG at `k`, by sorting with false labels first among equals.
fn top(cells: &[Cell], k: usize) -> (f64, f64) {
    let gain = |cells: &[Cell]| -> f64 {
        let places = cells.iter().take(k).zip(2..);
        places.map(|(cell, place)| f64::from(cell.truth) / f64::from(place).log2()).sum()
    };
    let (mut ranked, mut ideal) = (cells.to_vec(), cells.to_vec());
    ranked.sort_by(|a, b| b.score.partial_cmp(&a.score).unwrap().then(a.truth.cmp(&b.truth)));
    ideal.sort_by_key(|cell| !cell.truth);
    let hits = count(&ranked[..k.min(cells.len())], |c| c.truth);
    (hits / k as f64, share(gain(&ranked), gain(&ideal)))
}

fn by_definition(metric: Metric, rows: &[Vec<Cell>], labels: &[Vec<Cell>]) -> Option<f64> {
    let all = rows.concat();
    let over_rows = |value: &dyn Fn(&[Cell]) -> f64| mean(rows.iter().map(|row| value(row)));
    let over_labels = |value: fn(&[Cell]) -> f64| mean(labels.iter().map(|label| value(label)));
    let rank = |row: &[Cell], cell: &Cell| count(row, |c| c.score >= cell.score);
    match metric {
        Metric::HammingLoss => Some(count(&all, |c| c.truth != c.chosen) / all.len() as f64),
        Metric::SubsetAccuracy => over_rows(&|r| f64::from(r.iter().all(|c| c.truth == c.chosen))),
        Metric::Accuracy => over_rows(&|r| {
            share(count(r, |c| c.truth && c.chosen), count(r, |c| c.truth || c.chosen))
        }),
        Metric::ExamplePrecision => over_rows(&precision),
        Metric::ExampleRecall => over_rows(&recall),
        Metric::ExampleF1 => over_rows(&f1),
        Metric::MicroF1 => Some(f1(&all)),
        Metric::MacroF1 => over_labels(f1),
        Metric::F1OfMeans => Some(harmonic(over_rows(&precision)?, over_rows(&recall)?)),
        Metric::MicroF1OfSums => Some(harmonic(over_labels(precision)?, over_labels(recall)?)),
        Metric::RankingLoss => over_rows(&|r| misordered(r, 1.0).unwrap_or(0.0)),
        Metric::Coverage => {
            over_rows(&|r| r.iter().filter(|c| c.truth).map(|c| rank(r, c)).fold(0.0, f64::max))
        }
        Metric::AveragePrecision => over_rows(&|r| {
            let down_to = |c: &Cell| count(r, |o| o.truth && o.score >= c.score) / rank(r, c);
            mean(r.iter().filter(|c| c.truth).map(down_to)).unwrap_or(1.0)
        }),
        Metric::MacroAuc => mean(labels.iter().filter_map(|label| auc(label))),
        Metric::MicroAuc => auc(&all),
        Metric::PrecisionAt1 => over_rows(&|r| top(r, 1).0),
        Metric::PrecisionAt3 => over_rows(&|r| top(r, 3).0),
        Metric::PrecisionAt5 => over_rows(&|r| top(r, 5).0),
        Metric::NdcgAt3 => over_rows(&|r| top(r, 3).1),
        Metric::NdcgAt5 => over_rows(&|r| top(r, 5).1),
        Metric::RecallAt3 => over_rows(&|r| share(3.0 * top(r, 3).0, count(r, |c| c.truth))),
        Metric::RecallAt5 => over_rows(&|r| share(5.0 * top(r, 5).0, count(r, |c| c.truth))),
        Metric::PspAt1 | Metric::PspAt3 | Metric::PspAt5 => None,
    }
}

type Table = Vec<(Option<bool>, bool, f64)>;

fn tables() -> impl Strategy<Value = (usize, Table)> {
    let edges = vec![f64::NEG_INFINITY, -1.0, -0.0, 0.0, 1e-300, 0.5, f64::MAX, f64::INFINITY];
    let score = prop_oneof![prop::sample::select(edges), -1.0..1.0, 0.5..0.500_001];
    (1..12_usize, 1..12_usize, 0.1..0.99).prop_flat_map(move |(rows, labels, known)| {
        let cell = (prop::option::weighted(known, any::<bool>()), any::<bool>(), score.clone());
        (Just(labels), prop::collection::vec(cell, rows * labels))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_metric_follows_its_definition((labels, table) in tables(), k in 1..20_usize) {
        let groups = |group_of: &dyn Fn(usize) -> usize| {
            let mut groups = vec![Vec::new(); table.len()];
            for (index, &(truth, chosen, score)) in table.iter().enumerate() {
                groups[group_of(index)].extend(truth.map(|truth| Cell { truth, chosen, score }));
            }
            groups.retain(|group| !group.is_empty());
            groups
        };
        let (rows, columns) = (groups(&|index| index / labels), groups(&|index| index % labels));
        prop_assume!(!rows.is_empty());

        let (truth, chosen, scores): (Vec<_>, Vec<_>, Vec<_>) = table.iter().copied().collect();
        let report = evaluate(&truth, &chosen, Some(&scores), labels).unwrap();
        for metric in Metric::ALL {
            match (report.get(metric), by_definition(metric, &rows, &columns)) {
                (Some(got), Some(want)) => assert!((got - want).abs() < 1e-12, "{metric}"),
                (got, want) => assert_eq!(got, want, "{metric}"),
            }
        }
        let got = top_k_metrics(&truth, &scores, labels, k).unwrap();
        assert!((got.precision - mean(rows.iter().map(|r| top(r, k).0)).unwrap()).abs() < 1e-12);
        assert!((got.ndcg - mean(rows.iter().map(|r| top(r, k).1)).unwrap()).abs() < 1e-12);
    }

    #[test]
    fn sparse_rows_give_the_dense_values((labels, table) in tables()) {
        let (truth, chosen, scores): (Vec<_>, Vec<_>, Vec<_>) = table.iter().copied().collect();
        let mut evaluator = Evaluator::new(labels);
        for (index, row) in table.chunks(labels).enumerate() {
            let list = |cell| Vec::from_iter((0..labels as u32).filter(|&l| row[l as usize].0 == cell));
            let (positives, negatives, unknown) = (&list(Some(true)), &list(Some(false)), &list(None));
            let truth = match index % 2 {
                0 => Truth::RestFalse { positives, unknown },
                _ => Truth::RestUnknown { positives, negatives },
            };
            let scored = (0..labels).rev().map(|l| (l, row[l].2)).filter(|c| c.1 > f64::NEG_INFINITY);
            evaluator.add_scored(truth, (0..labels).filter(|&l| row[l].1), scored).unwrap();
        }
        match (evaluator.finish(), evaluate(&truth, &chosen, Some(&scores), labels)) {
            (Ok(got), Ok(want)) => {
                assert_eq!(got.sets, want.sets);
                assert_eq!(got.values().count(), want.values().count());
                for (metric, value) in want.values() {
                    assert!((got.get(metric).unwrap() - value).abs() < 1e-12, "{metric}");
                }
            }
            (got, want) => assert_eq!(got, want),
        }
    }
}

#[test]
fn a_rare_label_earns_more_propensity_scored_precision() {
    let mut evaluator = Evaluator::with_propensities(&[500, 1, 20], 1000);
    evaluator.add_scored(Truth::tags(&[0, 1]), [], [(0, 0.9), (2, 0.5)]).unwrap();
    evaluator.add_scored(Truth::tags(&[2]), [], [(2, 0.9), (0, 0.5)]).unwrap();
    let report = evaluator.finish().unwrap();
    // The paper's form: 1 + C e^(-A ln(n + B)), with C = (ln N - 1)(B + 1)^A.
    let c = (1000_f64.ln() - 1.0) * 2.5_f64.powf(0.55);
    let [common, rare, middling] =
        [500.0, 1.0, 20.0].map(|n: f64| 1.0 + c * (-0.55 * (n + 1.5).ln()).exp());
    let want = (common + middling) / (rare + middling);
    assert!((report.get(Metric::PspAt1).unwrap() - want).abs() < 1e-12);
    assert_eq!(report.get(Metric::PspAt3), Some(1.0));
}

#[test]
fn the_aucs_of_a_long_stream_are_close_to_the_exact_ones() {
    let (rows, labels) = (9000, 1000);
    let noise = |cell: usize| (cell as f64 * 0.618_033_988_749_895).fract();
    let truth = Vec::from_iter((0..rows * labels).map(|i| Some(i % labels == i / labels % labels)));
    let scores =
        Vec::from_iter((0..).zip(&truth).map(|(i, t)| noise(i) + 0.3 * f64::from(t.unwrap())));
    let mut evaluator = Evaluator::new(labels);
    for (row, scores) in scores.chunks(labels).enumerate() {
        let scored = scores.iter().copied().enumerate();
        evaluator.add_scored(Truth::tags(&[(row % labels) as u32]), [], scored).unwrap();
    }
    let got = evaluator.finish().unwrap().ranking.unwrap();
    let want = mlc_eval_metrics::ranking_metrics(&truth, &scores, labels).unwrap();
    assert_ne!(got.micro_auc, want.micro_auc, "the stream is long enough to be sampled");
    assert!((got.micro_auc.unwrap() - want.micro_auc.unwrap()).abs() < 1e-3);
    assert!((got.macro_auc.unwrap() - want.macro_auc.unwrap()).abs() < 1e-3);
}

#[test]
fn many_chunks_give_the_values_of_one_at_any_thread_count() {
    let report = |copies: usize, threads| {
        let cells = || (0..91 * copies).map(|cell| cell % 91);
        let truth: Vec<_> = cells().map(|i| (i % 11 > 0).then_some(i * i % 5 == 1)).collect();
        let scores: Vec<_> = cells().map(|i| (i as f32).sin()).collect();
        let chosen: Vec<_> = scores.iter().map(|&score| score > 0.3).collect();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| evaluate(&truth, &chosen, Some(&scores), 7).unwrap())
    };
    let (small, large) = (report(1, 1), report(2000, 1));
    assert_eq!(large, report(2000, 3));
    for (metric, value) in small.values() {
        assert!((large.get(metric).unwrap() - value).abs() < 1e-11, "{metric}");
    }
}

#[test]
fn each_label_has_its_counts() {
    let truth = [Some(true), Some(true), Some(true), Some(false), Some(false), None];
    let metrics = set_metrics(&truth, &[true, false, false, true, false, true], 1).unwrap();
    let want = LabelCounts {
        true_positives: 1,
        false_positives: 1,
        false_negatives: 2,
        true_negatives: 1,
        unknown: 1,
    };
    assert_eq!((metrics.rows, metrics.per_label), (5, vec![want]));
}

#[test]
fn bad_input_is_an_error() {
    let (truth, chosen) = ([Some(true); 4], [true; 4]);
    assert_eq!(set_metrics(&truth, &chosen, 3), Err(Error::Ragged { cells: 4, labels: 3 }));
    assert_eq!(set_metrics(&truth, &chosen, 0), Err(Error::Ragged { cells: 4, labels: 0 }));
    assert_eq!(set_metrics(&[], &[], 0), Err(Error::NothingKnown));
    assert_eq!(set_metrics(&[None; 4], &chosen, 2), Err(Error::NothingKnown));
    assert_matches!(set_metrics(&truth, &chosen[1..], 2), Err(Error::Length { got: 3, .. }));
    assert_eq!(top_k_metrics(&truth, &[0.0; 4], 2, 0), Err(Error::ZeroK));
    let nan = evaluate(&truth, &chosen, Some(&[0.0, 0.0, f32::NAN, 0.0]), 2).unwrap_err();
    assert_eq!(nan.to_string(), "the score of label 1 in row 2 is not a number");
}

#[test]
fn a_metric_is_found_by_its_key() {
    for metric in Metric::ALL {
        assert_eq!(metric.key().replace('_', "-").parse(), Ok(metric));
    }
    assert!("f2".parse::<Metric>().unwrap_err().to_string().contains("micro_f1, macro_f1"));
}
