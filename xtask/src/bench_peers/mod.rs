//! `bench-peers`: builds mlc and its peers, writes their inputs, and runs `benches/peers/run.py`.

mod inputs;

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use mlc::Method;

use crate::datasets::DataArgs;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The suites to run [default: all]: arff, libsvm, csv, parquet, workbook, tfidf, embed,
    /// fine-tuning, similarity, lbfgs, metrics, ucefl, ml-knn, logistic, kcefl, trees, label-tree,
    /// python, latency, commands, methods, shapes
    #[arg(long, value_delimiter = ',', value_name = "SUITES")]
    only: Vec<String>,
    /// Inputs in place of each suite's own: public sets, or the generated tiny, many-features,
    /// many-labels and many-rows
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    datasets: Vec<String>,
    /// The methods of the latency, methods and shapes suites [default: all]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    methods: Vec<Method>,
    /// Threads for every program [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The limit on a run. The default method and both sides of a comparison get 20 times as long
    #[arg(long, default_value = "10", value_name = "SECONDS")]
    time_limit: NonZeroUsize,
    /// A Python that has benches/peers/requirements.txt and mlc-toolkit, in place of a throw-away environment
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// A folder with `mlc` and `peer-driver` already built, in place of a release build
    #[arg(long, value_name = "DIR")]
    programs: Option<PathBuf>,
    #[command(flatten)]
    data: DataArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let peers = workspace::root().join("benches/peers");
    let python = match &args.python {
        Some(python) => python.clone(),
        None => {
            workspace::python_environment("peers", peers.join("requirements.txt"))?.join("python")
        }
    };
    let target = workspace::root().join("target");
    let programs = args.programs.clone().unwrap_or_else(|| target.join("release"));
    let work = tempfile::tempdir()?;
    let threads = args.threads.map_or_else(rayon::current_num_threads, NonZeroUsize::get);
    let methods = if args.methods.is_empty() { Method::all() } else { args.methods.clone() };
    let program = |folder: &Path, name: &str| folder.join(format!("{name}{EXE_SUFFIX}"));
    let script = |action: &str| {
        let mut command = Command::new(&python);
        command.arg(peers.join("run.py")).arg(action);
        command.arg("--only").args(&args.only).arg("--datasets").args(&args.datasets);
        command.arg("--methods").args(methods.iter().map(Method::name));
        command.arg("--mlc").arg(program(&programs, "mlc"));
        command.arg("--driver").arg(program(&programs, "peer-driver"));
        command.arg("--argmin").arg(program(&target.join("argmin/release"), "argmin-peer"));
        command.arg("--work").arg(work.path()).args(["--hardware", &workspace::hardware()]);
        command.args([format!("--threads={threads}"), format!("--time-limit={}", args.time_limit)]);
        command
    };

    let plan = script("plan").stderr(Stdio::inherit()).output();
    let plan = plan.with_context(|| format!("cannot run {}", python.display()))?;
    ensure!(plan.status.success(), "benches/peers/run.py refused these arguments");
    let plan: BTreeMap<String, Vec<String>> = serde_json::from_slice(&plan.stdout)?;

    if args.programs.is_none() {
        build(&["--package", "mlc-cli", "--package", "mlc-benches"], &target)?;
    }
    if args.only.is_empty() || args.only.iter().any(|suite| suite == "lbfgs") {
        build(&["--manifest-path", "benches/peers/argmin/Cargo.toml"], &target.join("argmin"))?;
    }
    if args.python.is_none() && (args.only.is_empty() || args.only.iter().any(|s| s == "python")) {
        workspace::run(crate::python::pip_install(&python).args([
            "--force-reinstall",
            "--no-deps",
            ".",
        ]))?;
    }
    for (name, files) in plan {
        match inputs::load(&name, &args.data) {
            Ok(data) => inputs::write(&data, &files, &work.path().join(name))?,
            // A set that was asked for by name must not go missing quietly.
            Err(error) if args.datasets.is_empty() => eprintln!("skipping {name}: {error:#}"),
            Err(error) => return Err(error),
        }
    }
    workspace::run(&mut script("time"))
}

fn build(selection: &[&str], target: &Path) -> Result<()> {
    let mut cargo = workspace::cargo();
    workspace::run(
        cargo.args(["build", "--release"]).args(selection).arg("--target-dir").arg(target),
    )
}
