mod baseline;
mod methods;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::HumanDuration;
use mlc::Target;
use mlc::data::{Dataset, Embedder, Encoder};
use mlc::metrics::Metric;
use mlc_experiment::{
    Experiment, NamedDataset, PredictionFiles, Progress, Protocol, Results, Rules, RunOptions,
    Shard, Splits,
};

use self::baseline::{BaselineAction, BaselineArgs};
use self::methods::MethodArgs;
use crate::console::{Console, counted};
use crate::embedding::EmbedArgs;
use crate::exit::{is_closed_pipe, spelled, usage};
use crate::files::{Inputs, STANDARD_STREAM, is_packed, print};
use crate::options::{Assignment, ReadArgs, Sampling, at_least, fraction, rate};

const EXAMPLES: &str = "\
Every method gets the same splits, the same hidden labels and the same tuning. With --out, each job
is saved as it ends, so the same command resumes an interrupted run.

Examples:
  mlc compare emotions.arff enron.arff --methods all --missing 0,0.4 --out report
  mlc compare emotions.arff --methods ucefl --set ucefl.rounds=1 --set ucefl.rounds=5
  mlc compare scene-train.arff --test-file scene-test.arff --predictions mine=scores.csv
  mlc compare tickets.csv --tags tags --methods kcefl --baseline baseline.json";

