//! Reading and writing, through the public interface.

use std::assert_matches;

use mlc_io_arff::{
    Attribute, Error, Header, Kind, Reader, Row, Value, Writer, find_mulan_xml, leading_number,
    read_mulan_xml, write_mulan_xml,
};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const HEADER: &str = "% a comment
@RELATION 'pets: -C -1'
@attribute 'weight, kg' REAL [0,9]
@attribute home{'New York', Los Angeles}
@attribute note string
@attribute tame { 0 , 1 }
@data
";

/// The header, and each row as the `Debug` form of its values.
fn read(file: impl AsRef<[u8]>) -> Result<(Header, Vec<String>), Error> {
    let mut reader = Reader::new(file.as_ref())?;
    let (mut row, mut rows) = (Row::default(), Vec::new());
    while reader.read_row(&mut row)? {
        rows.push(format!("{:?}", row.values().collect::<Vec<_>>()));
    }
    Ok((reader.header().clone(), rows))
}

#[test]
fn a_row_reads_alike_in_every_spelling() {
    let expected = [Value::Number(0.5), Value::Nominal(1), Value::Text("it's"), Value::Nominal(1)];
    let expected = format!("{:?}", expected.into_iter().enumerate().collect::<Vec<_>>());
    for line in [
        r"0.5,'Los Angeles','it\'s',1",
        "+.5, Los Angeles, it's, 1.0, % note\r",
        "5e-1\t\"Los Angeles\"\t\"it's\"\t'1'",
        "'0.5' 'Los Angeles' it's 1 {2}",
        "{3 1, 0 0.5,1 Los Angeles,2 it's}, {0.5}",
    ] {
        assert_eq!(
            read(format!("\u{feff}{HEADER}\n{line}")).unwrap().1,
            [expected.as_str()],
            "{line}"
        );
    }
}

