//! A folder to run `mlc` in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const MLC: &str = env!("CARGO_BIN_EXE_mlc");

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) struct Scratch(TempDir);

impl Scratch {
    /// Holds `pets.csv`: 60 rows whose tags follow from their columns. Every tenth is untagged.
    pub(crate) fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        let row = |row: usize| {
            let (kind, weight) = (["cat", "dog"][row % 2], 1.5 + (row * 7 % 30) as f64);
            let size = if weight > 16.0 { ";large" } else { "" };
            let tags = if row % 10 == 9 { String::new() } else { format!("{kind}{size}") };
            format!("P-{row},{},{weight},{tags}\n", ["meow", "woof"][row % 2])
        };
        scratch.write(
            "pets.csv",
            "pet,sound,weight,tags\n".to_owned() + &(0..60).map(row).collect::<String>(),
        );
        scratch
    }

    /// Also holds `model.mlc`, trained on `pets.csv`.
    pub(crate) fn with_model() -> Self {
        let scratch = Self::new();
        scratch.ok("train pets.csv --tags tags -o model.mlc");
        scratch
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The entries of a folder, sorted; none if it does not exist.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.map(|e| e.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(MLC);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub(crate) fn ok(&self, arguments: &str) -> Printed {
        expect_exit(0, &mut self.command(arguments))
    }

    pub(crate) fn json(&self, arguments: &str) -> Value {
        self.ok(arguments).stdout.parse().unwrap()
    }

    pub(crate) fn json_lines(&self, arguments: &str) -> Vec<Value> {
        self.ok(arguments).stdout.lines().map(|line| line.parse().unwrap()).collect()
    }

    #[track_caller]
    pub(crate) fn fails(&self, code: i32, arguments: &str, message: &str) {
        assert_mentions(&expect_exit(code, &mut self.command(arguments)).stderr, message);
    }
}

pub(crate) struct Printed {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

#[track_caller]
pub(crate) fn expect_exit(code: i32, command: &mut Command) -> Printed {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(status.code(), Some(code), "{command:?}\n{stderr}");
    Printed { stdout, stderr }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
