//! The manual says what the binary does.

use std::fs;

use crate::scratch::{Scratch, assert_mentions, repository};

/// Runs the `mlc` lines of a page's `sh` blocks in order, beside a copy of the example data.
#[cfg(unix)]
fn run_commands_of(page: &str) {
    let scratch = Scratch::new();
    for entry in fs::read_dir(repository().join("datasets/examples")).unwrap().flatten() {
        let name = format!("datasets/examples/{}", entry.file_name().display());
        scratch.write(&name, fs::read(entry.path()).unwrap());
    }
    let text = fs::read_to_string(repository().join(page)).unwrap().replace("\\\n", " ");
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines: Vec<&str> =
        blocks.flat_map(str::lines).filter(|line| line.starts_with("mlc ")).collect();
    assert!(!lines.is_empty(), "{page} has no commands");
    for line in lines {
        let script = format!("set -o pipefail; mlc() {{ \"$0\" \"$@\"; }}; {line}");
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", &script, crate::scratch::MLC]).current_dir(scratch.path("."));
        crate::scratch::expect_exit(0, &mut shell);
    }
}

#[test]
#[cfg(unix)]
fn the_commands_of_the_readme_run() {
    run_commands_of("README.md");
}

#[test]
#[cfg(unix)]
fn the_commands_of_the_guide_run() {
    run_commands_of("docs/guide.md");
}

#[test]
fn the_reference_has_every_command_option_and_metric() {
    let scratch = Scratch::new();
    let reference = fs::read_to_string(repository().join("docs/commands.md")).unwrap();
    let help = scratch.ok("--help").stdout;
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help") {
        assert_mentions(&reference, &format!("\n## {command}\n"));
        let help = scratch.ok(&format!("{command} --help")).stdout;
        let words = help.split(|c: char| !c.is_alphanumeric() && c != '-');
        words
            .filter(|word| word.starts_with("--"))
            .for_each(|option| assert_mentions(&reference, option));
    }
    for metric in mlc::metrics::Metric::ALL {
        assert_mentions(&reference, &format!("`{metric}`"));
    }
}
