use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use mlc::data::{ColumnKind, Dataset};
use mlc::{Model, Target};

use crate::console::{Console, counted};
use crate::model_summary;
use crate::options::ReadArgs;
use crate::training::TrainingArgs;

const EXAMPLES: &str = "\
Examples:
  mlc train tickets.csv --tags tags -o model.mlc
  mlc train tickets.csv --tags tags -o model.mlc --optimize macro-f1
  mlc train tickets.csv --tags tags -o model.mlc --embed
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

    /// Tune the choice of labels for micro-f1, example-f1, macro-f1, hamming-loss or subset-accuracy
    #[arg(long, value_name = "METRIC")]
    optimize: Option<Target>,

    #[command(flatten)]
    training: TrainingArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl Train {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let mut training = self.training.checked()?;
        training.options.optimize = self.optimize;
        let output = self.read.inputs([&self.data]).output(Some(&self.output))?;
        let data = self.read.read(&self.data, console)?;
        console.say(describe_rows(&data));

        let start = Instant::now();
        let model =
            training.run(console, |method, options| Model::fit_with(&data, method, options))?;
        output.write_all(model.to_bytes()?)?;

        model.encoder().describe().iter().for_each(|group| console.say(format_args!("  {group}")));
        model_summary::notes(&model).iter().for_each(|note| console.say(note));
        let (method, seconds) = (model.method(), start.elapsed().as_secs_f64());
        console.say(format_args!(
            "Trained {method} in {seconds:.2} s and saved it to {}.",
            self.output.display()
        ));
        if let Some(estimate) = model_summary::estimate(&model, self.optimize.unwrap_or_default()) {
            console.say(estimate);
        }
        let has_text = data.schema().names_of(&ColumnKind::Text).next().is_some();
        if has_text && model.encoder().embedder().is_none() {
            console.say(
                "On text, --embed is often more accurate. It downloads a pretrained encoder once.",
            );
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
