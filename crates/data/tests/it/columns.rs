//! What a column is taken for, and what its cells are worth.

use crate::support::*;

/// A file with one tag and one further column, whose cells `cell` gives.
fn file(name: &str, rows: usize, cell: impl Fn(usize) -> String) -> String {
    let line = |row| format!("\"{}\",t\n", cell(row));
    format!("{name},tags\n{}", (0..rows).map(line).collect::<String>())
}

fn kind(name: &str, cell: impl Fn(usize) -> String) -> String {
    read(file(name, 60, cell), "--tags tags").summary().columns[0].kind.clone()
}

fn cycle(cells: &[&str]) -> impl Fn(usize) -> String {
    |row| cells[row % cells.len()].to_owned()
}

#[test]
fn a_name_is_no_evidence_of_a_kind() {
    let amounts = |row: usize| (45_300 + row / 2 * 100).to_string();
    for name in ["salary", "salary_at_hire", "order date"] {
        assert_eq!(kind(name, amounts), "number", "{name}");
    }
    for name in ["store_id", "store_code", "title"] {
        assert_eq!(kind(name, |row| (row % 4 + 1).to_string()), "number", "{name}");
        assert_eq!(
            kind(name, cycle(&["10117", "80331", "20097"])),
            "category of 3 values",
            "{name}"
        );
        assert_eq!(
            kind(name, cycle(&["login broken", "slow page"])),
            "category of 2 values",
            "{name}"
        );
    }
}

#[test]
fn a_blank_is_zero_only_where_zeros_are_left_out() {
    let first =
        |cells| format!("{:?}", &numbers(&read(file("n", 60, cycle(cells)), "--tags tags"))[..2]);
    assert_eq!(first(&["1", "", ""]), "[1.0, 0.0]");
    assert_eq!(first(&["TRUE", ""]), "[1.0, 0.0]");
    assert_eq!(first(&["1", "", "1", "", "2", "", "1", "", "7"]), "[1.0, 0.0]");
    assert_eq!(first(&["1", "", "0"]), "[1.0, NaN]");
    assert_eq!(first(&["1", "", "2", "3", "", "4", "5"]), "[1.0, NaN]");
}

#[test]
fn running_numbers_and_identifiers_are_not_features() {
    assert_eq!(kind("n", |row| (row + 1).to_string()), "identifier, not used");
    assert_eq!(kind("n", |row| (1000 + row * 37 % 71).to_string()), "identifier, not used");
    assert_eq!(kind("ticket_id", |row| (row * row * 977).to_string()), "identifier, not used");
    assert_eq!(kind("ref", |row| format!("A-{row}")), "identifier, not used");
    assert_eq!(kind("price", cycle(&["199", "499", "950"])), "number");
    assert_eq!(kind("zip", cycle(&["01067", "80331", "20095"])), "category of 3 values");
    assert_eq!(kind("price", |row| (row * row * 977 + 5).to_string()), "number");
    assert_eq!(kind("age", |row| (20 + row * 7 % 45).to_string()), "number");
    let counted = file("n", 60, |row| row.to_string());
    assert_eq!(numbers(&read(counted, "--tags tags --numeric n"))[59], 59.0);
}

#[test]
fn long_ids_keep_every_digit() {
    let long = ["1234567890123456789", "1234567890123456788", "1234567890123456787"];
    assert_eq!(ids(&read(file("tweet", 3, cycle(&long)), "--tags tags")), long);
    let arff = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute n numeric\n@data\n1,1234567890123456789\n";
    assert_eq!(ids(&read(arff, "--id n")), long[..1]);
    assert_eq!(ids(&read(arff.replace(" n ", " id "), "")), long[..1]);
}

#[test]
fn dates_are_known_however_they_are_written() {
    for pattern in [
        "2024-01-D",
        "2024-01-DT09:30:00+01:00",
        "D/01/2024",
        "1/D/24 9:30 PM",
        "D.01.2024",
        "D Jan 2024",
        "Monday, March D, 2024",
        "202401D",
        "D janv. 2024",
        "D de enero de 2024",
        "Wed Jan D 09:30:00 EST 2024",
        "2024年1月D日",
        "09:D",
    ] {
        let kind = kind("when", |row| pattern.replace('D', &(10 + row % 3).to_string()));
        assert!(kind.starts_with("date"), "{pattern}: {kind}");
    }
    assert_eq!(kind("when", cycle(&["01/02/2024", "13/02/2024"])), "date, day first");
    assert_eq!(kind("when", cycle(&["01/02/2024", "01/13/2024"])), "date, month first");
    assert_eq!(kind("version", cycle(&["1.2.10", "1.3.0", "2.1.11"])), "category of 3 values");
}

