use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mlc::data::Predictions;
use mlc::metrics::Evaluator;

use crate::console::Console;
use crate::exit::usage;
use crate::files::STANDARD_STREAM;
use crate::options::{ReadArgs, finite};
use crate::report::{NamedReport, ReportArgs};

const EXAMPLES: &str = "\
PREDICTIONS may be what `mlc predict` writes, or have a column for each label with 0/1 or scores.
Rows are matched by id if both files have one, and otherwise by position. The options for reading
data apply to TRUTH.

Examples:
  mlc score test.csv predictions.csv --tags tags
  mlc score test.arff probabilities.csv --threshold 0.3 --json";

/// Chooses labels from scores where neither the file nor the user does.
const EVEN_ODDS: f64 = 0.5;

/// Measure any tool's predictions against the truth
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Score {
    /// The data file with the true labels
    truth: PathBuf,

    /// The predicted labels or scores, or - for standard input
    predictions: PathBuf,

    /// Choose the labels that score at least T [default: the file's own choice, else 0.5]
    #[arg(long, value_name = "T", value_parser = finite, allow_negative_numbers = true)]
    threshold: Option<f64>,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl Score {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        if self.truth == *STANDARD_STREAM && self.predictions == *STANDARD_STREAM {
            return Err(usage("only one of the two files can be standard input"));
        }
        let data = self.read.read(&self.truth, console)?;
        let predictions = data.read_predictions(&self.predictions)?;
        let reaching = predictions.reaching(self.threshold.unwrap_or(EVEN_ODDS));
        let Predictions { label_names, truth, chosen, scores, notes, .. } = predictions;
        console.notes(notes);

        let chosen = match (chosen, reaching, self.threshold) {
            (Some(chosen), _, None) | (_, Some(chosen), Some(_)) => chosen,
            (None, Some(reaching), None) => {
                console
                    .notes([format!("a score of {EVEN_ODDS} or more is a yes; see --threshold")]);
                reaching
            }
            (_, None, _) => return Err(usage("--threshold needs predictions that have scores")),
        };
        let report = mlc::measure(
            Evaluator::new(label_names.len()),
            &truth,
            &chosen,
            scores.map(Vec::into_iter),
        )?;
        let named = NamedReport {
            report: &report,
            label_names: &label_names,
            rows: data.rows(),
            unseen: &[],
        };
        self.report.print(&named, console)
    }
}
