//! Building, installing and testing the Python package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{self, build_tool, python_environment, root};

/// The tools that build and test the package. Gives the folder of their programs.
pub(crate) fn tools() -> Result<PathBuf> {
    python_environment("package", "crates/python/requirements.txt")
}

/// Runs maturin's command `build` into the empty folder `out`, and gives the wheel.
pub(crate) fn build_wheel(mut maturin: Command, profile: &str, out: &Path) -> Result<PathBuf> {
    workspace::run(maturin.args(["build", "--profile", profile, "--out"]).arg(out))?;
    Ok(fs::read_dir(out)?.next().context("maturin built no wheel")??.path())
}

/// `pip install`, to be given what to install.
pub(crate) fn pip_install(python: &Path) -> Command {
    let mut pip = build_tool(python);
    pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
    pip
}

/// Tests a wheel of the profile that the Rust tests have compiled most dependencies in.
pub(crate) fn test() -> Result<()> {
    let (programs, out) = (tools()?, tempfile::tempdir()?);
    let wheel = build_wheel(build_tool(programs.join("maturin")), "dev", out.path())?;
    let python = programs.join("python");
    workspace::run(pip_install(&python).args(["--force-reinstall", "--no-deps"]).arg(wheel))?;
    workspace::run(Command::new(python).args(["-m", "pytest", "--quiet"]).current_dir(root()))
}