/// Compare methods on the same splits, with significance tests and plots
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Compare {
    /// The data files
    #[arg(required = true)]
    data: Vec<PathBuf>,

    #[command(flatten)]
    method_args: MethodArgs,

    /// The shares of the training rows' positive labels to hide
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = rate, default_value = "0")]
    missing: Vec<f64>,

    /// The number of independent splits [default: 5, or 1 with --test-file]
    #[arg(long, value_name = "N", value_parser = at_least::<1>)]
    repeats: Option<usize>,

    /// The share of rows that each of them tests on
    #[arg(long, value_name = "SHARE", value_parser = fraction, default_value_t = 0.25)]
    test: f64,

    /// Cross-validate with this many folds instead
    #[arg(long, value_name = "N", value_parser = at_least::<2>)]
    #[arg(conflicts_with_all = ["repeats", "test"])]
    folds: Option<usize>,

    /// Train on all of DATA and test on this file; give one for each data file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["folds", "test", "sampling"])]
    test_file: Vec<PathBuf>,

    /// Add another tool's predictions for the test file; FILE may hold {missing}, {repeat}, {data}
    #[arg(long, value_name = "NAME=FILE", requires = "test_file")]
    predictions: Vec<Assignment>,

    /// How rows are drawn; stratified keeps each label's frequency in every part
    #[arg(long, default_value = "random")]
    sampling: Sampling,

    /// The metrics to report; the first is plotted and tested [default: six usual ones]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = metric)]
    metrics: Vec<Metric>,

    /// Tune every method's choice of labels for this metric [default: micro-f1]
    #[arg(long, value_name = "METRIC")]
    optimize: Option<Target>,

    /// Keep each paper's own decision rule, and split without looking for copies
    #[arg(long)]
    paper_rules: bool,

    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    /// Keep the jobs here, and write the report as HTML, Markdown, LaTeX, CSV and JSON
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Run only share I of N of the jobs, counting from 1
    #[arg(long, value_name = "I/N", requires = "out")]
    shard: Option<Shard>,

    #[command(flatten)]
    baseline: BaselineArgs,

    #[command(flatten)]
    embed: EmbedArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl Compare {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let methods = self.method_args.methods()?;
        let predictions = self.predictions.iter().map(|given| PathBuf::from(&given.value));
        let files = [self.data.clone(), self.test_file.clone(), predictions.collect()].concat();
        if let Some(out) = &self.out {
            protect(&self.read.inputs(files.iter().chain(self.baseline.path())), out)?;
        }
        let baseline = self.baseline.open(&self.read.inputs(&files))?;
        let datasets = self.read_datasets(console)?;
        let test_sets = self.read_test_sets(&datasets, console)?;
        let mut experiment = Experiment {
            test_sets: &test_sets,
            predictions: self.predictions.iter().map(prediction_files).collect(),
            protocol: self.protocol(baseline.as_ref().and_then(BaselineAction::rules)),
            ..Experiment::new(&datasets, methods)
        };
        if !self.metrics.is_empty() {
            experiment.metrics.clone_from(&self.metrics);
        }
        experiment.validate().map_err(usage)?;
        let embedders = self.embedders(&datasets, &test_sets, console)?;
        experiment.embedders = &embedders;

        let results = self.run_jobs(&experiment, console)?;
        if results.pending() > 0 {
            console.say(format_args!(
                "This shard is done, and the others have {} left. The same command without \
                 --shard then builds the report.",
                counted(results.pending(), "job")
            ));
        } else {
            self.publish(&results, console)?;
            baseline.map(|baseline| baseline.apply(&results, console)).transpose()?;
        }
        let first_failure = results.cases.iter().flat_map(|case| case.failures()).next();
        let (failed, reason) = (results.failed(), first_failure.unwrap_or_default());
        ensure!(failed == 0, "{} failed; the first said: {reason}", counted(failed, "job"));
        Ok(())
    }

    /// A run that is checked against a baseline follows the rules that it was blessed with.
    fn protocol(&self, blessed: Option<Rules>) -> Protocol {
        let repeated = if self.test_file.is_empty() {
            Splits::Random { repeats: self.repeats.unwrap_or(5), test_fraction: self.test }
        } else {
            Splits::Given { repeats: self.repeats.unwrap_or(1) }
        };
        Protocol {
            missing_rates: self.missing.clone(),
            splits: self.folds.map_or(repeated, Splits::Folds),
            stratified: self.sampling == Sampling::Stratified,
            seed: self.seed,
            optimize: self.optimize,
            rules: if self.paper_rules { Rules::Paper } else { blessed.unwrap_or_default() },
        }
    }

    /// Each is named for its file, or for its whole path if two files have one name.
    fn read_datasets(&self, console: Console) -> Result<Vec<NamedDataset>> {
        let read = |path: &PathBuf| {
            let namesakes = self.data.iter().filter(|other| short_name(other) == short_name(path));
            let name =
                if namesakes.count() > 1 { path.display().to_string() } else { short_name(path) };
            Ok(NamedDataset { name, data: self.read.read(path, console)? })
        };
        self.data.iter().map(read).collect()
    }

    /// Each is read as its training file was.
    fn read_test_sets(&self, datasets: &[NamedDataset], console: Console) -> Result<Vec<Dataset>> {
        if ![0, datasets.len()].contains(&self.test_file.len()) {
            return Err(usage("give one --test-file for each data file, in the same order"));
        }
        let options = self.read.options()?;
        let read = |(path, NamedDataset { data, .. }): (&PathBuf, &NamedDataset)| {
            let _spinner = console.spinner("Reading");
            let test = Encoder::fit(data)?.read(path, &options)?;
            console.notes(test.notes().iter().map(spelled));
            let unseen = test.labels_named(data.label_names()).unseen.len();
            console.notes((unseen > 0).then(|| {
                let (labels, file) = (counted(unseen, "label"), path.display());
                format!("{labels} of {file} that training lacks: left out for every method")
            }));
            Ok(test)
        };
        self.test_file.iter().zip(datasets).map(read).collect()
    }

    /// Each data set is embedded once, for all its jobs.
    fn embedders(
        &self,
        datasets: &[NamedDataset],
        test_sets: &[Dataset],
        console: Console,
    ) -> Result<Vec<Embedder>> {
        let Some(embedder) = self.embed.embedder(console) else { return Ok(Vec::new()) };
        let prepare = |(at, NamedDataset { name, data }): (usize, &NamedDataset)| {
            let parts: Vec<&Dataset> = [data].into_iter().chain(test_sets.get(at)).collect();
            embedder.prepared(&parts, &|| false).with_context(|| format!("cannot embed {name}"))
        };
        datasets.iter().enumerate().map(prepare).collect()
    }

    fn run_jobs(&self, experiment: &Experiment<'_>, console: Console) -> Result<Results> {
        let bar = console.bar("Comparing");
        let progress = |Progress { done, total, time_left }| {
            let left = time_left.map(|left| format!(", about {} left", HumanDuration(left)));
            bar.set(done as f64 / total.max(1) as f64);
            bar.describe(format!("{done} of {total} jobs{}", left.unwrap_or_default()));
        };
        let store = self.out.as_ref().map(|out| out.join("jobs"));
        Ok(experiment.run(&RunOptions { store, shard: self.shard, progress: Some(&progress) })?)
    }

    fn publish(&self, results: &Results, console: Console) -> Result<()> {
        let report = results.report();
        if let Some(out) = &self.out {
            report.write(out)?;
            results.write(out)?;
        }
        // A reader that stops early must not keep the baseline check from failing.
        print(report.to_text())
            .or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
        if let Some(out) = &self.out {
            console.say(format_args!("\nThe report is in {}.", out.join("report.html").display()));
        }
        Ok(())
    }
}

fn prediction_files(Assignment { key, value }: &Assignment) -> PredictionFiles {
    PredictionFiles { name: key.clone(), pattern: value.clone() }
}

fn metric(name: &str) -> Result<Metric, String> {
    name.parse().map_err(|_| {
        let names = Metric::ALL.map(|metric| metric.key().replace('_', "-"));
        match mlc::data::closest(name, names.iter().map(String::as_str)) {
            Some(likeliest) => format!("did you mean `{likeliest}`?"),
            None => format!("the metrics are {}", names.join(", ")),
        }
    })
}

/// A file's name without its extensions: `enron` for `data/enron.arff.gz`.
fn short_name(path: &Path) -> String {
    if path == STANDARD_STREAM {
        return "standard input".to_owned();
    }
    let unpacked = if is_packed(path) { path.with_extension("") } else { path.into() };
    unpacked.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Refuses a folder in which the report could take the place of an input.
fn protect(inputs: &Inputs, out: &Path) -> Result<()> {
    let own = ["results.csv", "results.json", "report.json", "tables"];
    own.iter().try_for_each(|name| inputs.protect_from(&out.join(name)))
}
