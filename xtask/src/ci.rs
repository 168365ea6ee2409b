//! Every check that a change must pass, the quickest first.

use std::process::Command;

use anyhow::Result;

use crate::datasets::DataArgs;
use crate::workspace::{self, cargo, root};
use crate::{python, regression};

pub(crate) fn run(data: DataArgs) -> Result<()> {
    workspace::run(cargo().args(["fmt", "--all", "--check"]))?;
    lint_python()?;
    workspace::run(cargo().args([
        "clippy",
        "--workspace",
        "--all-targets",
        "--features=mlc-python/extension",
        "--locked",
        "--",
        "-D",
        "warnings",
    ]))?;
    workspace::run(
        cargo().args(["doc", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-D warnings"),
    )?;
    workspace::run(cargo().args(["test", "--workspace"]))?;
    if let Some((name, folder)) = data.environment()? {
        let ignored = ["test", "--workspace", "--tests", "--", "--ignored", "public_data"];
        workspace::run(cargo().args(ignored).env(name, folder))?;
    }
    // This one downloads real encoders, so a plain `cargo test` leaves it out.
    workspace::run(cargo().args([
        "test",
        "--workspace",
        "--tests",
        "--",
        "--ignored",
        "hub_models",
    ]))?;
    python::test()?;
    regression::run(&regression::Args { bless: false, data })
}

fn lint_python() -> Result<()> {
    let programs = python::tools()?;
    let check = |program: &str, args: &[&str]| {
        workspace::run(
            Command::new(programs.join(program))
                .args(args)
                .args(["benches", "crates/python"])
                .current_dir(root()),
        )
    };
    check("ruff", &["check"])?;
    check("ruff", &["format", "--check"])?;
    // The peers take gigabytes to install, so their modules go unchecked.
    check("mypy", &["--strict", "--ignore-missing-imports"])
}
