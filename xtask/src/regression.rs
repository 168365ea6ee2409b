//! A small fixed grid, held against stored scores.

use anyhow::{Context, Result, ensure};
use mlc::Method;
use mlc::metrics::Metric;
use mlc_experiment::{Baseline, Experiment, Protocol, Rules, RunOptions, Splits};

use crate::datasets::DataArgs;
use crate::progress::Bar;
use crate::workspace::root;

const BASELINE: &str = "xtask/regression-baseline.json";
const BLESS: &str = "if that is intended, run `cargo xtask check-regression --bless`";
/// The generated sets are always at hand, so the check never passes by comparing nothing.
const DATASETS: [&str; 4] = ["synthetic", "synthetic-sparse", "emotions", "medical"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Store this run's scores as the new baseline
    #[arg(long)]
    pub(crate) bless: bool,
    #[command(flatten)]
    pub(crate) data: DataArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let path = root().join(BASELINE);
    let loaded = args.data.load_available(&DATASETS)?;
    let baseline = if args.bless {
        ensure!(
            loaded.skipped.is_empty(),
            "a new baseline needs every data set, or it would lose some"
        );
        None
    } else {
        Some(Baseline::load(&path)?)
    };
    let experiment = Experiment {
        metrics: vec![
            Metric::MicroF1,
            Metric::MacroF1,
            Metric::AveragePrecision,
            Metric::HammingLoss,
        ],
        protocol: Protocol {
            missing_rates: vec![0.0, 0.4],
            splits: Splits::Random { repeats: 3, test_fraction: 0.5 },
            // Tuning would train each method five times, and hide a fault in its own rule.
            rules: Rules::Paper,
            ..Protocol::default()
        },
        ..Experiment::new(&loaded.datasets, Method::all())
    };
    let bar = Bar::new();
    let results = experiment
        .run(&RunOptions { progress: Some(&|p| bar.show(p)), ..RunOptions::default() })?;
    bar.finish();

    let Some(baseline) = baseline else {
        Baseline::of(&results, Baseline::DEFAULT_TOLERANCE)?.save(path)?;
        println!("wrote {BASELINE}");
        return Ok(());
    };
    let check =
        baseline.check(&results).with_context(|| format!("the grid has changed; {BLESS}"))?;
    println!("{check}");
    ensure!(check.passed(), "a job failed or a score is worse; {BLESS}");
    let unmatched =
        !check.new.is_empty() || (loaded.skipped.is_empty() && !check.not_run.is_empty());
    ensure!(!unmatched, "the grid and the baseline have different cases; {BLESS}");
    Ok(())
}
