//! Features against values worked out by hand.

use mlc_data::{BlockKind, Dataset, Encoder, Labels, SyntheticParams, synthetic};
use mlc_matrix::{Dense, Rows};

use crate::support::*;

#[track_caller]
fn assert_close(rows: &Rows, expected: &[&[f32]]) {
    let found = cells(rows);
    assert_eq!((found.len(), rows.cols()), (expected.len(), expected[0].len()));
    let close = found.concat().iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(close, "{found:?} is not {expected:?}");
}

#[test]
fn a_dense_block_standardises_all_but_its_binary_columns() {
    let file =
        "size,paid,year,sex,tags\n2,yes,2020,m,t\n,no,2020,f,t\n6,,2020,m,t\n4,yes,2020,m,t\n";
    let data = read(file, "--tags tags");
    let (encoder, z) = (Encoder::fit(&data).unwrap(), 1.5_f32.sqrt());
    assert_eq!(encoder.feature_names(), ["size", "paid", "year", "sex=f"]);
    let expected: [&[f32]; 4] =
        [&[-z, 1., 0., 0.], &[0., 0., 0., 1.], &[z, 2. / 3., 0., 0.], &[0., 1., 0., 0.]];
    assert_close(&encoded(&data).joined(), &expected);
    assert!(!encoder.shape().blocks[0].sparse);
}

/// 40 rows, each with one word counted `count` times and whatever `more` adds.
fn bag_of_words(count: f32, more: impl Fn(usize) -> String) -> Dataset {
    read((1..=40).map(|row| format!("0 {row}:{count} {}\n", more(row))).collect::<String>(), "")
}

#[test]
fn measurements_beside_a_bag_of_words_are_standardised_apart() {
    let year_and_refund =
        |row| format!("41:{} 42:{}", 2020 + row % 2 * 2, if row <= 8 { 10 } else { 0 });
    let among_binary = bag_of_words(1.0, year_and_refund);
    assert_eq!(Encoder::fit(&among_binary).unwrap().feature_names()[..3], ["x41", "x42", "x1"]);
    let blocks = encoded(&among_binary).select_rows(&[0, 9]).blocks;
    assert_close(&blocks[0].rows, &[&[1.0, 2.0], &[-1.0, -0.5]]);
    assert_eq!((blocks[1].rows.cols(), blocks[1].rows.values()), (40, &[1.0, 1.0][..]));

    // Divisors are rounded up to eighths of a doubling.
    let divisor = |eighths: f64| (eighths / 8.0).exp2() as f32;
    // Among many counts, only a column that is nearly always filled is a measurement.
    let blocks = encoded(&bag_of_words(3.0, year_and_refund)).select_rows(&[0]).blocks;
    assert_close(&blocks[0].rows, &[&[1.0]]);
    assert_eq!(
        blocks[1].rows.to_sparse().row(0),
        (&[0, 40][..], &[3.0 / divisor(13.0), 10.0 / divisor(27.0)][..])
    );
}

#[test]
fn a_sparse_block_is_only_divided_down() {
    let first = ["41:-4 42:0.25", "41:1", "41:nan"];
    let features = encoded(&bag_of_words(0.5, |row| first.get(row - 1).unwrap_or(&"").to_string()));
    let [block] = &features.select_rows(&[0, 1, 2]).blocks[..] else { panic!("{features:?}") };
    assert_eq!(block.rows.values(), [0.5, -1.0, 0.25, 0.5, 0.25, 0.5, -0.75 / 39.0]);
    // Exactly a quarter non-zero is dense, though the file is sparse.
    assert!(!encoded(&read("0 1:1\n0 2:1\n0 3:1\n0 4:1\n", "")).blocks[0].rows.is_sparse());
}

