//! What the cells of a tags column mean.

use mlc_data::{Dataset, ReadOptions, join_tags};
use proptest::prelude::*;

use crate::damage::seeded;
use crate::support::*;

fn file(cells: &[&str]) -> String {
    let line = |cell: &&str| format!("1.5,\"{}\"\n", cell.replace('"', "\"\""));
    format!("x,tags\n{}", cells.iter().map(line).collect::<String>())
}

#[track_caller]
fn names(cells: &[&str]) -> String {
    read(file(cells), "--tags tags").label_names().join("/")
}

#[test]
fn a_list_is_read_however_a_program_prints_it() {
    for cell in [
        r#"["a b", "it's"]"#,
        r"('a b', 'it\'s')",
        r#"{"a b",it's,NULL}"#,
        "ARRAY['a b','it''s']",
        r#"c("a b", "it's")"#,
        r#"[u'a b', u"it\u0027s"]"#,
        "['a b'\n \"it's\"]",
        r#"frozenset({'a b', "it's"})"#,
        r#"array([np.str_('a b'), np.str_("it's")], dtype='<U4')"#,
        "WrappedArray(a b, it's)",
        "<a b><it's>",
        "[a b][it's]",
        r#"[Row(name='a b', id=1), Row(name="it's", id=2)]"#,
        r#"{"nodes": [{"name": "a b"}, {"name": "it's"}]}"#,
        r#"[{"v": "a b"}, {"v": "it's"}]"#,
        r#"{'a b': True, 'c': False, "it's": 1}"#,
        r#"[('a b', 0.9), ("it's", 0.7)]"#,
        r#""a b", it's"#,
    ] {
        assert_eq!(names(&[cell]), "a b/it's", "{cell}");
    }
}

#[test]
fn an_empty_list_says_no_and_a_blank_says_nothing() {
    let cells = ["a", "[]", "{}", "set()", "character(0)", "(none)", "", "null", "[nan]", "['']"];
    assert_eq!(pattern(read(file(&cells), "--tags tags").labels()), "1 0 0 0 0 0 ? ? ? ?");
}

#[test]
fn spellings_of_one_tag_are_one_label() {
    assert_eq!(names(&["Food", "food; Art", "food"]), "Art/food");
    assert_eq!(names(&["10", "9.0", "2,10"]), "2/9/10");
    let typo =
        read(file(&["python", "python", "python", "python;pyhton", "c", "r"]), "--tags tags");
    assert_eq!(typo.label_names().len(), 4);
    assert!(typo.notes()[0].text.contains("`pyhton` (1 row) and `python`"), "{:?}", typo.notes());
}

#[test]
fn a_column_has_one_separator_unless_another_stands_between_known_tags() {
    assert_eq!(names(&["Food, Drink;Art", "Art;Bars"]), "Art/Bars/Food, Drink");
    assert_eq!(names(&["a;b", "b;c", "a, c", "c|b"]), "a/b/c");
    assert_eq!(names(&["Other (x, y), Art", "printf(3)"]), "Art/Other (x, y)/printf(3)");
    assert_eq!(names(&["c#", "f#", "[WIP] draft"]), "[WIP] draft/c#/f#");
    let form = ["Food, drink, Art", "Art", "Food, drink", "Bars, Food, drink", "Food, drink"];
    assert_eq!(names(&form), "Art/Bars/Food, drink");
    assert_eq!(read(file(&form), "--tags tags --tag-separator ,").label_names().len(), 4);
}

#[test]
fn spaces_separate_only_words_that_recombine() {
    assert_eq!(names(&["haze road", "haze", "road water", "haze road water"]), "haze/road/water");
    assert_eq!(names(&["street art", "food", "art fair"]), "art fair/food/street art");
    let grid = ["high risk", "low risk", "high cost", "low cost", "high value", "low value"];
    assert_eq!(read(file(&grid), "--tags tags").label_names().len(), 6);
}

#[test]
fn fragments_and_combinations_stop_the_reading() {
    assert_refused(file(&["['a']", "['a', 'b"]), "--tags tags", &["line 3", "cut short"]);
    assert_refused(file(&["[{'id': 4, 'n': 7}]"]), "--tags tags", &["line 2", "without a name"]);
    let joined = file(&["a", "b", "c", "a/b", "b/c"]);
    assert_refused(&joined, "--tags tags", &["`a/b`", "--tag-separator /"]);
    assert_eq!(read(&joined, "--tags tags --tag-separator /").label_names(), ["a", "b", "c"]);
    assert_eq!(read(&joined, "--tags tags --tag-separator ;").label_names().len(), 5);
}

