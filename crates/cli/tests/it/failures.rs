//! Exit codes, messages, and what happens to files when something goes wrong.

use std::fs::File;

use crate::scratch::{Scratch, assert_mentions, expect_exit};

#[test]
fn a_slip_in_the_arguments_exits_with_2_and_a_hint() {
    let scratch = Scratch::new();
    let slips = [
        ("trian pets.csv", "train"),
        ("train pets.csv -o m --method kcelf", "did you mean `kcefl`?"),
        ("train pets.csv -o m --set fold=3", "did you mean `folds`?"),
        ("train pets.csv -o m --set folds=many", "`folds`"),
        ("train pets.csv -o m --optimize macro-f", "did you mean `macro-f1`?"),
        ("train pets.csv -o m --tags tags --labels last:1", "--labels"),
        ("info pets.csv --tags tags --encoding klingon", "`klingon`"),
        ("info pets.csv --threads 0", "--threads"),
        ("predict m pets.csv --top-k 1 --threshold 0.5", "--threshold"),
        ("predict m pets.csv --threshold NaN", "a number"),
        ("split pets.csv --out parts --missing 40", "from 0 to 1"),
        ("compare pets.csv --metrics haming-loss", "did you mean `hamming-loss`?"),
        ("compare pets.csv --methods br --set ucefl.rounds=1", "--methods does not"),
        ("compare pets.csv --shard 1/2", "--out"),
        ("convert pets.csv pets.xls", ".csv"),
    ];
    for (arguments, hint) in slips {
        scratch.fails(2, arguments, hint);
    }
    assert_eq!(scratch.list("."), ["pets.csv"]);
}

#[test]
fn a_fault_in_a_file_exits_with_1_and_names_it() {
    let scratch = Scratch::with_model();
    scratch.write("thin.csv", "pet,sound\nP-1,meow\n");
    scratch.write("cut.mlc", &std::fs::read(scratch.path("model.mlc")).unwrap()[..200]);
    scratch.fails(1, "info nothing.csv --quiet", "nothing.csv");
    scratch.fails(1, "info pets.csv --tags tagz", "did you mean `tags`?");
    scratch.fails(1, "predict model.mlc thin.csv", "`weight`");
    scratch.fails(1, "predict pets.csv model.mlc", "pets.csv: this is not an mlc model");
    scratch.fails(1, "predict cut.mlc pets.csv", "cut.mlc");
    scratch.fails(1, "train pets.csv --tags tags -o nowhere/model.mlc", "no folder nowhere");
}

#[test]
fn a_failed_run_keeps_the_earlier_output() {
    let scratch = Scratch::with_model();
    scratch.write("bad.csv", "sound,weight\nmeow,2\nwoof,heavy\n");
    scratch.write("out.csv", "earlier");
    scratch.fails(1, "predict model.mlc bad.csv -o out.csv", "line 3");
    assert_eq!(scratch.read("out.csv"), "earlier");
    assert_eq!(scratch.list("."), ["bad.csv", "model.mlc", "out.csv", "pets.csv"]);
}

#[test]
fn no_command_replaces_an_input() {
    let scratch = Scratch::with_model();
    let pets = scratch.read("pets.csv");
    let files = ["pets.csv", "parts/test.csv", "out/results.csv", "out/tables/pets.csv"];
    files.iter().for_each(|file| scratch.write(file, &pets));
    for arguments in [
        "train pets.csv -o parts/../pets.csv",
        "predict model.mlc pets.csv -o ./pets.csv",
        "predict model.mlc pets.csv -o model.mlc",
        "suggest pets.csv -o pets.csv",
        "convert pets.csv pets.csv",
        "split parts/test.csv --out parts",
        "compare out/results.csv --out out",
        "compare out/tables/pets.csv --out out",
        "compare pets.csv --baseline pets.csv --bless",
    ] {
        scratch.fails(2, &format!("{arguments} --tags tags"), "replace an input");
    }
    assert!(files.iter().all(|file| scratch.read(file) == pets));
    assert_eq!(scratch.list("parts"), ["test.csv"]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_input_is_known_through_a_link_and_through_standard_input() {
    let scratch = Scratch::with_model();
    std::os::unix::fs::symlink("pets.csv", scratch.path("link.csv")).unwrap();
    scratch.fails(2, "predict model.mlc pets.csv -o link.csv", "replace an input");
    let mut redirected = scratch.command("predict model.mlc - -o pets.csv");
    expect_exit(2, redirected.stdin(File::open(scratch.path("pets.csv")).unwrap()));
}

const PRINTING: [&str; 5] = [
    "predict model.mlc pets.csv",
    "info pets.csv --tags tags",
    "convert pets.csv - --format csv",
    "evaluate model.mlc pets.csv --json --quiet",
    "completions bash",
];

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::with_model();
    for arguments in PRINTING {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(expect_exit(0, scratch.command(arguments).stdout(writer)).stderr, "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let scratch = Scratch::with_model();
    for arguments in PRINTING {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_mentions(
            &expect_exit(1, scratch.command(arguments).stdout(full)).stderr,
            "cannot write",
        );
    }
}
