use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use clap::Args;
use mlc::data::Dataset;
use mlc::metrics::Metric;
use mlc::{FitOptions, Method, Model, Target};

use crate::console::{Console, counted};
use crate::exit::usage;
use crate::options::{Assignment, ReadArgs};

const EXAMPLES: &str = "\
Examples:
  mlc train tickets.csv --tags tags -o model.mlc
  mlc train tickets.csv --tags tags -o model.mlc --optimize macro-f1
  mlc train emotions.arff -o model.mlc --method ml-knn --set neighbours=5";

/// Learn a model from the labelled rows of a file
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Train {
    /// The data file, or - for standard input
    data: PathBuf,

    /// Where to save the model
    #[arg(short, long, visible_alias = "out", value_name = "MODEL")]
    output: PathBuf,

    /// The method; `mlc methods` lists them
    #[arg(long, value_name = "NAME", default_value_t)]
    method: Method,

    /// Change one of the method's settings; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Assignment>,

    /// Tune the choice of labels for micro-f1, example-f1, macro-f1, hamming-loss or subset-accuracy
    #[arg(long, value_name = "METRIC")]
    optimize: Option<Target>,

    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    /// Train even if that would take over 16 GiB, or half an hour on two cores
    #[arg(long)]
    no_limits: bool,

    #[command(flatten)]
    read: ReadArgs,
}

impl Train {
    pub(crate) fn run(mut self, console: Console) -> Result<()> {
        for Assignment { key, value } in &self.set {
            self.method.set(key, value).map_err(usage)?;
        }
        let output = self.read.inputs([&self.data]).output(Some(&self.output))?;
        let data = self.read.read(&self.data, console)?;
        console.say(describe_rows(&data));

        let (start, bar) = (Instant::now(), console.bar("Training"));
        let progress = |share| bar.set(share);
        let options = FitOptions {
            seed: self.seed,
            optimize: self.optimize,
            no_limits: self.no_limits,
            progress: Some(&progress),
            ..FitOptions::default()
        };
        let model =
            Model::fit_with(&data, &self.method, &options).map_err(|error| match error {
                mlc::Error::TooLarge { .. } => anyhow!("{error}; or pass --no-limits"),
                _ => error.into(),
            })?;
        drop(bar);
        output.write_all(model.to_bytes()?)?;

        model.encoder().describe().iter().for_each(|group| console.say(format_args!("  {group}")));
        model.notes().iter().for_each(|note| console.say(note));
        let (method, seconds) = (&self.method, start.elapsed().as_secs_f64());
        console.say(format_args!(
            "Trained {method} in {seconds:.2} s and saved it to {}.",
            self.output.display()
        ));
        if let Some(estimate) = describe_quality(&model, self.optimize.unwrap_or_default()) {
            console.say(estimate);
        }
        Ok(())
    }
}

fn describe_rows(data: &Dataset) -> String {
    let unlabelled = (0..data.rows()).filter(|&row| data.labels().positives(row).is_empty());
    let (untagged, negative): (Vec<_>, Vec<_>) =
        unlabelled.partition(|&row| !data.labels().is_labelled(row));
    let (rows, labels) = (counted(data.rows(), "row"), counted(data.labels().cols(), "label"));
    let mut text = format!("Read {rows} with {labels}");
    if !untagged.is_empty() {
        text += &format!("; {} not tagged yet", untagged.len());
    }
    if !negative.is_empty() {
        text += &format!("; {} taken to have no label (see --untagged)", negative.len());
    }
    text + "."
}

fn describe_quality(model: &Model, target: Target) -> Option<String> {
    let mut metrics = vec![Metric::MicroF1, Metric::MacroF1, Metric::ExampleF1];
    metrics.retain(|&metric| metric != target.metric());
    metrics.insert(0, target.metric());
    let describe =
        |metric: Metric| Some(format!("{} {:.3}", metric.title(), model.held_out(metric)?));
    let estimates: Vec<String> = metrics.into_iter().map(describe).collect::<Option<_>>()?;
    Some(format!("Held-out estimate: {}.", estimates.join(", ")))
}
