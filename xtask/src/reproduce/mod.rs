//! The experiments of Zhou et al. (2024) and the simulation of Ikuta et al., run and reported.

mod claims;
mod paper;
mod record;
mod report;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use mlc::Method;
use mlc_experiment::{Experiment, Results, RunOptions, Shard, run_all};

use crate::datasets::{DataArgs, Loaded};
use crate::progress::Bar;
use crate::workspace::{hardware, root};
use record::{Circumstances, Record};

const QUICK_DATASETS: [&str; 4] = ["emotions", "genbase", "medical", "synthetic"];
const QUICK_REPEATS: usize = 2;
const FULL_OUT: &str = "target/tables";
const PARTIAL_OUT: &str = "target/tables-partial";
const DOCS: &str = "docs";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// About a minute: two splits of emotions, genbase, medical and a generated set
    #[arg(long)]
    quick: bool,
    /// Names from datasets/manifest.json, `synthetic` or `synthetic-sparse`; leaves out the
    /// simulation [default: the paper's seven]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    datasets: Vec<String>,
    /// Names from `mlc methods`; leaves out the simulation, and Figures 2 to 5 unless ucefl is
    /// among them [default: the paper's six, kcefl, and br, which is tuned]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    methods: Vec<Method>,
    /// Random splits of each data set [default: 10]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// Run only part I of N. Collect the parts' jobs/ folders, and run again without it
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Where the reports and the finished jobs go [default: target/tables for the whole grid,
    /// else target/tables-partial]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    data: DataArgs,
}

impl Args {
    /// The flags that choose less, or more, than the papers' grid.
    fn selection(&self) -> String {
        let methods: Vec<&str> = self.methods.iter().map(Method::name).collect();
        let flags = [
            self.quick.then(|| " --quick".to_owned()),
            (!self.datasets.is_empty()).then(|| format!(" --datasets {}", self.datasets.join(","))),
            (!methods.is_empty()).then(|| format!(" --methods {}", methods.join(","))),
            self.repeats.map(|repeats| format!(" --repeats {repeats}")),
        ];
        flags.into_iter().flatten().collect()
    }

    fn load(&self) -> Result<Loaded> {
        match &self.datasets[..] {
            [] if self.quick => self.data.load_available(&QUICK_DATASETS),
            [] => self.data.load_available(&paper::DATASETS),
            names => self.data.load_available(names),
        }
    }

    /// The experiment of the tables, then that of the figures if it is wanted.
    fn experiments<'a>(&self, loaded: &'a Loaded) -> Result<Vec<Experiment<'a>>> {
        let repeats =
            self.repeats.unwrap_or(if self.quick { QUICK_REPEATS } else { paper::REPEATS });
        let mut tables = paper::tables(&loaded.datasets, repeats)?;
        if !self.methods.is_empty() {
            let is_tuned = |method: &Method| tables.tuned_methods.contains(method);
            (tables.tuned_methods, tables.methods) =
                self.methods.iter().cloned().partition(is_tuned);
        }
        let has_ucefl = tables.methods.iter().any(|method| method.name() == "ucefl");
        let figures = has_ucefl.then(|| paper::figures(&loaded.datasets, repeats)).transpose()?;
        Ok([tables].into_iter().chain(figures).collect())
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (start, selection) = (Instant::now(), args.selection());
    let default_out = if selection.is_empty() { FULL_OUT } else { PARTIAL_OUT };
    let out = args.out.clone().unwrap_or_else(|| root().join(default_out));
    let loaded = args.load()?;
    ensure!(!loaded.datasets.is_empty(), "no data set is at hand; --quick runs on a generated one");
    let experiments = args.experiments(&loaded)?;

    let bar = Bar::new();
    let options = RunOptions {
        store: Some(out.join("jobs")),
        shard: args.shard,
        progress: Some(&|p| bar.show(p)),
    };
    let mut results = run_all(&experiments.iter().collect::<Vec<_>>(), &options)?;
    let resumed = bar.finish() > 0;
    let failed: usize = results.iter().map(Results::failed).sum();

    if args.shard.is_some() {
        results
            .iter()
            .filter(|r| r.failed() > 0)
            .for_each(|r| eprint!("{}", r.failures().to_text()));
        let pending: usize = results.iter().map(Results::pending).sum();
        eprintln!(
            "{pending} jobs are left to other shards; then run without --shard for the report"
        );
    } else {
        let simulation = (args.datasets.is_empty() && args.methods.is_empty()).then(|| {
            eprintln!("running the simulation");
            crate::simulation::report(args.quick)
        });
        let circumstances = Circumstances {
            simulation: simulation.transpose()?,
            selection,
            hardware: hardware(),
            seconds: (!resumed).then(|| start.elapsed().as_secs_f64()),
            skipped: loaded.skipped.clone(),
        };
        let record = Record { tables: results.remove(0), figures: results.pop(), circumstances };
        record.write(&out)?;
        let report = report::of(&record);
        report.write(&out)?;
        match io::stdout().write_all(report.to_text().as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error.into()),
            _ => eprintln!(
                "\nwrote {}, with Markdown, LaTeX, CSV and JSON beside it",
                out.join("report.html").display()
            ),
        }
    }
    ensure!(failed == 0, "{failed} jobs failed");
    Ok(())
}

#[derive(clap::Args)]
pub(crate) struct DocsArgs {
    /// The --out of that run [default: target/tables]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
}

/// Trains nothing, so the page can be reworded without the half-hour run.
pub(crate) fn write_docs(args: &DocsArgs) -> Result<()> {
    let record = Record::read(&args.from.clone().unwrap_or_else(|| root().join(FULL_OUT)))?;
    let Circumstances { selection, skipped, .. } = &record.circumstances;
    ensure!(selection.is_empty(), "the docs need the whole grid, but that run had{selection}");
    ensure!(
        skipped.is_empty(),
        "the docs need every data set, but that run skipped {}",
        skipped[0].0
    );
    for (file, page) in report::pages(&record) {
        page.write_markdown(root().join(DOCS).join(file))?;
        println!("wrote {DOCS}/{file}");
    }
    Ok(())
}
