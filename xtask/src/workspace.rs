//! The checkout, the machine, and the programs that tasks run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// The top folder of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// The cargo that started this task, set to run in the top folder.
pub(crate) fn cargo() -> Command {
    build_tool(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// A program that is or runs cargo, set to run in the top folder.
pub(crate) fn build_tool(program: impl AsRef<OsStr>) -> Command {
    let mut tool = Command::new(program);
    tool.current_dir(root());
    // These describe the xtask. A build script that watches them would run again if it saw them.
    for (key, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|p| key.to_string_lossy().starts_with(p)) {
            tool.env_remove(key);
        }
    }
    tool
}

/// Shows a command, and runs it with this process's output.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// Shows a command, runs it, and gives its standard output.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = [program].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start `{line}`"))?;
    ensure!(output.status.success(), "`{line}` failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Makes a Python environment in `folder`, if there is none. Gives the folder of its programs.
pub(crate) fn virtual_environment(folder: &Path) -> Result<PathBuf> {
    let (python, programs) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    run(Command::new(python).args(["-m", "venv"]).arg(folder))?;
    Ok(folder.join(programs))
}

/// Installs a requirements file, named from the top folder, into `target/python/NAME`. Gives the
/// folder that holds the environment's programs.
pub(crate) fn python_environment(name: &str, requirements: impl AsRef<Path>) -> Result<PathBuf> {
    let programs = virtual_environment(&root().join("target/python").join(name))?;
    run(Command::new(programs.join("python"))
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement"])
        .arg(root().join(requirements)))?;
    Ok(programs)
}

/// The threads in use and the processor, such as `2 threads of AMD EPYC (x86_64, linux)`.
pub(crate) fn hardware() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let model = model.map_or("an unnamed processor", |(_, model)| model.trim());
    let threads = rayon::current_num_threads();
    let plural = if threads == 1 { "" } else { "s" };
    format!("{threads} thread{plural} of {model} ({}, {})", env::consts::ARCH, env::consts::OS)
}
