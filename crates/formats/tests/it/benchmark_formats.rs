//! ARFF, LIBSVM and MATLAB. The MATLAB values are those that `scipy.io.loadmat` gives.

use mlc_formats::{Declared, Numbers, ReadOptions, Table};

use crate::support::{fixture, parse, rows, written};

fn read(name: &str) -> Table {
    mlc_formats::read(fixture(name), &ReadOptions::default()).unwrap()
}

fn cells(numbers: &Numbers) -> Vec<Vec<f64>> {
    (0..numbers.rows())
        .map(|row| (0..numbers.cols()).map(|col| numbers.get(row, col)).collect())
        .collect()
}

fn targets(table: &Table) -> Vec<Vec<f64>> {
    let Declared::Matrix(targets) = table.declared() else { panic!("there are no targets") };
    cells(targets)
}

#[test]
fn a_sparse_matrix_of_bytes_keeps_its_signs() {
    assert_eq!(cells(read("sparse-int8.mat").block().unwrap())[0], [-1.0, 0.0, 2.0, 0.0]);
}

#[test]
fn a_square_test_part_is_turned_like_the_training_part() {
    assert_eq!(targets(&read("square-test-target.mat"))[5..], [[1.0, 1.0], [0.0, 0.0]]);
}

#[test]
fn of_two_matrices_of_one_shape_the_longer_side_counts_the_rows() {
    let table = read("features-equal-labels.mat");
    assert_eq!((table.rows(), &cells(table.block().unwrap())[0]), (5, &vec![0.64, 0.27]));
}

#[test]
fn every_matrix_is_used_or_named() {
    assert_eq!(targets(&read("Xt-dropped.mat")).len(), 9);
    let table = read("label-beats-Y.mat");
    assert_eq!(targets(&table)[0], [1.0, 0.0]);
    assert!(table.notes()[0].contains("`label`"));
}

#[test]
fn arff_that_weka_reads_is_read() {
    for (name, first) in [
        ("data-commas.arff", "1|0|0.5|2.5"),
        ("lower-c.arff", "1|0|0.5|2.5"),
        ("comma-in-comment.arff", "1|0|r"),
    ] {
        let table = read(name);
        assert_eq!((&*rows(&table)[0], table.declared()), (first, &Declared::Columns(vec![0, 1])));
    }
}

#[test]
fn sparse_arff_omits_zeros_and_first_values() {
    let text = "@relation 'r: -C -1'\n@attribute id numeric\n@attribute x numeric\n@attribute s string\n\
                @attribute y {yes,no}\n@data\n{0 1234567890123456789, 1 ?, 3 no}\n{0 5, 2 'a b'}\n";
    let table = parse("a.arff", text);
    assert_eq!(rows(&table), ["1234567890123456789|||no", "5|0|a b|yes"]);
    let back = parse("b.arff", str::from_utf8(&written(&table, &[], "b.arff").0).unwrap());
    assert_eq!((rows(&back), back.declared()), (rows(&table), &Declared::Columns(vec![3])));
}

#[test]
fn a_part_of_a_libsvm_file_keeps_its_base_and_width() {
    let table = parse("a.svm", "1,3 0:1 4:2.5\n 2:1 # no labels\n");
    assert_eq!(cells(table.block().unwrap())[0], [1.0, 0.0, 0.0, 0.0, 2.5]);
    let lists = vec![vec![1, 3], vec![]];
    assert_eq!(table.declared(), &Declared::Lists { lists, count: None, has_index_zero: true });
    assert_eq!(written(&table.select_rows(&[1]), &[], "b.svm").0, b" 0:0 2:1 4:0\n");
}
