//! Written files read back to the same values, and appear whole or not at all.

use std::{fs, io};

use mlc_data::{Dataset, Format, Labels, ReadOptions, spreadsheet_safe, write_atomically};
use mlc_matrix::{Dense, Rows};
use proptest::prelude::*;

use crate::damage::seeded;
use crate::support::*;

fn written(data: &Dataset, format: Format) -> String {
    let mut bytes = Vec::new();
    data.write_to(&mut bytes, format).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_table_survives_every_format_that_has_names() {
    let (data, folder) = (read(tickets(), "--tags tags"), tempfile::tempdir().unwrap());
    for name in ["t.arff", "t.csv", "t.tsv", "t.jsonl", "t.arff.bz2", "T.CSV.GZ"] {
        let path = folder.path().join(name);
        data.write(&path).unwrap();
        let back =
            Dataset::read(&path, &options(if name.contains("arff") { "" } else { "--tags tags" }))
                .unwrap();
        assert_eq!((content(&back), ids(&back)), (content(&data), ids(&data)), "{name}");
    }
    assert!(written(&data, Format::Csv).contains(",'=1+1 shows"));
    assert_mentions(data.write(folder.path().join("t.pdf")), &["t.pdf", ".csv"]);
}

#[test]
fn a_file_written_in_its_own_format_reads_with_the_same_options() {
    for (file, flags) in [
        ("a,x,b,note\n1,0.1,?,keep\n0,0.30000000000000004,1,this\n", "--labels a,b --ignore note"),
        ("n\ttags\tpaid\n5\t\"a;b\"\tyes\n3\t(none)\tno\n4\t\tno\n", "--tags tags"),
        ("x,tags\n1,\"[\"\"a, b\"\"]\"\n1,\"[\"\"none\"\"]\"\n", "--tags tags"),
        ("3,7 0:0 1:0.5 4:0\n 0:0\n3 2:1e-300\n", ""),
        ("2 4 3\n1 2:1\n 0:0\n", ""),
    ] {
        let data = read(file, flags);
        assert_eq!(written(&data, data.output_format()), file);
    }
}

#[test]
fn labels_that_a_list_cannot_hold_become_columns() {
    let data = read("a,tags\n5,a\n7,b\n", "--tags tags");
    let partial =
        Labels::from_fn(2, 2, |i, j| [[Some(true), None], [Some(false), Some(true)]][i][j]);
    let (data, mut bytes) = (data.with_labels(partial).unwrap(), Vec::new());
    let notes = data.write_to(&mut bytes, Format::Csv).unwrap();
    assert_eq!(bytes, b"a_,a,b\n5,1,?\n7,0,1\n");
    assert!(spelled(&notes[1]).ends_with("--labels last:2"), "{notes:?}");
}

#[test]
fn libsvm_refuses_what_it_cannot_hold() {
    for (file, cause) in [
        ("x,tags\n1,a\n2,\n", "unknown"),
        ("x,tags\n1,a\n,a\n", "missing"),
        ("x,tags\nu,a\nu,a\n", "`x`"),
    ] {
        assert_mentions(
            read(file, "--tags tags").write_to(&mut io::sink(), Format::Libsvm),
            &[cause],
        );
    }
}

#[test]
fn formulas_stay_text() {
    for (text, safe) in [
        ("=A1", "'=A1"),
        ("@x", "'@x"),
        ("-2+3", "'-2+3"),
        (" +x", "' +x"),
        ("'=A1", "''=A1"),
        ("-5", "-5"),
        ("'tis", "'tis"),
    ] {
        assert_eq!(spreadsheet_safe(text), safe);
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.txt");
    write_atomically(&path, |output| output.write_all(b"old")).unwrap();
    let failure = write_atomically(&path, |output| {
        output.write_all(b"new").and(Err(io::ErrorKind::StorageFull.into()))
    });
    assert_mentions(failure, &["cannot write", "out.txt"]);
    assert_eq!(
        (fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()),
        (b"old".to_vec(), 1)
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn numbers_survive_every_format(
        values in prop::collection::vec(prop_oneof![Just(0.0), -9.0_f32..9.0, prop::num::f32::NORMAL], 12),
        positive in prop::collection::vec(any::<bool>(), 8),
        sparse: bool,
    ) {
        let rows = Rows::Dense(Dense::from_vec(4, 3, values.clone()).unwrap());
        let rows = if sparse { Rows::Sparse(rows.to_sparse()) } else { rows };
        let labels = Labels::from_fn(4, 2, |i, j| Some(positive[2 * i + j]));
        let data = Dataset::from_rows(rows, labels).unwrap();
        for format in [Format::Arff, Format::Csv, Format::Tsv, Format::Jsonl, Format::Libsvm, Format::Xc] {
            let is_sheet = matches!(format, Format::Csv | Format::Tsv | Format::Jsonl);
            let options = ReadOptions { format: Some(format), ..options(if is_sheet { "--labels first:2" } else { "" }) };
            let back = Dataset::parse(written(&data, format).as_bytes(), "-", &options).unwrap();
            prop_assert_eq!(numbers(&back), &values[..], "{}", format);
            let labels = if format == Format::Xc { back.labels().clone() } else { back.labels_named(data.label_names()).labels };
            prop_assert!(labels == *data.labels() || back.labels().cols() == 0, "{}", format);
        }
    }

    #[test]
    fn any_id_survives_every_format(cells in prop::collection::vec("[a=@'\"é{%\\\\][ab,;|'\"\t\n\r =]{0,6}[a'\"]", 3)) {
        let line = |cell: &String| serde_json::json!({"id": cell, "x": 1.5, "tags": ["t"]}).to_string();
        let data = read(cells.iter().map(line).collect::<String>(), "--tags tags --id id");
        for format in [Format::Arff, Format::Csv, Format::Tsv, Format::Jsonl] {
            let flags = if format == Format::Arff { "--id id" } else { "--tags tags --id id" };
            prop_assert_eq!(&ids(&read(written(&data, format) + "\n", flags)), &cells, "{}", format);
        }
    }
}