#[test]
fn text_is_sublinear_tf_idf_of_words_and_pairs() {
    let data = read("text,tags\ngo go stop,t\nGo!,t\n,t\n", "--tags tags --text text");
    let encoder = Encoder::fit(&data).unwrap();
    let names = encoder.feature_names();
    let (rare, twice) = (1.0 + 1.5_f32.ln(), 1.0 + 2_f32.ln());
    let row = |weights: &[(&str, f32)]| -> Vec<f32> {
        let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        let weight =
            |name: &String| weights.iter().find(|(term, _)| *name == format!("text: {term}"));
        names.iter().map(|name| weight(name).map_or(0.0, |(_, weight)| weight / length)).collect()
    };
    let first = row(&[("go", twice), ("stop", rare), ("go go", rare), ("go stop", rare)]);
    let second = row(&[("go", 1.0), ("!", rare), ("go !", rare)]);
    assert_close(&encoded(&data).joined(), &[&first, &second, &[0.0; 6]]);
}

#[test]
fn one_block_never_changes_another() {
    let all = encoded(&read(tickets(), "--tags tags --ignore opened"));
    let kinds: Vec<_> = all.blocks.iter().map(|block| block.kind).collect();
    assert_eq!(kinds, [BlockKind::Numeric, BlockKind::OneHot, BlockKind::Text]);
    let without =
        |flags| encoded(&read(tickets(), &format!("--tags tags --ignore opened {flags}"))).blocks;
    assert_eq!(without("--ignore subject"), all.blocks[..2]);
    assert_eq!(without("--ignore seats --ignore spend"), all.blocks[1..]);
}

#[test]
fn an_encoder_learns_from_its_training_rows_only() {
    let data = read(tickets(), "--tags tags");
    let encoder = Encoder::fit(&data.select_rows(&[0, 1])).unwrap();
    assert!(
        !encoder
            .feature_names()
            .iter()
            .any(|name| name.contains("phone") || name.contains("refund"))
    );
    let (all, some) = (encoder.encode(&data).unwrap(), data.select_rows(&[4, 3]));
    assert_eq!(encoder.encode(&some).unwrap(), all.select_rows(&[4, 3]));
    assert_eq!(ids(&some), ["011", "010"]);
    let shapes =
        all.blocks.iter().map(|block| (block.kind, block.rows.cols(), block.rows.is_sparse()));
    assert!(
        encoder
            .shape()
            .blocks
            .iter()
            .map(|shape| (shape.kind, shape.cols, shape.sparse))
            .eq(shapes)
    );
}

#[test]
fn the_thread_count_changes_nothing() {
    let line = |row: usize| {
        format!(
            "w{} w{} w{} and w{},{}.5,t{}\n",
            row % 97,
            row % 13,
            row % 7,
            row,
            row % 11,
            row % 5
        )
    };
    let file = format!("text,x,tags\n{}", (0..12_000).map(line).collect::<String>());
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let data = pool.install(|| read(&file, "--tags tags"));
        pool.install(|| {
            (serde_json::to_string(&Encoder::fit(&data).unwrap()).unwrap(), encoded(&data))
        })
    };
    assert!(run(1) == run(3));
}

#[test]
fn unusable_data_is_refused() {
    assert_mentions(
        Encoder::fit(&read("id,tags\na,t\nb,t\n", "--tags tags")),
        &["no column", "id"],
    );
    assert_mentions(
        Encoder::fit(&read("big,tags\n1e300,t\n1,t\n", "--tags tags")),
        &["`big`", "too large"],
    );
    let rows = |value| Rows::Dense(Dense::filled(2, 1, value));
    assert_mentions(
        Dataset::from_rows(rows(f32::INFINITY), Labels::filled(2, 1, None)),
        &["infinite"],
    );
    assert_mentions(
        Dataset::from_rows(rows(1.0), Labels::filled(3, 1, None)),
        &["2 rows", "3 rows"],
    );
}

#[test]
fn synthetic_data_is_seeded_and_has_the_shape_asked_for() {
    for sparse in [false, true] {
        let params = SyntheticParams { rows: 50, features: 80, labels: 7, sparse, seed: 3 };
        let (data, other) = (synthetic(&params), synthetic(&SyntheticParams { seed: 4, ..params }));
        let summary = data.summary();
        assert_eq!((summary.rows, summary.features, summary.labels.len()), (50, 80, 7));
        assert!(summary.negative_rows == 0 && !summary.label_counts.contains(&0));
        assert_eq!(encoded(&data).blocks[0].rows.is_sparse(), sparse);
        assert!(
            content(&data) == content(&synthetic(&params)) && content(&data) != content(&other)
        );
    }
}
