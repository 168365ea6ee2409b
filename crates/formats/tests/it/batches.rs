use mlc_formats::{ReadOptions, Table};

use crate::support::{parse, rows, written};

fn in_batches(name: &str, content: &[u8], size: usize) -> Vec<Result<Table, mlc_formats::Error>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    mlc_formats::batches(folder.path().join(name), &ReadOptions::default(), size).unwrap().collect()
}

fn repeated(line: impl Fn(usize) -> String) -> String {
    (0..700).map(line).collect()
}

#[test]
fn batches_hold_the_rows_and_lines_of_the_whole() {
    let csv = format!("Title\n\nn,text\n{}", repeated(|n| format!("{n},\"a\n\n\nb{n}\"\r\n")));
    let table = parse("a.csv", &csv);
    let files = [
        ("a.csv", csv.into_bytes()),
        (
            "a.json",
            format!("[{}{{\"n\":0}}]", repeated(|n| format!("{{\n\"n\": {n}\n}},\n"))).into_bytes(),
        ),
        ("a.svm", format!("700 9 2\n{}", repeated(|n| format!("1 {}:1\n", n % 9))).into_bytes()),
    ];
    let others = ["a.jsonl.gz", "a.arff", "a.parquet", "a.xlsx"]
        .map(|name| (name, written(&table, &[], name).0));
    for (name, content) in files.into_iter().chain(others) {
        let whole = mlc_formats::parse(&content, name, &ReadOptions::default()).unwrap();
        let lines =
            |table: &Table| (0..table.rows()).map(|row| table.line(row)).collect::<Vec<_>>();
        for size in [1, 7] {
            let parts: Vec<Table> =
                in_batches(name, &content, size).into_iter().map(Result::unwrap).collect();
            assert!(parts.len() > 50, "{name}");
            assert_eq!(parts.iter().flat_map(rows).collect::<Vec<_>>(), rows(&whole), "{name}");
            assert_eq!(parts.iter().flat_map(lines).collect::<Vec<_>>(), lines(&whole), "{name}");
            assert_eq!(parts[1].first_row(), parts[0].rows());
        }
    }
}

#[test]
fn a_header_alone_gives_one_empty_table() {
    let [Ok(table)] = &in_batches("a.csv", b"a,b\n", 10)[..] else { panic!() };
    assert_eq!((table.rows(), table.columns().len()), (0, 2));
}

#[test]
fn a_late_fault_has_its_line_and_ends_the_batches() {
    let csv = format!("a,b\n{}1,\"open\nnever closed\n", repeated(|n| format!("x,{n}\n")));
    let last = in_batches("a.csv", csv.as_bytes(), 100).pop().unwrap();
    assert!(last.unwrap_err().to_string().contains("line 702: a quote opens"));
}
