//! Uses the last commit as a stranger would: installs it, packages it and depends on it.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::python;
use crate::workspace::{self, build_tool, cargo, output, root};

const CLI: &str = "mlc-cli";
/// What only a program should bring with it.
const PROGRAM_DEPENDENCIES: [&str; 4] = ["anyhow", "clap", "indicatif", "plotters"];

/// Whether depending on `library` may bring in `member`. This is written out, and not read from the
/// manifests, because it is what they are checked against.
fn may_pull_in(library: &str, member: &str) -> bool {
    match library {
        _ if library == member => true,
        "mlc-experiment" => member != CLI,
        "mlc" => member != CLI && member != "mlc-experiment",
        "mlc-data" => matches!(member, "mlc-matrix" | "mlc-io-arff" | "mlc-formats"),
        "mlc-formats" => matches!(member, "mlc-matrix" | "mlc-io-arff"),
        "mlc-trees" => matches!(member, "mlc-matrix" | "mlc-splits"),
        "mlc-nn" | "mlc-linear" | "mlc-clustered-reduction" => {
            matches!(member, "mlc-matrix" | "mlc-lbfgs")
        }
        "mlc-spd-geometry" | "mlc-label-tree" | "mlc-embed" => member == "mlc-matrix",
        _ => false,
    }
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Check only these: `install`, `package`, `wheel`, `pip`, or a library such as `mlc-lbfgs`
    #[arg(long, value_delimiter = ',', value_name = "CHECKS")]
    only: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let release = Release::of_last_commit()?;
    let libraries = release.packages.iter().filter(|package| package.name != CLI);
    let all: Vec<&str> = libraries
        .map(|library| library.name.as_str())
        .chain(["install", "package", "wheel", "pip"])
        .collect();
    if let Some(unknown) = args.only.iter().find(|check| !all.contains(&check.as_str())) {
        anyhow::bail!("there is no check `{unknown}`; choose from {}", all.join(", "));
    }
    for check in
        all.into_iter().filter(|check| args.only.is_empty() || args.only.iter().any(|c| c == check))
    {
        match release.packages.iter().find(|package| package.name == check) {
            Some(library) => release.depend_on(library),
            None if check == "install" => release.install(),
            None if check == "wheel" => release.wheel(),
            None if check == "pip" => release.pip_install(check, format!("git+{}", release.url())),
            None => release.build_from_packages(),
        }
        .with_context(|| format!("the check `{check}` failed"))?;
        println!("passed: {check}");
    }
    Ok(())
}

/// The parts of `cargo metadata` that the checks read.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    publish: Option<Vec<String>>,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    req: String,
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
    src_path: PathBuf,
}

/// A clone of the last commit, in a folder outside the checkout.
struct Release {
    scratch: TempDir,
    /// The packages that can be published.
    packages: Vec<Package>,
}