#[test]
fn only_a_bare_question_mark_is_missing() {
    let rows = read(format!("{HEADER}NaN,?,'?',?")).unwrap().1;
    assert_eq!(rows, [r#"[(0, Missing), (1, Missing), (2, Text("?")), (3, Missing)]"#]);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (line, cause) in [
        ("1,?,x", "3 values"),
        ("1,?,x,1,1", "more values"),
        ("1kg,?,x,1", "`1kg`"),
        ("inf,?,x,1", "finite"),
        ("1,Paris,x,1", "`Paris`"),
        ("1,?,x,10", "`10`"),
        ("1,?,'x,1", "never closed"),
        ("{4 1}", "index 4"),
        ("{0 1,0 2}", "repeated"),
        ("{0 1,3", "a value"),
        ("{0 1", "`}`"),
    ] {
        let message = read(format!("{HEADER}\n{line}")).unwrap_err().to_string();
        assert!(message.starts_with("line 9: ") && message.contains(cause), "{line}: {message}");
    }
    for (file, cause) in [
        (&b"@relation r\n@attribute a real\n"[..], "line 2: the file ends"),
        (b"@attribute a real\n@attribute a real\n@data", "line 2: attribute `a` is declared twice"),
        (b"@relation r\n@attribute cr\xe8me real", "line 2: the text is not valid UTF-8"),
        (b"@attribute bag relational", "line 1: attribute `bag` is relational"),
    ] {
        let message = read(file).unwrap_err().to_string();
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn meka_labels_come_from_the_relation_name() {
    let header = read(HEADER).unwrap().0;
    let labels =
        |relation: &str| Header { relation: relation.into(), ..header.clone() }.meka_labels();
    assert_eq!(header.meka_labels().unwrap(), Some(3..4));
    assert_eq!(labels("a:-C 2-weka.filters.Randomize-S42").unwrap(), Some(0..2));
    assert_eq!(labels("plain-C 2").unwrap(), None);
    assert_matches!(labels("a: -C 5"), Err(Error::LabelCount { count: 5, attributes: 4 }));
}

#[test]
fn mulan_xml_round_trips_and_is_found_beside_its_parts() {
    let (names, mut xml) = (["lamb's ear", "<peas> & \"beans\"", "甘い"], Vec::new());
    write_mulan_xml(&mut xml, &names).unwrap();
    assert_eq!(read_mulan_xml(str::from_utf8(&xml).unwrap()).unwrap(), names);
    assert_matches!(read_mulan_xml("<html/>"), Err(Error::NotMulan));

    let folder = tempfile::tempdir().unwrap();
    let xml = folder.path().join("sea-life.xml");
    std::fs::write(&xml, "").unwrap();
    for name in ["sea-life.arff", "sea-life-train-sparse.arff.gz", "sea-life_test2.ARFF"] {
        assert_eq!(find_mulan_xml(&folder.path().join(name)).as_ref(), Some(&xml), "{name}");
    }
    assert_eq!(find_mulan_xml(&folder.path().join("sea-life-other.arff")), None);
}

#[test]
fn the_writer_refuses_a_row_that_does_not_fit() {
    let header = read(HEADER).unwrap().0;
    let mut writer = Writer::new(Vec::new(), &header).unwrap();
    assert!(writer.write_dense([Value::Missing; 3]).is_err());
    assert!(writer.write_sparse([(0, Value::Number(f64::NAN))]).is_err());
    assert!(writer.write_sparse([(1, Value::Nominal(2))]).is_err());
    assert!(writer.write_sparse([(1, Value::Missing), (0, Value::Missing)]).is_err());
    assert!(writer.finish().unwrap().ends_with(b"@data\n"));
}

const AWKWARD: &str = "[ab0?,{}%'\"\\\\ \t\n\ré]{0,5}";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn what_is_written_reads_back(
        names in prop::collection::btree_set(AWKWARD, 4),
        levels in prop::collection::btree_set(AWKWARD, 1..10),
        (number, level, text) in (prop::num::f64::NORMAL | prop::num::f64::ZERO, any::<Index>(), AWKWARD),
        kept in prop::collection::vec(any::<bool>(), 4),
    ) {
        let values = [Value::Text(&text), Value::Nominal(level.index(levels.len())), Value::Number(number), Value::Missing];
        let kinds = [Kind::String, Kind::nominal(levels), Kind::Numeric, Kind::Date(Some("yyyy-MM-dd HH:mm".into()))];
        let attributes = names.into_iter().zip(kinds).map(|(name, kind)| Attribute { name, kind }).collect();
        let header = Header { relation: text.clone(), attributes };
        let all: Vec<_> = values.into_iter().enumerate().collect();
        let some: Vec<_> = all.iter().copied().filter(|&(index, _)| kept[index]).collect();

        let mut writer = Writer::new(Vec::new(), &header).unwrap();
        writer.write_dense(values).unwrap();
        writer.write_sparse(some.iter().copied()).unwrap();
        let back = read(writer.finish().unwrap()).unwrap();
        prop_assert_eq!(back, (header, vec![format!("{all:?}"), format!("{some:?}")]));
    }

    #[test]
    fn numbers_parse_as_the_standard_library_parses_them(
        number in "-?[0-9]{1,9}(\\.[0-9]{0,17})?([eE]-?[0-9]{1,2})?",
        after in "[,: é][0-9,.]{0,20}",
    ) {
        let (found, length) = leading_number(format!("{number}{after}").as_bytes()).unwrap();
        prop_assert_eq!((found.to_bits(), length), (number.parse::<f64>().unwrap().to_bits(), number.len()));
    }

    #[test]
    fn damaged_input_never_panics(start: Index, length in 0_usize..6, insert in AWKWARD, cut: Index) {
        let mut file = format!("{HEADER}0.5,'New York',é,1\n{{0 2,2 'a\\'b'}},{{3}}\n").into_bytes();
        let start = start.index(file.len());
        file.splice(start..file.len().min(start + length), insert.bytes());
        for end in [file.len(), cut.index(file.len())] {
            let sound = matches!(read(&file[..end]), Ok(_) | Err(Error::Syntax { line: 1.., .. }));
            prop_assert!(sound);
        }
    }
}
