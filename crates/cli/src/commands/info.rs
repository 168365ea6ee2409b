use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use mlc::Model;
use mlc::data::Summary;
use mlc_experiment::{Cell, Document, Table};

use crate::console::{Console, counted};
use crate::files::{print, print_json};
use crate::model_summary;
use crate::options::{ReadArgs, load_model};

const EXAMPLES: &str = "\
Examples:
  mlc info tickets.csv --tags tags
  mlc info survey.csv --labels last:5 --json
  mlc info emotions.arff
  mlc info model.mlc";

/// More labels than this would push the rest off the screen.
const MOST_LABELS_LISTED: usize = 30;

/// Show a file's shape, its labels, and how each column is read, or describe a model
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Info {
    /// A data file or a model, or - for standard input
    data: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    read: ReadArgs,
}

impl Info {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        if is_model(&self.data) {
            let model = load_model(&self.data)?;
            return match self.json {
                true => print_json(&model_summary::to_json(&model)),
                false => print(model_summary::to_text(&model)),
            };
        }
        let summary = self.read.read(&self.data, console)?.summary();
        if self.json {
            return print_json(&summary);
        }
        let mut document = Document::new(format!(
            "{}, {}, {}",
            counted(summary.rows, "row"),
            counted(summary.features, "feature column"),
            counted(summary.labels.len(), "label")
        ));
        document.list(facts(&summary).map(|(name, value)| (format!("{name}:"), value)));
        document.table(columns(&summary));
        document.table(labels(&summary));
        print(document.to_text())
    }
}

/// The start of a model file reads as a model that was cut short. A pipe can be read only once.
fn is_model(path: &Path) -> bool {
    let mut start = [0; 64];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(Model::from_bytes(&start), Err(mlc::Error::DamagedModel(_)))
}

fn facts(summary: &Summary) -> impl Iterator<Item = (&'static str, String)> {
    let id = summary.id.clone().unwrap_or_else(|| "none, so rows are numbered from 1".to_owned());
    [
        ("Id column", id),
        ("Rows not tagged yet", summary.untagged_rows.to_string()),
        ("Rows known to have no label", summary.negative_rows.to_string()),
        ("Labels per row", format!("{:.3}", summary.labels_per_row)),
        ("Different label sets", summary.label_sets.to_string()),
        ("Unknown label cells", summary.unknown_labels.to_string()),
        ("Missing values", summary.missing_values.to_string()),
    ]
    .into_iter()
}

fn columns(summary: &Summary) -> Table {
    let mut table = Table::new("columns", "How the columns are read:", ["Read as", "Columns"]);
    for group in &summary.columns {
        table.push([Cell::text(&group.kind), Cell::text(group.listed())]);
    }
    table
}

fn labels(summary: &Summary) -> Table {
    let mut labels: Vec<_> = summary.labels.iter().zip(&summary.label_counts).collect();
    labels.sort_by(|a, b| b.1.cmp(a.1));
    let caption = if labels.len() > MOST_LABELS_LISTED {
        format!("The {MOST_LABELS_LISTED} commonest labels (--json has them all):")
    } else {
        "The labels, commonest first:".to_owned()
    };
    let mut table = Table::new("labels", caption, ["Label", "Rows"]);
    for (name, &count) in labels.into_iter().take(MOST_LABELS_LISTED) {
        table.push([Cell::text(name), Cell::count(count)]);
    }
    table
}
