//! Metrics, as `evaluate` and `score` print them.

use anyhow::Result;
use clap::Args;
use mlc::metrics::{LabelCounts, Report};
use mlc_experiment::{Cell, Document, Table};
use serde_json::{Map, Value, json};

use crate::console::{Console, counted, listed};
use crate::files::{print, print_json};

pub(crate) const DECIMALS: usize = 4;

/// How much of a report to print, and in what form.
#[derive(Args)]
pub(crate) struct ReportArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Add each label's counts, precision, recall, F1 and AUC
    #[arg(long)]
    per_label: bool,
}

/// A report, with what it is about.
pub(crate) struct NamedReport<'a> {
    pub(crate) report: &'a Report,
    pub(crate) label_names: &'a [String],
    /// The rows given, including those with no known label.
    pub(crate) rows: usize,
    /// True labels that the metrics leave out, each with its number of rows.
    pub(crate) unseen: &'a [(String, usize)],
}

impl ReportArgs {
    pub(crate) fn print(&self, named: &NamedReport<'_>, console: Console) -> Result<()> {
        console.notes(named.notes());
        if self.json {
            print_json(&named.to_json(self.per_label))
        } else {
            print(named.to_text(self.per_label))
        }
    }
}

impl NamedReport<'_> {
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let skipped = self.rows - self.report.sets.rows;
        if skipped > 0 {
            notes.push(format!("left out {} with no known label", counted(skipped, "row")));
        }
        if !self.unseen.is_empty() {
            let uses =
                self.unseen.iter().map(|(name, n)| format!("{name} ({})", counted(*n, "row")));
            let labels = counted(self.unseen.len(), "label");
            notes.push(format!("left out {labels} that the model never saw: {}", listed(uses)));
        }
        notes
    }

    fn labels(&self) -> impl Iterator<Item = (&String, &LabelCounts, Option<f64>)> {
        let auc = |label: usize| self.report.ranking.as_ref()?.per_label_auc[label];
        let labels = self.label_names.iter().zip(&self.report.sets.per_label).enumerate();
        labels.map(move |(label, (name, counts))| (name, counts, auc(label)))
    }

    fn to_json(&self, per_label: bool) -> Value {
        let unseen: Map<_, _> =
            self.unseen.iter().map(|(name, n)| (name.clone(), json!(n))).collect();
        let mut object = json!({ "rows": self.report.sets.rows });
        self.report.values().for_each(|(metric, value)| object[metric.key()] = value.into());
        object["unseen_labels"] = unseen.into();
        if per_label {
            let labels = self.labels().map(|(name, counts, auc)| {
                json!({
                    "label": name,
                    "support": counts.support(),
                    "precision": counts.precision(),
                    "recall": counts.recall(),
                    "f1": counts.f1(),
                    "auc": auc,
                    "true_positives": counts.true_positives,
                    "false_positives": counts.false_positives,
                    "false_negatives": counts.false_negatives,
                    "true_negatives": counts.true_negatives,
                    "unknown": counts.unknown,
                })
            });
            object["per_label"] = labels.collect();
        }
        object
    }

    fn to_text(&self, per_label: bool) -> String {
        let number = |value| Cell::number(value, DECIMALS);
        let (rows, labels) = (self.report.sets.rows, self.label_names.len());
        let mut document =
            Document::new(format!("{}, {}", counted(rows, "row"), counted(labels, "label")));

        let mut table =
            Table::new("metrics", "Higher is better for ↑, lower for ↓.", ["Metric", "Value"]);
        for (metric, value) in
            self.report.values().filter(|(metric, _)| !metric.is_paper_specific())
        {
            let arrow = if metric.higher_is_better() { '↑' } else { '↓' };
            table.push([Cell::text(format!("{} {arrow}", metric.title())), number(value)]);
        }
        document.table(table);

        if per_label {
            let columns =
                ["Label", "Rows", "Found", "Missed", "Wrong", "Precision", "Recall", "F1", "AUC"];
            let mut table = Table::new("labels", "Each label:", columns);
            for (name, counts, auc) in self.labels() {
                table.push([
                    Cell::text(name),
                    Cell::count(counts.support()),
                    Cell::count(counts.true_positives),
                    Cell::count(counts.false_negatives),
                    Cell::count(counts.false_positives),
                    number(counts.precision()),
                    number(counts.recall()),
                    number(counts.f1()),
                    auc.map_or_else(|| Cell::text("–"), number),
                ]);
            }
            document.table(table);
        }
        document.to_text()
    }
}
