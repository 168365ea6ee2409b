//! `types.parquet` and `brotli.parquet` were written by PyArrow.

use bytes::Bytes;
use mlc_formats::{Cell, ReadOptions, Table};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::support::{fixture, refusal, rows, shown, texts, written};

fn types() -> Table {
    mlc_formats::read(fixture("types.parquet"), &ReadOptions::default()).unwrap()
}

fn reader(file: Vec<u8>) -> ParquetRecordBatchReaderBuilder<Bytes> {
    ParquetRecordBatchReaderBuilder::try_new(Bytes::from(file)).unwrap()
}

#[test]
fn cells_keep_their_types() {
    let table = types();
    assert_eq!(table.cell(0, 8), Cell::Vector(vec![1.0, 2.0].into()));
    let json = String::from_utf8(written(&table, &[], "a.jsonl").0).unwrap();
    assert_eq!(
        json.lines().collect::<Vec<_>>(),
        [
            r#"{"id":1,"count":null,"price":12.5,"ratio":0.1,"kind":"a","day":"2024-03-01","at":"2024-03-02T09:30:00","tags":["bug","ui"],"vector":[1.0,2.0],"user":{"age":30,"vip":true}}"#,
            r#"{"id":2,"count":3,"price":null,"ratio":null,"kind":null,"day":null,"at":null,"tags":[],"vector":[3.0,4.0],"user":null}"#,
        ]
    );
}

#[test]
fn record_batches_give_the_same_table_and_a_new_file_the_same_cells() {
    let file = std::fs::read(fixture("types.parquet")).unwrap();
    let table = Table::from_arrow(reader(file).with_batch_size(1).build().unwrap()).unwrap();
    assert_eq!(table.columns().len(), 10);
    assert_eq!(shown(&table), shown(&types()));
    let back =
        mlc_formats::parse(&written(&table, &[], "a.parquet").0, "a", &ReadOptions::default());
    assert_eq!(shown(&back.unwrap()), shown(&table));
}

#[test]
fn a_file_is_written_back_with_its_own_types() {
    let (table, original) = (types(), std::fs::read(fixture("types.parquet")).unwrap());
    let (file, _) = written(&table.select_rows(&[1]), &[texts("new", &["x"])], "a.parquet");
    let back = mlc_formats::parse(&file, "a.parquet", &ReadOptions::default()).unwrap();
    assert_eq!(rows(&back), [format!("{}|x", rows(&table)[1])]);
    assert_eq!(reader(file).schema().fields()[..10], reader(original).schema().fields()[..]);
}

#[test]
fn brotli_is_refused_by_name() {
    let file = std::fs::read(fixture("brotli.parquet")).unwrap();
    assert!(refusal("a.parquet", file, &ReadOptions::default()).contains("packed with Brotli"));
}
