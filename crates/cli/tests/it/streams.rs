//! `predict` and `evaluate` on pipes and on files of many batches, and the formats of their results.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::scratch::{Scratch, expect_exit};

/// The test would hang if an answer waited for more input.
#[test]
fn each_line_is_answered_as_it_arrives() {
    let scratch = Scratch::with_model();
    let csv = ["sound,weight\nmeow,2", "woof,3"];
    let json = [r#"{"sound": "meow", "weight": 2}"#, r#"{"sound": "woof", "weight": 3}"#];
    for lines in [csv, json] {
        let mut command = scratch.command("predict model.mlc - --format jsonl");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let expected = [r#"{"id":1,"labels":["cat"]}"#, r#"{"id":2,"labels":["dog"]}"#];
        for (line, answer) in lines.into_iter().zip(expected) {
            writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
            assert_eq!(answers.next().unwrap().unwrap(), answer);
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn many_batches_give_what_one_gives() {
    let scratch = Scratch::with_model();
    let pets = scratch.read("pets.csv");
    let (header, rows) = pets.split_once('\n').unwrap();
    scratch.write("many.csv", format!("{header}\n{}", rows.repeat(300)));
    let [few, many] =
        ["pets", "many"].map(|name| scratch.ok(&format!("predict model.mlc {name}.csv")).stdout);
    assert_eq!(many, format!("id,labels\n{}", few.split_once('\n').unwrap().1.repeat(300)));
    let [few, many] =
        ["pets", "many"].map(|name| scratch.json(&format!("evaluate model.mlc {name}.csv --json")));
    assert_eq!((&many["rows"], &many["micro_f1"]), (&(54 * 300).into(), &few["micro_f1"]));
}

#[test]
fn a_blank_row_is_answered_unless_it_only_spaces_rows_with_ids() {
    let scratch = Scratch::with_model();
    scratch.write("new.csv", "sound,weight\n,\nwoof,3\n,\nmeow,2\n");
    let answers = scratch.json_lines("predict model.mlc new.csv --format jsonl");
    assert_eq!(
        answers.iter().map(|answer| answer["id"].as_u64().unwrap()).collect::<Vec<_>>(),
        [1, 2, 3, 4]
    );
    assert_eq!(answers[3]["labels"][0], "cat");

    scratch.write("ids.csv", "pet,sound,weight\nP-1,,\n,,\n,woof,3\n,,\n");
    assert_eq!(scratch.json_lines("predict model.mlc ids.csv --format jsonl").len(), 2);
}

#[test]
fn results_are_in_the_format_that_their_name_says() {
    let scratch = Scratch::with_model();
    let expected = scratch.json("evaluate model.mlc pets.csv --json");
    for name in ["out.xlsx", "out.parquet", "out.csv.gz"] {
        scratch.ok(&format!("predict model.mlc pets.csv --scores -o {name}"));
        assert_ne!(std::fs::read(scratch.path(name)).unwrap()[..2], *b"id");
        let scored = scratch.json(&format!("score pets.csv {name} --tags tags --json"));
        assert_eq!(
            (&scored["micro_f1"], &scored["coverage"]),
            (&expected["micro_f1"], &expected["coverage"])
        );
    }
    scratch.fails(2, "predict model.mlc pets.csv -o out.pdf", "must end in .csv");
    scratch.fails(2, "suggest pets.csv --tags tags -o out.xlsx --format csv", "no name for");
}

#[cfg(unix)]
#[test]
fn standard_output_by_name_is_appended_to() {
    let scratch = Scratch::with_model();
    scratch.write("log", "earlier\n");
    let log = File::options().append(true).open(scratch.path("log")).unwrap();
    expect_exit(0, scratch.command("predict model.mlc pets.csv -o /dev/stdout").stdout(log));
    assert_eq!(
        scratch.read("log"),
        format!("earlier\n{}", scratch.ok("predict model.mlc pets.csv").stdout)
    );
}

#[test]
fn a_read_only_model_is_found_before_training() {
    let scratch = Scratch::new();
    scratch.write("kept.mlc", "old");
    let mut permissions = std::fs::metadata(scratch.path("kept.mlc")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(scratch.path("kept.mlc"), permissions).unwrap();
    scratch.fails(1, "train absent.csv --tags tags -o kept.mlc", "read-only");
    assert_eq!(scratch.read("kept.mlc"), "old");
}
