//! What each of kCeFL's experts is there for, and that no training row gets into its model.

use mlc::data::{Dataset, Labels, ReadOptions};
use mlc::matrix::{Dense, Sparse};
use mlc::methods::KceflParams;
use mlc::metrics::Metric;
use mlc::{FitOptions, Method, Model};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

fn sheet(header: &str, lines: impl IntoIterator<Item = String>) -> Dataset {
    let text = lines.into_iter().fold(header.to_owned(), |text, line| text + "\n" + &line);
    Dataset::parse(text.as_bytes(), "sheet.csv", &ReadOptions::with_tags("tags")).unwrap()
}

fn word(rng: &mut ChaCha8Rng, letters: usize) -> String {
    (0..letters).map(|_| char::from(rng.random_range(b'a'..=b'z'))).collect()
}

fn babble(rng: &mut ChaCha8Rng) -> String {
    (0..8).map(|_| format!("w{} ", rng.random_range(0..200))).collect()
}

fn tags(cells: &[(&str, bool)]) -> String {
    let names: Vec<&str> = cells.iter().filter(|cell| cell.1).map(|cell| cell.0).collect();
    if names.is_empty() { "(none)".to_owned() } else { names.join(";") }
}

/// Trains on the first `train` rows, and gives the micro-F1 of the others.
fn micro_f1(data: &Dataset, train: usize) -> f64 {
    let part = |rows: std::ops::Range<usize>| data.select_rows(&Vec::from_iter(rows));
    let model = Model::fit(&part(0..train), &Method::default()).unwrap();
    model.evaluate(&part(train..data.rows())).unwrap().report.sets.micro_f1
}

#[test]
fn a_stem_is_learned_though_no_form_of_the_word_recurs() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let line = |_| {
        let (a, b) = (rng.random_bool(0.4), rng.random_bool(0.4));
        let mut form = |stem: &str, is_used| {
            if is_used { stem.to_owned() + &word(&mut rng, 4) } else { word(&mut rng, 8) }
        };
        let forms = [form("rado", a), form("gnev", b)].join(" ");
        format!("{}{forms},{}", babble(&mut rng), tags(&[("first", a), ("second", b)]))
    };
    let f1 = micro_f1(&sheet("text,tags", (0..500).map(line)), 300);
    assert!(f1 > 0.95, "{f1:.3}");
}

#[test]
fn a_label_is_found_by_its_name_before_any_row_has_it() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let names: Vec<String> = (0..300).map(|_| word(&mut rng, 7)).collect();
    let line = |row: usize| format!("{}{},{}", babble(&mut rng), names[row], names[row]);
    let f1 = micro_f1(&sheet("text,tags", (0..300).map(line)), 200);
    assert!(f1 > 0.9, "{f1:.3}");
}

#[test]
fn a_sheet_gains_from_both_its_text_and_rules_on_its_numbers() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let line = |_| {
        let (x, urgent) =
            ([(); 12].map(|()| rng.random_range(0.0..100.0_f32)), rng.random_bool(0.3));
        let is_gap = rng.random_bool(0.2);
        let cells = x.map(|value| format!("{value:.2}")).join(",");
        let tags = tags(&[
            ("band", (40.0..55.0).contains(&x[0])),
            ("corner", x[1] > 60.0 && x[2] < 45.0),
            ("gap", is_gap),
            ("late", urgent),
        ]);
        let (note, last) = (
            if urgent { "asap" } else { "" },
            if is_gap { String::new() } else { format!("{:.2}", x[3] / 3.0) },
        );
        format!("{}{note},{cells},{last},{tags}", babble(&mut rng))
    };
    let f1 = micro_f1(&sheet("text,a,b,c,d,e,f,g,h,i,j,k,l,m,tags", (0..1400).map(line)), 1000);
    assert!(f1 > 0.97, "{f1:.3}");
}

