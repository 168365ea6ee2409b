//! What was fixed in training stays fixed when a new file is read.

use mlc_data::{Encoder, ReadOptions, formats};

use crate::support::*;

#[test]
fn one_row_in_another_layout_encodes_as_it_did_in_training() {
    let training = read(tickets(), "--tags tags");
    let new = "Spend;Extra;CHANNEL;Seats;ID;Subject;Opened\n1.250,5;x;Email;3;007;The invoice is wrong, again;31.1.2024\n";
    let (data, features) = read_for(&training, new).unwrap();
    assert_eq!(features, encoded(&training).select_rows(&[0]));
    assert_eq!((ids(&data), data.labels().cols()), (vec!["007".to_owned()], 0));
    for number in ["45322", "1706659200", "1706659200000"] {
        assert_eq!(read_for(&training, &new.replace("31.1.2024", number)).unwrap().1, features);
    }
    let undated = read_for(&training, &new.replace("Opened", "Other")).unwrap().0;
    assert!(undated.notes()[0].text.contains("`opened`"));
}

#[test]
fn columns_keep_their_types_whatever_the_new_cells_look_like() {
    let training = read(
        "code,n,tags\n01,5,t\nNA,3,t\nEU,3,t\n01,9,t\nEU,1,t\n",
        "--tags tags --category code",
    );
    let counting: String = (1..=30).map(|row| format!("01,{row}\n")).collect();
    let (data, features) = read_for(&training, &format!("code,n\n{counting}")).unwrap();
    assert_eq!(features.select_rows(&[4]), encoded(&training).select_rows(&[0]));
    assert_eq!(ids(&data)[29], "30");
    assert_mentions(read_for(&training, "code,n\nEU,many\n"), &["line 2", "`n`", "many"]);
}

#[test]
fn an_unseen_category_sets_nothing_and_is_reported() {
    let training = read("c,tags\nred,t\ngreen,t\nblue,t\nred,t\n", "--tags tags");
    let (data, features) = read_for(&training, "c\nteal\nRED\n").unwrap();
    assert_eq!(cells(&features.joined()), [[0., 0., 0.], [0., 0., 1.]]);
    assert!(data.notes()[0].text.contains("`teal`"));
}

#[test]
fn a_missing_feature_column_is_named() {
    let training = read(tickets(), "--tags tags");
    let renamed = tickets().replace("channel", "chanel");
    assert_mentions(read_for(&training, &renamed), &["`channel`", "`chanel`"]);
    let encoder = Encoder::fit(&training).unwrap();
    assert_mentions(encoder.encode(&read(renamed, "--tags tags")), &["`channel`", "`chanel`"]);
}

#[test]
fn the_decimal_mark_and_units_are_remembered() {
    let training = read("a;w;tags\n1.200,5;3 kg;t\n7,5;4 kg;t\n", "--tags tags");
    assert_eq!(numbers(&read_for(&training, "a;w\n1.234;5\n").unwrap().0), [1234.0, 5.0]);
    assert_eq!(numbers(&read_for(&training, "a,w\n1.234,5 kg\n").unwrap().0), [1.234, 5.0]);
    assert_mentions(read_for(&training, "a;w\n1;500 g\n"), &["line 2", "500 g", "kg"]);
    let with_points = read("a,b,tags\n1.5,1,t\n7.25,1,t\n", "--tags tags");
    assert_mentions(read_for(&with_points, "a;b\n1,234;1\n"), &["--decimal"]);
}

#[test]
fn libsvm_keeps_its_base_and_width() {
    let zero_based = read("0 0:1 2:1\n1 1:1\n", "");
    let (data, _) = read_for(&zero_based, " 1:5 9:1\n").unwrap();
    assert_eq!(numbers(&data), [0., 5., 0.]);
    assert!(data.notes()[0].text.contains("1 value"));
    let (data, _) = read_for(&read("0 1:1 2:1\n", ""), " 0:5 1:1\n").unwrap();
    assert_eq!((numbers(&data), data.notes().len()), (vec![1., 0.], 1));
    assert_mentions(read_for(&zero_based, "1 4 2\n0 1:1\n"), &["4 features", "3"]);
}

#[test]
fn a_headerless_file_may_come_without_its_labels() {
    let training = read("5\ta\t0.5\n3\tb\t1.5\n", "--no-header --tags 2");
    assert_eq!(numbers(&read_for(&training, "4\t2.5\n").unwrap().0), [4.0, 2.5]);
    assert_eq!(read_for(&training, "4\tb\t2.5\n").unwrap().0.label_names(), ["b"]);
    assert_mentions(read_for(&training, "4\t1\t1\t1\n"), &["3 columns"]);
}

#[test]
fn bare_lines_of_text_keep_their_commas() {
    let training = read("text,tags\nyes no,a\nno yes,b\n", "--tags tags --text text");
    assert_eq!(read_for(&training, "text\nyes, no\nno, yes\n").unwrap().1, encoded(&training));
}

#[test]
fn labels_are_matched_by_name() {
    let names = ["billing", "login", "refund"].map(String::from);
    let tags = read("x,tags\n1,Refund;spam\n1,\n1,spam\n", "--tags tags").labels_named(&names);
    assert_eq!(
        (pattern(&tags.labels), tags.unseen),
        ("001 ??? 000".into(), vec![("spam".into(), 2)])
    );
    let columns = read("refund,x,billing\n1,1,0\n", "--labels refund,billing").labels_named(&names);
    assert_eq!((pattern(&columns.labels), columns.absent), ("0?1".into(), vec!["login".into()]));
}

#[test]
fn a_row_of_totals_is_skipped_in_a_later_batch() {
    let rows = "pear,3,t\n".repeat(250);
    let training = read(format!("item,n,tags\n{rows}"), "--tags tags");
    let (schema, options) = (training.schema(), ReadOptions::default());
    for (last, expected) in [("Total,750,", 250), ("Total,4,", 251)] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("item,n,tags\n{rows}{last}\n")).unwrap();
        let tables = formats::batches(&file, &options.for_file(Some(schema)), 100).unwrap();
        let sizes = tables.map(|table| schema.apply(&table.unwrap(), &options).unwrap().rows());
        let sizes: Vec<usize> = sizes.collect();
        assert!(sizes.len() > 1);
        assert_eq!(sizes.iter().sum::<usize>(), expected);
    }
}
