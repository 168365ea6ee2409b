//! Columns with a special role, values inside JSON objects, and data that is built in memory.

use mlc_data::formats::{Column, Table, Values};
use mlc_data::{ColumnKind, Dataset, Encoder, Labels, ReadOptions};
use mlc_matrix::{Dense, Rows};

use crate::support::*;

fn kinds(data: &Dataset) -> Vec<String> {
    let columns = data.schema().columns().iter();
    columns.map(|column| format!("{}: {}", column.name, column.kind)).collect()
}

#[test]
fn groups_and_times_are_neither_features_nor_needed_later() {
    let file = "who,when,x,tags\nAcme,13/01/1970,1.5,a\n,02/01/1970,2.5,b\nacme ,01/02/1970,1,a\n,01/01/1970,3,b\n";
    let flags = "--tags tags --group who --time when";
    let data = read(file, flags);
    assert_eq!(data.groups().unwrap(), [0, 1, 0, 2]);
    assert_eq!(data.times().unwrap(), [12.0, 1.0, 31.0, 0.0].map(|days| days * 86_400.0));
    assert_eq!(data.select_rows(&[2, 3]).groups().unwrap(), [0, 2]);
    assert_eq!(read_for(&data, "x\n1.5\n").unwrap().1, encoded(&data).select_rows(&[0]));
    assert_refused(file.replace("13/01", "11/01"), flags, &["line 2", "1970-01-11", "1970-11-01"]);
    assert_refused(file.replace("02/01/1970", ""), flags, &["line 3", "blank"]);
}

#[test]
fn a_models_own_output_is_never_learned_from() {
    let file = "x,a,b,mlc_tags,MLC_review\n1.5,1,0,a,2\n2.5,0,1,b,1\n";
    let data = read(file, "--labels last:2");
    assert_eq!((data.label_names().join(" "), data.summary().features), ("a b".into(), 1));
    assert_eq!(data.id_column(), None);
    for flags in ["--tags mlc_tags", "--labels a,b --category mlc_tags"] {
        assert_refused(file, flags, &["`mlc_tags`", "own output"]);
    }
}

#[test]
fn an_object_stands_for_the_values_in_it() {
    let lines = r#"{"x": 1.5, "meta": {"by": "a", "at": {"desk": 4}}, "cats": {"hot": true, "wet": false}}
{"x": 2.5, "meta": {"by": "b"}, "cats": {"hot": false, "wet": true}}"#;
    let data = read(lines, "--labels cats --ignore meta");
    assert_eq!((data.label_names().join(" "), data.summary().features), ("hot wet".into(), 1));
    assert_eq!(read_for(&data, lines).unwrap().0.label_names(), data.label_names());
    assert_eq!(read(lines, "--tags cats").labels(), data.labels());
}

