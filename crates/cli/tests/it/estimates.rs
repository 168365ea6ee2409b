//! What `train` and `info` say about a model, and stopping half way.

use crate::scratch::{Scratch, assert_mentions};

#[test]
fn info_repeats_what_train_said() {
    let scratch = Scratch::new();
    let said =
        scratch.ok("train pets.csv --tags tags -o m --method ml-knn --set missing=0.3").stderr;
    let (text, json) = (scratch.ok("info m").stdout, scratch.json("info m --json"));
    let estimate = format!("Micro-F1 {:.3}", json["estimate"]["micro_f1"].as_f64().unwrap());
    for part in
        [&estimate, "95% interval", "commonest tags", "30% of the true tags", "training rows"]
    {
        assert_mentions(&said, part);
        assert_mentions(&text, part);
    }
    assert_eq!((&json["method"], &json["rows"]), (&"ml-knn".into(), &54.into()));
    assert_eq!(json["labels"], serde_json::json!(["cat", "dog", "large"]));
}

#[cfg(unix)]
#[test]
fn ctrl_c_while_writing_leaves_no_file() {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let scratch = Scratch::with_model();
    let mut command = scratch.command("predict model.mlc - -o out.csv -q");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    // More than a pipe holds, so the command is at work when this returns.
    let rows = "P-1,meow,3\n".repeat(200_000);
    input.write_all(format!("pet,sound,weight\n{rows}").as_bytes()).unwrap();
    let interrupt = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    drop(input);
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(scratch.list("."), ["model.mlc", "pets.csv"]);
}