#[test]
fn lists_of_zeros_and_ones_are_labels_by_position() {
    for cells in [
        ["[0, 1, 1]", "[1, 0, 0]", ""],
        ["[0. 1. 1.]", "[1. 0. 0.]", ""],
        ["[False  True  True]", "[ True False False]", ""],
        ["tensor([0., 1., 1.])", "tensor([1., 0., 0.])", ""],
        ["0 1 1", "1 0 0", ""],
        ["011", "100", ""],
    ] {
        assert_eq!(pattern(read(file(&cells), "--tags tags").labels()), "011 100 ???", "{cells:?}");
    }
    assert_eq!(pattern(read(file(&["[0, 1]", "[1]"]), "--tags tags").labels()), "11 01");
    assert_refused(
        file(&["[0, 1, 1]", "[1, 0, 0]", "[1, 0]"]),
        "--tags tags",
        &["line 4", "3 labels"],
    );
}

#[test]
fn a_new_file_may_separate_its_tags_otherwise() {
    let training = read(file(&["Food, Drink;Art", "Art;Bars"]), "--tags tags");
    let new = |cells: &[&str]| read_for(&training, &file(cells)).unwrap().0.label_names().join("/");
    assert_eq!(new(&["Food, Drink"]), "Food, Drink");
    assert_eq!(new(&["Art, Bars"]), "Art/Bars");
    assert_eq!(new(&["Art|Zoo"]), "Art/Zoo");
}

#[test]
fn rows_with_one_tag_each_merge_only_under_an_id() {
    let long = "id,size,tag\n7,1.5,a\n9,2.5,\n7,1.5,b\n8,1.5,b\n7,1.5,c\n";
    let data = read(long, "--tags tag");
    assert_eq!(
        (ids(&data).join(" "), pattern(data.labels())),
        ("7 9 8".into(), "111 ??? 010".into())
    );
    assert_eq!(*data.source_rows(0), [0, 2, 4]);
    assert_eq!(read_for(&data, long).unwrap().0.labels(), data.labels());
    assert_eq!(read(long.replace("7,1.5,c", "7,3.5,c"), "--tags tag --id id").rows(), 4);
    assert_eq!(read(long, "--tags tag --ignore id").rows(), 5);

    let alike =
        |row: usize| format!("{row},town{},{}.5,{},t{}\n", row % 8, row % 8, 1990 + row, row % 3);
    let table =
        |rows| format!("n,town,size,year,tag\n{}", (0..rows).map(alike).collect::<String>());
    assert_eq!(read(table(40), "--tags tag --ignore year").rows(), 40);
    assert_eq!(read(table(16), "--tags tag --time year").rows(), 16);
}

#[test]
fn very_many_labels_take_no_room_for_their_noes() {
    let line = |row: usize| format!("{}.5,t{row};t{}\n", row % 7, row / 2);
    let data =
        read(format!("x,tags\n{}", (0..100_000).map(line).collect::<String>()), "--tags tags");
    assert_eq!((data.labels().cols(), data.labels().positive_cells()), (100_000, 199_999));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn joined_tags_read_back(tags in prop::collection::btree_set("[a-c(<#][a-c ,;|'\"()\\[\\]>]{0,5}[a-c)>]", 1..4)) {
        prop_assume!(tags.iter().all(|tag| !tag.contains("  ")));
        let tags: Vec<&str> = tags.iter().map(String::as_str).collect();
        let options = ReadOptions { tag_separator: Some(";".into()), ..options("--tags tags") };
        let data = Dataset::parse(file(&[&join_tags(&tags)]).as_bytes(), "-", &options).unwrap();
        prop_assert_eq!(data.label_names(), tags);
    }
}

#[test]
fn a_tag_in_a_list_of_objects_may_be_a_word_for_yes_or_no() {
    assert_eq!(names(&[r#"[{"name": "no"}, {"name": "sv"}]"#, r#"[{"name": "x"}]"#]), "no/sv/x");
    assert_eq!(names(&["{'name': 1, 'email': 0}"]), "name");
}

#[test]
fn lettered_tags_are_not_taken_for_typos() {
    let cells = ["vitamin A", "vitamin A", "vitamin A", "vitamin A;vitamin B"];
    assert!(read(file(&cells), "--tags tags").notes().is_empty());
}

#[test]
fn a_tag_in_brackets_is_one_label_alone_and_among_others() {
    let file = "x,tags\n1,[WIP]\n2,[WIP];bug\n3,bug;[WIP]\n4,bug\n";
    let data = Dataset::parse(file.as_bytes(), "a.csv", &ReadOptions::with_tags("tags")).unwrap();
    assert_eq!(data.label_names(), ["bug", "[WIP]"]);
    assert_eq!(data.labels().counts()[1].yes, 3);
}
