use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mlc::Evaluation;

use super::batches::Batches;
use crate::console::{Console, listed};
use crate::embedding::EmbedderArgs;
use crate::options::{ReadArgs, load_model};
use crate::report::{NamedReport, ReportArgs};

const EXAMPLES: &str = "\
Labels are matched by name, and unknown cells do not count.

Examples:
  mlc evaluate model.mlc test.csv
  mlc evaluate model.mlc test.csv --per-label --json";

/// Measure a model on labelled rows
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Evaluate {
    /// A model from `mlc train`
    model: PathBuf,

    /// Labelled rows that the model was not trained on, or - for standard input
    data: PathBuf,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    embedder: EmbedderArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl Evaluate {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let mut model = load_model(&self.model)?;
        model.set_embedder(self.embedder.embedder(console));
        let mut batches = Batches::open(&model, &self.data, &self.read.options()?)?;
        let spinner = console.spinner("Predicting");
        let (mut evaluator, mut has_labels) = (model.evaluator(), false);
        for batch in batches.by_ref() {
            let batch = batch?;
            has_labels |= !batch.labels().labelled_rows().is_empty();
            evaluator.add(&batch)?;
        }
        drop(spinner);
        batches.show_notes(console);
        ensure!(
            has_labels,
            "{} has no known labels to compare with; if their columns have other names than in \
             training, give --tags or --labels",
            self.data.display()
        );

        let Evaluation { report, rows, absent, unseen, .. } = evaluator.finish()?;
        if !absent.is_empty() {
            console.notes([format!("labels that the data lacks: {}", listed(absent.iter()))]);
        }
        let label_names = model.label_names();
        let named = NamedReport { report: &report, label_names, rows, unseen: &unseen };
        self.report.print(&named, console)
    }
}
