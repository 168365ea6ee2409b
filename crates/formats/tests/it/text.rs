//! CSV, JSON Lines and fastText.

use mlc_formats::{Cell, Declared, Format, ReadOptions, Table};
use proptest::prelude::*;

use crate::support::{expecting, parse, refusal, rows, shown, texts, written};

fn written_text(table: &Table, added: &[mlc_formats::Column], name: &str) -> String {
    String::from_utf8(written(table, added, name).0).unwrap()
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    for text in [
        "id,text,tags\n1,a b,x\n2,\"c, d\",\n",
        "\u{feff}id;text;tags\r\n1;a b;x\r\n2;c, d;\r\n;;\r\n",
        "sep=|\nid|text|tags\n1|a b|x\n2|c, d|",
        "id\ttext\ttags\r1\ta b\tx\r2\tc, d\t\r",
        "Report,,\n,,\n id , text ,tags,\n1,a b,x,\n\n2, \"c, d\",,\n",
        "Exported by,Ann,\nid,text,tags\n1,a b,x\nid,text,tags\n2,\"c, d\",\n",
    ] {
        let table = mlc_formats::parse(text.as_bytes(), "a.csv", &expecting(&["Tags"])).unwrap();
        assert_eq!(shown(&table), ["id|text|tags", "1|a b|x", "2|c, d|"], "{text:?}");
    }
}

#[test]
fn blank_and_repeated_names_become_unique() {
    let table = parse("a.csv", ",tag,tag,tag.1\nr,a,b,c\n");
    assert_eq!(shown(&table)[0], "Unnamed: 0|tag|tag.2|tag.1");
    assert_eq!([0, 1, 2, 3].map(|col| table.repeats(col)), [None, None, Some(1), None]);
}

#[test]
fn a_short_header_is_rs_only_if_the_first_cells_name_the_rows() {
    let table = parse("a.tsv", "\"x\"\t\"a\"\n\"1\"\t1.5\tTRUE\n\"2\"\t2.5\tFALSE\n");
    assert_eq!(shown(&table), ["Unnamed: 0|x|a", "1|1.5|TRUE", "2|2.5|FALSE"]);
    let message = refusal("a.csv", "text,tags\nit fails,a,b\nslow,b,c\n", &ReadOptions::default());
    assert!(message.contains("line 2: the row has 3 cells"), "{message}");
}

#[test]
fn without_a_header_a_doubtful_separator_is_a_question() {
    let options = ReadOptions { no_header: true, ..ReadOptions::default() };
    assert!(refusal("a.csv", "foo bar,a;b\nbaz,b;c\n", &options).contains("sep=,"));
    for (text, first) in [("sep=,\nfoo bar,a;b\n", "foo bar|a;b"), ("1,5;a\n2,5;b\n", "1,5|a")] {
        assert_eq!(
            rows(&mlc_formats::parse(text.as_bytes(), "a.csv", &options).unwrap())[0],
            first
        );
    }
}

#[test]
fn blank_rows_are_kept_on_request() {
    let options = ReadOptions { keep_blank_rows: true, ..ReadOptions::default() };
    let read = |text: &str| rows(&mlc_formats::parse(text.as_bytes(), "a.csv", &options).unwrap());
    assert_eq!(read("text\na\n\"\"\n\nb\n\n"), ["a", "", "", "b"]);
    assert_eq!(read("x,y\na,b\n,\n\nc,d\n"), ["a|b", "|", "c|d"]);
}

#[test]
fn csv_is_written_back_as_typed() {
    let text = "sep=;\r\nTitle;;\r\nid;share;old\r\n007; 5 % ;x\r\n;;\r\n\"8\";\"a\r\nb\";y;;\r\n";
    let table = parse("a.csv", text);
    assert_eq!(
        written_text(&table, &[texts("old", &["p", ""]), texts("new", &["=1+1", "q;r"])], "b.csv"),
        "sep=;\r\nTitle;;\r\nid;share;old;new\r\n007; 5 % ;p;'=1+1\r\n;;\r\n\"8\";\"a\r\nb\";;\"q;r\"\r\n"
    );
    assert_eq!(
        written_text(&table.select_rows(&[0]), &[], "b.csv"),
        "id;share;old\r\n007; 5 % ;x\r\n"
    );
}

#[test]
fn a_csv_file_of_tabs_keeps_them() {
    let table = parse("a.csv", "a\tb\n=1\tx, y\n");
    assert_eq!(written_text(&table, &[texts("c", &["z"])], "b.csv"), "a\tb\tc\n=1\tx, y\tz\n");
}

