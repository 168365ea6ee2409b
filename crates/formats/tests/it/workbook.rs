//! `tickets.xlsx` was written by openpyxl. Its sheets hold notes with a formula, a styled table under
//! a title with the columns from H on hidden, and a range that is formatted as a table.

use std::io::{Cursor, Read, Write};

use mlc_formats::{Cell, Error, Problem, ReadOptions, Table};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::{expecting, fixture, rows, shown, texts, written};

fn read(options: &ReadOptions) -> Result<Table, Error> {
    mlc_formats::read(fixture("tickets.xlsx"), options)
}

fn part(file: &[u8], name: &str) -> String {
    let mut text = String::new();
    ZipArchive::new(Cursor::new(file))
        .unwrap()
        .by_name(name)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

/// The fixture, with `cells` at the end of the header of its formatted table.
fn with_header_cells(cells: &str) -> Table {
    let original = std::fs::read(fixture("tickets.xlsx")).unwrap();
    let mut archive = ZipArchive::new(Cursor::new(&original)).unwrap();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for at in 0..archive.len() {
        let name = archive.by_index(at).unwrap().name().unwrap().into_owned();
        let mut text = part(&original, &name);
        if name.ends_with("sheet3.xml") {
            text = text.replacen("</row>", &format!("{cells}</row>"), 1);
        }
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    mlc_formats::parse(zip.finish().unwrap().get_ref(), "a.xlsx", &expecting(&["topic"])).unwrap()
}

#[test]
fn a_formula_without_a_saved_value_is_named() {
    let table =
        with_header_cells(r#"<c r="C1" t="str"><f>""</f><v></v></c><c r="D1"><f>A1</f><v/></c>"#);
    let notes = table.notes().join("\n");
    assert!(notes.contains("the formula in D1 has no saved value"), "{notes}");
}

#[test]
fn columns_that_cannot_join_a_formatted_table_get_a_note() {
    let table = with_header_cells(r#"<c r="D1" t="inlineStr"><is><t>aside</t></is></c>"#);
    let (_, notes) = written(&table, &[texts("new", &["p", "q"])], "a.xlsx");
    assert!(notes[0].contains("could not join"));
}

#[test]
fn the_sheet_and_the_header_are_found_and_cells_keep_their_types() {
    let table = read(&expecting(&["tags"])).unwrap();
    assert_eq!(
        shown(&table),
        [
            "id|text|opened|price|urgent|tags",
            "1|it crashes|2024-03-01|12.5|true|bug",
            "2|007|2024-03-02T09:30:00||false|"
        ]
    );
    assert_eq!(
        [1, 3, 4].map(|col| table.cell(0, col)),
        ["it crashes".into(), Cell::Float(12.5), Cell::Bool(true)]
    );
    assert_eq!(table.line(1), 6);
    let all = read(&ReadOptions { keep_blank_rows: true, ..expecting(&["tags"]) }).unwrap();
    assert_eq!((all.rows(), &*rows(&all)[1]), (3, "|||||"));
}

#[test]
fn sheets_that_fit_equally_well_are_a_question() {
    let Err(Error::Content { problem: Problem::WhichSheet { sheets }, .. }) =
        read(&expecting(&["text"]))
    else {
        panic!()
    };
    assert_eq!(sheets, ["Tickets", "Ann's table"]);
    let named =
        |name: &str| read(&ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() });
    assert_eq!(named("tickets").unwrap().rows(), 2);
    assert!(named("May").unwrap_err().to_string().contains("the sheets are `Notes`, `Tickets`"));
}

#[test]
fn added_columns_leave_the_rest_of_the_workbook_alone() {
    let (options, original) =
        (expecting(&["tags"]), std::fs::read(fixture("tickets.xlsx")).unwrap());
    let (table, added) = (read(&options).unwrap(), [texts("mlc_tags", &["=bug", "a<b"])]);
    let (file, notes) = written(&table, &added, "a.xlsx");
    assert!(notes.is_empty());
    for name in ["xl/worksheets/sheet1.xml", "xl/worksheets/sheet3.xml", "xl/styles.xml"] {
        assert_eq!(part(&file, name), part(&original, name));
    }
    let sheet = part(&file, "xl/worksheets/sheet2.xml");
    assert!(
        sheet.contains(r#"<autoFilter ref="B3:H6"/>"#)
            && sheet.contains(r#"<col min="9" max="26""#),
        "{sheet}"
    );

    let back = mlc_formats::parse(&file, "a.xlsx", &options).unwrap();
    assert_eq!(
        rows(&back),
        [format!("{}|=bug", rows(&table)[0]), format!("{}|a<b", rows(&table)[1])]
    );
    assert_eq!(written(&back, &added, "a.xlsx").0, file);
}

#[test]
fn added_columns_join_a_formatted_table() {
    let (file, _) =
        written(&read(&expecting(&["topic"])).unwrap(), &[texts("new", &["p", "q"])], "a.xlsx");
    let table = part(&file, "xl/tables/table1.xml");
    assert!(
        table.contains(r#"ref="A1:C3""#) && table.contains(r#"<tableColumn id="3" name="new"/>"#)
    );
    assert!(!part(&file, "xl/worksheets/sheet3.xml").contains("autoFilter"));
}

#[test]
fn what_another_format_loses_is_said_and_a_new_workbook_keeps_the_types() {
    let table = read(&expecting(&["tags"])).unwrap();
    assert!(written(&table, &[], "a.csv").1[0].contains("without other sheets"));
    let (file, _) = written(&table.select_rows(&[0, 1]), &[], "a.xlsx");
    let back = mlc_formats::parse(&file, "a.xlsx", &ReadOptions::default()).unwrap();
    assert_eq!(back.columns(), table.columns());
}
