use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mlc::data::Summary;
use mlc_experiment::{Cell, Document, Table};

use crate::console::{Console, counted};
use crate::files::{print, print_json};
use crate::options::ReadArgs;

const EXAMPLES: &str = "\
Examples:
  mlc info tickets.csv --tags tags
  mlc info survey.csv --labels last:5 --json
  mlc info emotions.arff";

/// More labels than this would push the rest off the screen.
const MOST_LABELS_LISTED: usize = 30;

/// Show a file's shape, its labels, and how each column is read
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Info {
    /// The data file, or - for standard input
    data: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    read: ReadArgs,
}

impl Info {
    pub(crate) fn run(self, console: Console) -> Result<()> {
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
