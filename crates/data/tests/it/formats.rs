//! What is particular to ARFF, JSON Lines, LIBSVM and MATLAB files, and the limits.

use std::io::Write;

use mlc_data::{Dataset, limits};

use crate::support::*;

#[test]
fn omitted_arff_values_are_the_first_declared() {
    let header = "@relation 'r: -C 1'\n@attribute y numeric\n@attribute a {yes,no}\n@attribute n numeric\n\
                  @attribute b {true,false}\n@attribute c {red,green,blue}\n@data\n";
    let sparse =
        read(format!("{header}{{}}\n{{0 1,3 false,4 blue}}\n{{2 5,1 no}}\n{{1 no,3 false}}\n"), "");
    let dense = read(
        format!(
            "{header}0,yes,0,true,red\n1,yes,0,false,blue\n0,no,5,true,red\n0,no,0,false,red\n"
        ),
        "",
    );
    assert_eq!(numbers(&dense), [1., 0., 1., 1., 0., 0., 0., 5., 1., 0., 0., 0.]);
    assert_eq!(content(&sparse), content(&dense));
    assert_refused(format!("{header}{{0 2}}\n"), "", &["line 8", "`y`", "`2`"]);
}

#[test]
fn json_rows_may_differ_in_order_and_keys() {
    let lines = r#"{"id": 9007199254740993, "user": {"age": 30}, "v": [0.5, 1], "tags": ["a, b", "c"]}

{"tags": [], "v": [2, NaN], "id": 2, "user": {"age": null}}
{"id": 3, "v": [1.234, 3], "tags": "c"}
"#;
    let data = read(lines, "--tags tags");
    assert_eq!(ids(&data), ["9007199254740993", "2", "3"]);
    assert_eq!(
        (data.label_names().join("/"), pattern(data.labels())),
        ("a, b/c".into(), "11 00 01".into())
    );
    assert_eq!(format!("{:?}", numbers(&data)), "[30.0, NaN, NaN]");
    let array = format!("[\n{}]", lines.replace("}\n", "},\n"));
    assert_eq!(content(&read(array, "--tags tags")), content(&data));
    assert_refused(lines.replace("null", "nul"), "--tags tags", &["line 3", "JSON"]);
    assert_refused(&lines[..lines.len() - 4], "--tags tags", &["line 4", "JSON"]);
}

#[test]
fn broken_libsvm_is_refused_with_its_line() {
    assert_refused("0 1:1\n1 2:\n", "", &["line 2", "`2:`"]);
    assert_refused("0 1:1\n0.5 2:1\n", "", &["line 2", "0.5"]);
    assert_refused("2 3 2\n0 1:1\n1 3:1\n", "", &["line 3", "feature 3"]);
    assert_refused("2 3 2\n0 1:1\n2 1:1\n", "", &["line 3", "label 2"]);
    assert_refused("0 1:1\n", "--labels last:1", &["name columns", "LIBSVM"]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert_refused("0 1:1\n1 4000000000:1\n", "", &["line 2", "4000000000", "limit"]);
    assert_refused("1 5 4000000000\n0 1:1\n", "", &["4000000000 labels", "limit"]);
    assert_refused("1 4000000000 2\n0 1:1\n", "", &["4000000000 features", "limit"]);

    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"x,tags\n").unwrap();
    file.as_file().set_len(2 * limits::LINE_BYTES as u64).unwrap();
    assert_mentions(Dataset::read(&file, &options("--tags tags")), &["line 2", "64 MiB"]);
}

#[test]
fn very_wide_data_stays_sparse() {
    let data = read("0 1:1 16000000:1\n1 7:1\n", "");
    let rows = encoded(&data).blocks.remove(0).rows;
    assert_eq!((rows.cols(), rows.values()), (16_000_000, &[1.0, 1.0, 1.0][..]));
}

/// A name, a class, a shape and the arrays that follow them.
type Variable<'a> = (&'a str, u32, [u32; 2], &'a [&'a [f64]]);

/// An uncompressed little-endian file.
fn mat(variables: &[Variable<'_>]) -> Vec<u8> {
    let element = |kind: u32, content: &[u8]| {
        let padding = vec![0; content.len().next_multiple_of(8) - content.len()];
        [&kind.to_le_bytes(), &(content.len() as u32).to_le_bytes(), content, &padding].concat()
    };
    let mut file = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes();
    for &(name, class, shape, arrays) in variables {
        let words = |words: [u32; 2]| words.map(u32::to_le_bytes).concat();
        let mut matrix = [
            element(6, &words([class, 0])),
            element(5, &words(shape)),
            element(1, name.as_bytes()),
        ]
        .concat();
        for array in arrays {
            matrix.extend(element(
                9,
                &array.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>(),
            ));
        }
        file.extend(element(14, &matrix));
    }
    file
}

const SPARSE: u32 = 5;
const DOUBLE: u32 = 6;

pub(crate) fn sparse_mat() -> Vec<u8> {
    mat(&[
        ("X", SPARSE, [3, 2], &[&[0., 2., 1.], &[0., 2., 3.], &[5., 6., 7.]]),
        ("Y", SPARSE, [3, 2], &[&[0., 1., 2.], &[0., 2., 3.], &[1., 1., 1.]]),
    ])
}

#[test]
fn a_sparse_mat_file_is_read_as_sparse() {
    let data = read(sparse_mat(), "");
    assert!(data.numbers().is_sparse());
    assert_eq!(numbers(&data), [5., 0., 0., 7., 6., 0.]);
    assert_eq!(pattern(data.labels()), "10 10 01");
}

#[test]
fn mat_variables_are_paired_by_name_and_turned_upright() {
    let parts = mat(&[
        ("test_data", DOUBLE, [1, 2], &[&[5., 6.]]),
        ("test_target", DOUBLE, [3, 1], &[&[-1., 0., 1.]]),
        ("train_data", DOUBLE, [2, 2], &[&[1., 3., 2., 4.]]),
        ("train_target", DOUBLE, [3, 2], &[&[1., -1., -1., 1., 1., -1.]]),
    ]);
    let data = read(parts, "");
    assert_eq!(numbers(&data), [1., 2., 3., 4., 5., 6.]);
    assert_eq!(pattern(data.labels()), "100 110 0?1");
    let features = ("X", DOUBLE, [2, 1], &[&[1., 2.][..]][..]);
    assert_refused(mat(&[features, ("Y", DOUBLE, [2, 1], &[&[1., 3.]])]), "", &["hold 3"]);
    assert_refused(
        mat(&[features, ("other", DOUBLE, [1, 1], &[&[1.]])]),
        "",
        &["`other`", "target"],
    );
}

#[test]
fn a_key_inside_an_object_gives_one_value_a_row() {
    let repeated = r#"{"o": {"a": 1.5, "a": 2.5}, "tags": ["t"]}
{"o": {}, "tags": ["t"]}
"#;
    let values = numbers(&read(repeated, "--tags tags"));
    assert!(values[0] == 2.5 && values[1].is_nan(), "{values:?}");
    let clash = r#"{"o": {"a": 1}, "o.a": 2, "tags": ["t"]}"#;
    assert_refused(clash, "--tags tags", &["two columns", "`o.a`"]);
}