#[test]
fn a_key_that_was_optional_may_be_absent() {
    let lines =
        "{\"x\": 1.5, \"note\": {\"n\": 0}, \"tags\": [\"a\"]}\n{\"x\": 2.5, \"tags\": [\"b\"]}\n";
    let data = read(lines, "--tags tags");
    assert_eq!(read_for(&data, r#"{"x": 2.5}"#).unwrap().1, encoded(&data).select_rows(&[1]));
    assert_mentions(read_for(&data, r#"{"note": {"n": 0}}"#), &["`x`"]);
}

#[test]
fn a_key_for_each_row_stays_sparse_or_is_refused() {
    let lines = |value: &str| -> String {
        (0..25_000).map(|row| format!("{{\"k{row}\": {value}, \"tags\": \"a\"}}\n")).collect()
    };
    let counts = read(lines("2"), "--tags tags").numbers();
    assert_eq!((counts.cols(), counts.values()), (25_000, &[2.0; 25_000][..]));
    assert_refused(lines("\"word\""), "--tags tags", &["25000 keys", "limit"]);
}

#[test]
fn a_typed_number_has_no_locale() {
    let lines = "{\"x\":1.234,\"rooms\":\"1,2\",\"a\":1}\n{\"x\":7,\"rooms\":\"2,5\",\"a\":0}\n";
    assert_eq!(numbers(&read(lines, "--labels a")), [1.234, 1.2, 7.0, 2.5]);
}

#[test]
fn a_list_of_numbers_is_a_vector_in_any_format() {
    let json = read(
        "{\"v\": [0.5, 1], \"tags\": \"a\"}\n{\"v\": [2, -3], \"tags\": \"b\"}",
        "--tags tags",
    );
    assert_eq!(kinds(&json), ["v: vector of 2 numbers", "tags: tags"]);
    assert_eq!(
        content(&read("v,tags\n[0.5 1. ],a\n\"[2, -3]\",b\n", "--tags tags")),
        content(&json)
    );
    assert_mentions(read_for(&json, r#"{"v": [1, 2, 3]}"#), &["line 1", "2 numbers"]);
}

#[test]
fn built_data_equals_the_same_data_read() {
    let built = Dataset::builder()
        .ids("id", ["r1", "r2", "r3"])
        .numbers("size", [1.5, f64::NAN, 0.0])
        .categories("colour", ["red", "red", ""])
        .texts("note", ["it is very late", "", "it is so early"])
        .dates("day", [86_400.0, f64::NAN, 172_800.0])
        .tags([Some(vec!["b", "a"]), None, Some(vec![])])
        .build()
        .unwrap();
    let file = "id,size,colour,note,day,tags\nr1,1.5,red,it is very late,1970-01-02,a;b\nr2,,red,,,\n\
                r3,0,,it is so early,1970-01-03,[]\n";
    let data = read(file, "--tags tags");
    assert_eq!((content(&built), ids(&built)), (content(&data), ids(&data)));
}

#[test]
fn the_builder_refuses_columns_that_do_not_fit() {
    let start = || Dataset::builder().numbers("a", [1.0, 2.0]);
    assert_mentions(start().texts("b", ["one"]).build(), &["`b` has 1 rows"]);
    assert_mentions(start().numbers("a", [1.0, 2.0]).build(), &["`a`", "twice"]);
    assert_mentions(start().times("t", [1.0, f64::NAN]).build(), &["`t`", "row 2"]);
    assert_mentions(start().labels(["y"], Labels::filled(3, 1, None)).build(), &["3 rows"]);
    let matrix = |cols| Dataset::builder().matrix(Rows::Dense(Dense::filled(2, cols, 1.0))).build();
    let encoder = Encoder::fit(&matrix(2).unwrap()).unwrap();
    assert_mentions(encoder.encode(&matrix(3).unwrap()), &["3 features", "2"]);
}

#[test]
fn a_table_in_memory_is_read_like_a_file() {
    let table = Table::new(vec![
        Column::new("size", Values::F32(vec![0.1, 2.5])),
        Column::new("tags", Values::Text(["a;b", "b"].into_iter().collect())),
    ]);
    let data = Dataset::from_table(&table.unwrap(), &ReadOptions::with_tags("tags")).unwrap();
    assert_eq!((numbers(&data), pattern(data.labels())), (vec![0.1, 2.5], "11 01".into()));
    assert!(data.schema().names_of(&ColumnKind::Tags).eq(["tags"]));
}

#[test]
fn data_that_was_read_on_its_own_is_encoded_by_the_trained_schema() {
    let training =
        read("c,n,tags\n1,0,a\nx,2,b\n2,1,a\ny,1,a\nx,5,b\n", "--tags tags --category c");
    let (encoder, new) =
        (Encoder::fit(&training).unwrap(), read("n,c,tags\n0,1,a\n1,2,a\n", "--tags tags"));
    assert_eq!(encoder.encode(&new).unwrap(), encoded(&training).select_rows(&[0, 2]));
}