#[test]
fn random_labels_cannot_be_predicted_from_wide_rows_or_around_unknown_cells() {
    let on_one_kernel = KceflParams { exact_rows: 0, ..Default::default() };
    let exact = KceflParams { keep_rows: true, ..Default::default() };
    for (seed, params) in (0..).zip([KceflParams::default(), on_one_kernel, exact]) {
        for (labels, unknown) in [(15, 0.0), (60, 0.0), (30, 0.5)] {
            let (mut rng, mut words) = (ChaCha8Rng::seed_from_u64(seed), Sparse::new(3000));
            for _ in 0..400 {
                words.push_row((0..3000).filter(|_| rng.random_bool(0.02)).map(|col| (col, 1.0)));
            }
            let cells = Labels::from_fn(400, labels, |_, label| {
                (label == 0 || !rng.random_bool(unknown)).then(|| rng.random_bool(0.2))
            });
            let (truth, data) =
                (cells.to_dense(), Dataset::from_rows(words.into(), cells).unwrap());
            let trained = mlc::train(&data, &Method::Kcefl(params.clone()), &FitOptions::default());
            let scores = trained.unwrap().held_out.unwrap().scores;
            let ranking =
                mlc::metrics::ranking_metrics(truth.as_slice(), scores.as_slice(), labels);
            // The AUC of 6,000 cells has a standard error of 0.01.
            let auc = ranking.unwrap().micro_auc.unwrap();
            assert!((auc - 0.5).abs() < 0.04, "seed {seed}, {labels} labels: AUC {auc:.3}");
        }
    }
}

#[test]
fn the_second_stage_cannot_read_labels_out_of_a_smooth_first_stage() {
    let method = Method::Kcefl(KceflParams { views: 1, missing: Some(0.0), ..Default::default() });
    for seed in 0..12 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let rows = Dense::from_fn(500, 10, |_, _| rng.random_range(-1.0..1.0));
        let cells = Labels::from_fn(500, 8, |_, _| Some(rng.random_bool(0.27)));
        let model = Model::fit(&Dataset::from_rows(rows.into(), cells).unwrap(), &method).unwrap();
        // Choosing every label scores 2 · 0.27 / 1.27 = 0.425, give or take 0.01.
        let estimate = model.held_out(Metric::MicroF1).unwrap();
        assert!(estimate < 0.46, "seed {seed}: {estimate:.3}");
    }
}

fn numbers(tensor: &TensorView<'_>) -> Vec<f64> {
    let bytes = tensor.data();
    match tensor.dtype() {
        Dtype::F16 => {
            bytes.as_chunks().0.iter().map(|&b| half::f16::from_le_bytes(b).into()).collect()
        }
        Dtype::F32 => bytes.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b).into()).collect(),
        Dtype::F64 => bytes.as_chunks().0.iter().map(|&b| f64::from_le_bytes(b)).collect(),
        _ => Vec::new(),
    }
}

fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

#[test]
fn a_planted_row_is_in_no_stored_array_even_if_it_is_repeated() {
    const PLANTED: [f64; 7] = [143.7519, -31.2837, 77.7713, 12.3457, 118.0093, 55.5531, -8.6421];
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut rows: Vec<[f64; 7]> =
        (0..300).map(|_| [(); 7].map(|()| rng.random_range(0.0..100.0))).collect();
    rows.extend([PLANTED; 6]);
    let line = |x: &[f64; 7]| {
        let (text, kind) = match *x == PLANTED {
            true => ("zyxomma quagswag jumboism".to_owned(), "qophkind".to_owned()),
            false => (babble(&mut rng), format!("kind{}", rng.random_range(0..4))),
        };
        let tags =
            tags(&[("sum", x[0] + x[1] + x[2] > 150.0), ("band", (30.0..50.0).contains(&x[3]))]);
        format!("{text},{kind},{},{tags}", x.map(|value| format!("{value:.4}")).join(","))
    };
    let data = sheet("text,kind,a,b,c,d,e,f,g,tags", rows.iter().map(line));

    let is_stored = |keep_rows| {
        let model =
            Model::fit(&data, &Method::Kcefl(KceflParams { keep_rows, ..Default::default() }))
                .unwrap();
        let features = model.encoder().encode(&data.select_rows(&[300])).unwrap();
        let encoded: Vec<f64> =
            features.blocks[0].rows.values().iter().map(|&v| v.into()).collect();
        let bytes = model.to_bytes().unwrap();
        let has = |piece: &str| bytes.windows(piece.len()).any(|window| window == piece.as_bytes());
        assert!(!["zyxom", "quags", "jumbo", "qophkind"].into_iter().any(has));
        let holds_row = |(_, tensor): &(String, TensorView<'_>)| {
            let values = numbers(tensor);
            values.iter().any(|value| PLANTED.iter().any(|planted| (value - planted).abs() < 1e-4))
                || values.windows(encoded.len()).any(|run| cosine(run, &encoded) > 0.9995)
        };
        SafeTensors::deserialize(&bytes).unwrap().tensors().iter().any(holds_row)
    };
    assert!(is_stored(true), "the search must find a row that is there");
    assert!(!is_stored(false));
}