#[test]
fn pythons_infinities_are_read_and_written_back() {
    let line = "{\"é\": Infinity,\"b\": -Infinity,\"c\": \"NaN\"}\n";
    let table = parse("a.jsonl", line);
    assert_eq!(rows(&table), ["Infinity|-Infinity|NaN"]);
    assert_eq!(written_text(&table, &[], "b.jsonl"), line);
}

#[test]
fn another_encoding_is_written_back_as_marked_utf8() {
    let options = ReadOptions { encoding: Some("latin1".into()), ..ReadOptions::default() };
    let table = mlc_formats::parse(b"a,b\ncaf\xe9,x\n", "a.csv", &options).unwrap();
    assert_eq!(written_text(&table, &[], "b.csv"), "\u{feff}a,b\ncafé,x\n");
    assert!(refusal("a.csv", b"a,b\ncaf\xe9,x\n", &ReadOptions::default()).contains("line 2"));
}

#[test]
fn only_exact_numbers_become_numbers_in_a_typed_format() {
    let table = parse("a.csv", "n,zip,code\n1.5,007,250.10\n2,123,1.5\n");
    let json = written_text(&table, &[], "b.jsonl");
    assert_eq!(json.lines().next(), Some(r#"{"n":1.5,"zip":"007","code":"250.10"}"#));
}

#[test]
fn json_values_keep_their_types() {
    let table = parse(
        "a.jsonl",
        "{\"n\": 1.234, \"l\": [1, \"a\"], \"x\": NaN}\n\n{\"n\": 18446744073709551615, \"o\": {\"k\": true}}",
    );
    assert_eq!(table.cell(0, 0), Cell::Float(1.234));
    assert_eq!(
        shown(&table),
        ["n|l|x|o", r#"1.234|[1,"a"]||"#, r#"18446744073709551615|||{"k":true}"#]
    );
    assert_eq!(table.present(2).collect::<Vec<_>>(), [(0, Cell::Null)]);
    assert_eq!(table.line(1), 3);
}

#[test]
fn a_table_inside_one_json_object_is_found() {
    for text in [
        r#"{"text": {"0": "a", "1": "b"}, "tags": {"0": "x", "1": null}}"#,
        r#"{"0": {"text": "a", "tags": "x"}, "1": {"text": "b", "tags": null}}"#,
        r#"{"columns": ["text", "tags"], "index": [0, 1], "data": [["a", "x"], ["b", null]]}"#,
        r#"{"total": 2, "items": [{"text": "a", "tags": "x"}, {"text": "b"}]}"#,
    ] {
        let table = mlc_formats::parse(text.as_bytes(), "a.json", &expecting(&["tags"])).unwrap();
        assert_eq!(shown(&table), ["text|tags", "a|x", "b|"]);
        assert!(written(&table, &[], "b.json").1[0].contains("without the JSON object"));
    }
}

#[test]
fn json_is_written_back_as_typed() {
    let table = parse(
        "a.json",
        "[\n {\n  \"n\": 1.50,\n  \"old\": [1, {\"a\": \",}\"}],\n  \"x\": NaN\n },\n {}\n]",
    );
    let added = [texts("old", &["p", "q"])];
    let lines = ["{\"n\": 1.50,\"old\":\"p\",\"x\": NaN}", "{\"old\":\"q\"}"];
    assert_eq!(written_text(&table, &added, "b.jsonl"), lines.join("\n") + "\n");
    assert_eq!(written_text(&table, &added, "b.json"), format!("[\n{}\n]\n", lines.join(",\n")));
}

#[test]
fn fasttext_lines_have_a_text_and_a_list() {
    let table = parse("a.txt", "__label__a __label__b it, fails\nnot tagged\nslow __label__b\n");
    assert_eq!((table.format(), table.declared()), (Some(Format::FastText), &Declared::Tags(1)));
    assert_eq!(rows(&table), [r#"it, fails|["a","b"]"#, "not tagged|", r#"slow|["b"]"#]);
    assert_eq!(rows(&parse("b.txt", &written_text(&table, &[], "b.txt"))), rows(&table));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn any_text_survives_every_sheet_format(cells in prop::collection::vec("(['=+@a\"<&_,;\t\n\r \u{7}é]|_x0041_){0,6}z", 1..6)) {
        let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        let table = Table::new(vec![texts("first", &cells), texts("second", &cells)]).unwrap();
        for name in ["a.csv", "a.tsv.gz", "a.jsonl", "a.xlsx", "a.parquet", "a.arff"] {
            let back = mlc_formats::parse(&written(&table, &[], name).0, name, &expecting(&["first"])).unwrap();
            let found: Vec<_> = (0..back.rows()).map(|row| back.verbatim(row, 1).to_string()).collect();
            prop_assert_eq!(&found, &cells, "{}", name);
        }
    }
}