#[test]
fn words_are_answers_categories_or_text() {
    assert_eq!(kind("paid", cycle(&["Yes", "no", "", "YES"])), "yes/no");
    assert_eq!(kind("sex", cycle(&["F", "M", "NA"])), "category of 2 values");
    assert_eq!(kind("region", cycle(&["EU", "NA", "APAC"])), "category of 3 values");
    assert_eq!(
        kind("desk", cycle(&["north upper", "south side", "main hall"])),
        "category of 3 values"
    );
    assert_eq!(kind("doors", cycle(&["2", "3", "4", "5+"])), "category of 4 values");
    assert_eq!(kind("x", |row| format!("slow page{row}")), "free text");
    assert_eq!(kind("x", |row| format!("nothing works on day {row}")), "free text");
    assert_eq!(kind("x", |row| format!("我无法登录账户{row}")), "free text");
    assert_eq!(kind("x", cycle(&[""])), "empty, not used");
}

#[test]
fn a_stray_cell_in_a_numeric_column_is_refused() {
    for stray in ["about 12", "inf", "12 kg", "1O"] {
        let cell = |row: usize| if row == 30 { stray.to_owned() } else { format!("{}.5", row % 7) };
        assert_refused(
            file("weight", 60, cell),
            "--tags tags",
            &["line 32", "weight", stray, "--category"],
        );
        assert_eq!(
            read(file("weight", 60, cell), "--tags tags --category weight").summary().features,
            1
        );
    }
    let often =
        |row: usize| if row.is_multiple_of(3) { "unknown".to_owned() } else { format!("{row}.5") };
    assert_refused(file("weight", 60, often), "--tags tags", &["line 2", "unknown"]);
    assert_refused(
        file("w", 4, cycle(&["1.5", "2.5", "3,5", "4.5"])),
        "--tags tags",
        &["line 4", "mixes"],
    );
}

#[test]
fn an_ambiguous_mark_is_settled_by_the_file_or_the_user() {
    let settled = |file, flags| numbers(&read(file, &format!("--tags tags {flags}")));
    assert_eq!(settled("a,tags\n1.234,t\n950,t\n", ""), [1.234, 950.0]);
    assert_eq!(settled("a,tags\n\"1,234\",t\n950,t\n", ""), [1234.0, 950.0]);
    assert_eq!(settled("a;b;tags\n1.234;0,5;t\n950;1;t\n", ""), [1234.0, 0.5, 950.0, 1.0]);
    assert_eq!(settled("a;tags\n1,234;t\n5,678;t\n", ""), [1.234, 5.678]);
    let doubtful = "a;tags\n950;t\n1.234;t\n";
    assert_refused(doubtful, "--tags tags", &["line 3", "1.234", "--decimal"]);
    assert_eq!(settled(doubtful, "--decimal comma"), [950.0, 1234.0]);
    assert_eq!(settled(doubtful, "--decimal point"), [950.0, 1.234]);
}

#[test]
fn untagged_says_what_a_row_without_a_positive_means() {
    let labels = |file, flags| pattern(read(file, flags).labels());
    let (tags, columns) = ("x,tags\n1,a\n1,\n1,(none)\n1,b\n", "x,a,b\n1,1,?\n1,0,0\n1,,\n");
    assert_eq!(labels(tags, "--tags tags"), "10 ?? 00 01");
    assert_eq!(labels(tags, "--tags tags --untagged negative"), "10 00 00 01");
    assert_eq!(labels(columns, "--labels a,b"), "1? 00 ??");
    assert_eq!(labels(columns, "--labels a,b --untagged unknown"), "1? ?? ??");
    assert_eq!(labels("0 1:1\n 1:2\n", "--untagged unknown"), "1 ?");
}

#[test]
fn every_cell_decides_whether_a_column_is_yes_and_no() {
    let with_last = |last: &str| {
        let cell = |row: usize| if row == 150 { last } else { ["t", "f"][row % 2] }.to_owned();
        read(file("c", 151, cell).replace('"', ""), "--tags tags")
    };
    assert_eq!(numbers(&with_last(" Yes"))[148..], [1.0, 0.0, 1.0]);
    assert!(numbers(&with_last("?"))[150].is_nan());
    assert_eq!(with_last("maybe").summary().columns[0].kind, "category of 3 values");
}
