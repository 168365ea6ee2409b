//! Outliers, gaps, rows with nothing known, and what an encoder gives away.

use mlc_data::{Array, BlockKind, Dataset, Encoder, EncoderOptions};
use mlc_matrix::Dense;
use serde_json::Value;

use crate::support::*;

const EVERYTHING: &str = "--tags tags --text text --category kind";

fn sheet(header: &str, rows: impl Iterator<Item = String>, flags: &str) -> Dataset {
    read(format!("{header},tags\n{}", rows.map(|row| row + ",t\n").collect::<String>()), flags)
}

/// Evenly spread between 0 and 1, in no order.
fn uniform(row: usize) -> f64 {
    (0.5 + (row * 73 % 200) as f64) / 200.0
}

fn full_encoder(data: &Dataset) -> Encoder {
    let mut options = EncoderOptions::default();
    [options.characters, options.label_names, options.columns] = [true; 3];
    Encoder::fit_with(data, &options).unwrap()
}

#[test]
fn an_outlier_is_named_and_moves_no_other() {
    let rows = || (0..200).map(|row| format!("{},{}", 2000.0 + uniform(row), row % 2));
    let clean = cells(&encoded(&sheet("x,flag", rows(), "--tags tags")).joined());
    for outlier in ["999999,999999", "-1e30,-999"] {
        let data = sheet("x,flag", rows().chain([outlier.to_owned()]), "--tags tags");
        let found = cells(&encoded(&data).joined()).concat();
        assert!(clean.concat().iter().zip(&found).all(|(a, b)| (a - b).abs() < 0.05));
        assert!(found.iter().all(|value| value.abs() < 3.0));
        assert!(Encoder::fit(&data).unwrap().notes()[0].contains("row 201 has a value in `x`"));
    }
}

#[test]
fn a_long_tail_has_no_outliers() {
    let pareto = (0..200).map(|row| (1.0 / uniform(row)).to_string());
    assert!(Encoder::fit(&sheet("x", pareto, "--tags tags")).unwrap().notes().is_empty());
}

#[test]
fn a_gap_keeps_its_signal() {
    let row = |row: usize| ["1,5,2.5,1.5", ",,,0.5", ",5,3.5,2.5"][row % 3].to_owned();
    let data = sheet("tick,fee,weight,x", (0..6).map(row), "--tags tags");
    let encoder = full_encoder(&data);
    // `weight` has its gaps in the same rows as `fee`.
    assert_eq!(encoder.feature_names(), ["tick", "fee", "weight", "x", "fee is missing"]);
    let features = encoder.encode(&data).unwrap();
    let block = features.joined().to_dense();
    assert!(block.column(0).eq([1., 0., 0., 1., 0., 0.]));
    assert!(block.column(4).eq([0., 1., 0., 0., 1., 0.]));
    assert_eq!(format!("{:?}", features.columns.unwrap().values.row(1)), "[0.0, NaN, NaN, 0.5]");
}

#[test]
fn a_date_gives_its_age_month_and_weekday() {
    let dates = |days: &[f64]| {
        Dataset::builder().dates("due", days.iter().map(|day| day * 86_400.0)).build().unwrap()
    };
    // A Wednesday noon, 31 December 1969, and a Monday, 2 February 1970.
    let encoder = full_encoder(&dates(&[-0.5, 32.0]));
    let (names, new) = (encoder.feature_names(), dates(&[-0.5, 32.0, 9000.0, f64::NAN]));
    let rows = cells(&encoder.encode(&new).unwrap().joined());
    let set = |row: usize| {
        (1..names.len())
            .filter(|&col| rows[row][col] == 1.0)
            .map(|col| &names[col])
            .collect::<Vec<_>>()
    };
    assert_eq!([set(0), set(1)], [["due=Dec", "due=Wed"], ["due=Feb", "due=Mon"]]);
    assert!(rows.iter().map(|row| row[0]).eq([-1.0, 1.0, 1.0, 0.0]) && set(3).is_empty());
    assert!(encoder.date_features().into_iter().eq(0..20));
}

#[test]
fn vectors_keep_their_geometry() {
    let mut rows = [[13.0, 14.0], [7.0, 6.0]].repeat(3);
    rows.extend([[f32::NAN; 2], [1e9, 10.0]]);
    let vectors = Dense::from_vec(8, 2, rows.concat()).unwrap();
    let block =
        encoded(&Dataset::builder().vectors("v", vectors).build().unwrap()).blocks.remove(0);
    assert_eq!(block.kind, BlockKind::Vector);
    assert_eq!(cells(&block.rows)[4..], [[0.6, 0.8], [-0.6, -0.8], [0.0, 0.0], [8.0, 0.0]]);
}

fn ordinary_rows() -> impl Iterator<Item = String> {
    (0..90).map(|row| format!("please refund order {}?,k{},{},0,", row % 7, row % 3, uniform(row)))
}

#[test]
fn rows_with_nothing_known_are_told() {
    let training = sheet(
        "text,kind,x,count,rare",
        ordinary_rows(),
        &format!("{EVERYTHING} --ignore count --ignore rare"),
    );
    let new = [",,", "Где мой заказ?,new,", "refunded,,", ",k1,", ",,0"].map(String::from);
    let features =
        full_encoder(&training).encode(&sheet("text,kind,x", new.into_iter(), EVERYTHING));
    assert_eq!(features.unwrap().uninformed, [true, true, false, false, false]);
}

fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers_in).collect(),
        Value::Object(fields) => fields.values().flat_map(numbers_in).collect(),
        _ => value.as_f64().into_iter().collect(),
    }
}

#[test]
fn nothing_of_one_row_is_stored_though_it_has_copies() {
    let planted = std::iter::repeat_n("zyxwv order please,qqq,7654.25,4321,8765.5".to_owned(), 3);
    let data = sheet("text,kind,x,count,rare", ordinary_rows().chain(planted), EVERYTHING);
    let encoder = full_encoder(&data);
    for name in encoder.feature_names() {
        assert!(
            !["zy", "wv", "qqq", "order please"].iter().any(|part| name.contains(part)),
            "{name}"
        );
    }
    let (outline, arrays) = encoder.to_parts();
    let mut numbers = numbers_in(&serde_json::to_value(outline).unwrap());
    for (_, array) in arrays {
        match array {
            Array::F32(values) => numbers.extend(values.into_iter().map(f64::from)),
            Array::F64(values) => numbers.extend(values),
            Array::Bytes(_) | Array::U32(_) => {}
        }
    }
    for value in [7654.25, 4321.0, 8765.5] {
        assert!(numbers.iter().all(|number| (number - value).abs() > 1.0), "{value}");
    }
}

#[test]
fn stock_phrases_are_not_copies() {
    let rows = (0..600).map(|row| format!("topic{} problem", row % 60));
    let names =
        Encoder::fit(&sheet("text", rows, "--tags tags --text text")).unwrap().feature_names();
    assert!(names.contains(&"text: topic7".to_owned()));
}