impl Release {
    fn of_last_commit() -> Result<Self> {
        let mut release = Self { scratch: tempfile::tempdir()?, packages: Vec::new() };
        workspace::run(
            Command::new("git").args(["clone", "--quiet"]).arg(root()).arg(release.path("mlc")),
        )?;
        let metadata =
            output(release.cargo("mlc").args(["metadata", "--no-deps", "--format-version=1"]))?;
        release.packages = serde_json::from_str::<Metadata>(&metadata)?.packages;
        release.packages.retain(|package| package.publish.is_none());
        Ok(release)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn url(&self) -> String {
        format!("file://{}", self.path("mlc").display()).replace('\\', "/")
    }

    /// All checks build in one folder, so that third-party crates are compiled once.
    fn target() -> PathBuf {
        root().join("target/check-release")
    }

    fn cargo(&self, folder: &str) -> Command {
        let mut cargo = cargo();
        cargo.current_dir(self.path(folder)).env("CARGO_TARGET_DIR", Self::target());
        cargo
    }

    fn install(&self) -> Result<()> {
        let install = ["install", "--locked", "--git", &self.url(), CLI, "--root", "installed"];
        workspace::run(self.cargo(".").args(install))?;
        self.train_and_predict(&self.path("installed/bin"))
    }

    fn wheel(&self) -> Result<()> {
        let mut maturin = build_tool(python::tools()?.join("maturin"));
        maturin.current_dir(self.path("mlc")).env("CARGO_TARGET_DIR", Self::target());
        self.pip_install("wheel", python::build_wheel(maturin, "release", &self.path("wheels"))?)
    }

    /// Installs the Python package into a new environment, and uses it and its command.
    fn pip_install(&self, environment: &str, source: impl AsRef<OsStr>) -> Result<()> {
        let programs = workspace::virtual_environment(&self.path(environment))?;
        let interpreter = programs.join("python");
        let mut pip = python::pip_install(&interpreter);
        workspace::run(pip.arg(source).env("CARGO_TARGET_DIR", Self::target()))?;
        let script = self.path("mlc/crates/python/tests/installed.py");
        workspace::run(Command::new(interpreter).arg(script).current_dir(self.path(".")))?;
        self.train_and_predict(&programs)
    }

    fn build_from_packages(&self) -> Result<()> {
        let mut package = self.cargo("mlc");
        package.args(["package", "--workspace", "--locked", "--no-verify"]);
        workspace::run(package.args([
            "--exclude=xtask",
            "--exclude=mlc-benches",
            "--exclude=mlc-python",
        ]))?;

        // The patches stand in for the registry, so the build sees only what the archives hold.
        let (mut patches, mut cli_folder) = (Vec::new(), String::new());
        for Package { name, version, .. } in &self.packages {
            let folder = format!("{name}-{version}");
            let archive = Self::target().join(format!("package/{folder}.crate"));
            workspace::run(
                Command::new("tar").arg("-xmzf").arg(archive).current_dir(self.path(".")),
            )?;
            if name == CLI {
                cli_folder = folder;
            } else {
                patches.push(format!("--config=patch.crates-io.{name}.path='../{folder}'"));
            }
        }
        workspace::run(self.cargo(&cli_folder).args(["build", "--release"]).args(patches))?;
        self.train_and_predict(&Self::target().join("release"))
    }

    /// The label is `high` exactly where `x` is above 20, which any working model learns.
    fn train_and_predict(&self, programs: &Path) -> Result<()> {
        let rows = (1..=40).map(|x| format!("{x}.5,{},{}\n", u8::from(x <= 20), u8::from(x > 20)));
        fs::write(self.path("train.csv"), format!("x,low,high\n{}", rows.collect::<String>()))?;
        fs::write(self.path("new.csv"), "x\n3.5\n38.5\n")?;
        let mlc = |arguments: &str| {
            let program = programs.join(format!("mlc{EXE_SUFFIX}"));
            output(Command::new(program).args(arguments.split(' ')).current_dir(self.path(".")))
        };
        mlc("train train.csv --labels low,high -o model.mlc")?;
        let predictions = mlc("predict model.mlc new.csv --format jsonl")?;
        let rows = predictions
            .lines()
            .map(|row| Ok(row.parse::<serde_json::Value>()?["labels"].to_string()));
        let labels = rows.collect::<Result<Vec<_>>>()?;
        ensure!(
            labels == [r#"["low"]"#, r#"["high"]"#],
            "the predictions are wrong:\n{predictions}"
        );
        Ok(())
    }

    /// Builds the library's examples in a new project, and looks at what that project pulls in.
    fn depend_on(&self, library: &Package) -> Result<()> {
        let project = format!("uses-{}", library.name);
        let programs = self.path(&project).join("src/bin");
        fs::create_dir_all(&programs)?;
        let mut sources = String::new();
        for example in library.targets.iter().filter(|target| target.kind == ["example"]) {
            let source = fs::read_to_string(&example.src_path)?;
            fs::write(programs.join(example.src_path.file_name().unwrap_or_default()), &source)?;
            sources += &source;
        }
        ensure!(!sources.is_empty(), "it has no example");
        fs::write(
            self.path(&project).join("Cargo.toml"),
            self.manifest(&project, library, &sources),
        )?;
        workspace::run(self.cargo(&project).arg("build"))?;

        let tree = output(self.cargo(&project).args(["tree", "--edges=normal", "--prefix=none"]))?;
        for name in tree.lines().filter_map(|line| line.split(' ').next()) {
            let is_member = self.packages.iter().any(|package| package.name == name);
            let unwanted = PROGRAM_DEPENDENCIES.contains(&name)
                || (is_member && !may_pull_in(&library.name, name));
            ensure!(!unwanted, "it pulls in {name}");
        }
        Ok(())
    }

    /// Depends on the library, and on those of its own dependencies, or its examples', that `sources` name.
    fn manifest(&self, project: &str, library: &Package, sources: &str) -> String {
        let by_git = |name: &str| format!("{name} = {{ git = '{}' }}\n", self.url());
        let mut dependencies = by_git(&library.name);
        let by_name = BTreeMap::from_iter(library.dependencies.iter().map(|own| (&own.name, own)));
        for Dependency { name, req, path } in by_name.into_values() {
            if *name != library.name && sources.contains(&format!("{}::", name.replace('-', "_"))) {
                dependencies +=
                    &if path.is_some() { by_git(name) } else { format!("{name} = '{req}'\n") };
            }
        }
        format!(
            "[package]\nname = '{project}'\nedition = '2024'\n\n[dependencies]\n{dependencies}\n\
             [profile.dev]\ndebug = false\n\n[workspace]\n"
        )
    }
}
