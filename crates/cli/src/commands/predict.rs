use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use mlc::data::{Dataset, ReadOptions};
use mlc::{Model, Prediction, ScoredLabel, SurePrediction, describe_reasons};
use mlc_formats::{Cell, Column, Declared, Numbers, Table, Values};

use super::batches::Batches;
use crate::console::{Console, counted};
use crate::embedding::EmbedderArgs;
use crate::exit::spelled;
use crate::options::{ReadArgs, at_least, finite, load_model, precision};
use crate::records::{RecordArgs, Records, SCORE_PREFIX, ids};

const EXAMPLES: &str = "\
The model remembers how its training file was read, and matches columns by name. From a pipe,
each row is answered as it arrives.

Examples:
  mlc predict model.mlc new.csv -o tagged.xlsx
  mlc predict model.mlc new.csv --format jsonl --scores
  mlc predict model.mlc new.csv --top-k 3
  mlc predict model.mlc new.csv --precision 0.9 --explain";

/// Choose labels for each row of a file
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Predict {
    /// A model from `mlc train`
    model: PathBuf,

    /// The data file, or - for standard input; it needs no labels
    data: PathBuf,

    #[command(flatten)]
    records: RecordArgs,

    /// Add every label's score, or among very many labels those of each row's likeliest
    #[arg(long)]
    scores: bool,

    /// Choose each row's K best labels, instead of the model's own choice
    #[arg(long, value_name = "K", value_parser = at_least::<1>, conflicts_with = "threshold")]
    top_k: Option<usize>,

    /// Choose the labels that score at least T, instead of the model's own choice
    #[arg(long, value_name = "T", value_parser = finite, allow_negative_numbers = true)]
    threshold: Option<f64>,

    /// Choose only labels that are right at least this often, and none for unfamiliar rows
    #[arg(long, value_name = "P", value_parser = precision)]
    #[arg(conflicts_with_all = ["threshold", "top_k"])]
    precision: Option<f32>,

    /// Add the words or columns that raised each chosen label most
    #[arg(long)]
    explain: bool,

    #[command(flatten)]
    embedder: EmbedderArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl Predict {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let records = self.records.open(&self.read.inputs([&self.model, &self.data]))?;
        let mut model = load_model(&self.model)?;
        model.set_embedder(self.embedder.embedder(console));
        if self.precision.is_some() {
            model.precision_curve()?;
        }
        let options = ReadOptions { skip_labels: true, ..self.read.options()? };
        let mut batches = Batches::open(&model, &self.data, &options)?;
        let (mut uninformed, mut coverage) = (0, Coverage::default());
        records.write(batches.by_ref().map(|data| {
            let data = data?;
            let prediction = match self.precision {
                Some(precision) => coverage.count(model.predict_sure(&data, precision)?),
                None => model.predict_candidates(&data)?,
            };
            uninformed += prediction.uninformed.len();
            self.answer(&model, &data, prediction, &records)
        }))?;
        batches.show_notes(console);
        if let Some(precision) = self.precision {
            coverage.report(&model, precision, console)?;
        } else if uninformed > 0 {
            let rows = counted(uninformed, "row");
            console.notes([format!("no tags for {rows} with nothing that the model knows")]);
        }
        Ok(())
    }

    /// The records for one batch of rows.
    fn answer(
        &self,
        model: &Model,
        data: &Dataset,
        mut prediction: Prediction,
        records: &Records<'_>,
    ) -> Result<Table> {
        if let Some(k) = self.top_k {
            prediction = prediction.top_k(k);
        }
        if let Some(threshold) = self.threshold {
            prediction = prediction.threshold(threshold as f32);
        }
        let (names, rows) = (model.label_names(), 0..data.rows());
        let chosen = rows.clone().map(|row| {
            let chosen = best_first(prediction.row(row).filter(|cell| cell.chosen));
            chosen.into_iter().map(|cell| cell.label)
        });
        let mut columns = vec![ids(data, rows), records.labels("labels", names, chosen.clone())];
        if self.explain {
            let explanations = model.explain(data, &Vec::from_iter(chosen.map(Vec::from_iter)))?;
            let lines = explanations.iter().map(|row| describe_reasons(row, names));
            columns.push(Column::new("why", Values::Text(lines.collect())));
        }
        if self.scores && prediction.candidates.is_some() {
            columns.extend(candidates(&prediction, names, records));
        }
        if !self.scores || prediction.candidates.is_some() {
            return Ok(Table::new(columns)?);
        }
        columns.extend(names.iter().enumerate().map(|(col, name)| {
            Column::new(format!("{SCORE_PREFIX}{name}"), Values::Block { col, levels: None })
        }));
        let scores = Arc::new(Numbers::Single(prediction.scores.into()));
        Ok(Table::with_block(data.rows(), columns, scores, Declared::Nothing)?)
    }
}

/// How many rows got sure labels.
#[derive(Default)]
struct Coverage {
    rows: usize,
    covered: usize,
    unfamiliar: usize,
}

impl Coverage {
    fn count(
        &mut self,
        SurePrediction { prediction, unfamiliar, .. }: SurePrediction,
    ) -> Prediction {
        self.rows += unfamiliar.len();
        self.covered += prediction.labels.iter_rows().filter(|row| row.contains(&true)).count();
        self.unfamiliar += unfamiliar.iter().filter(|&&unfamiliar| unfamiliar).count();
        prediction
    }

    fn report(&self, model: &Model, precision: f32, console: Console) -> Result<()> {
        let curve = model.precision_curve()?;
        console.notes(curve.shortfall(precision).iter().map(spelled));
        if let Some(step) = curve.step_for(precision) {
            console.say(format_args!(
                "Tagged {} of {}, from a score of {:.3} up. Expect {:.1}% of the tags to be right.",
                self.covered,
                counted(self.rows, "row"),
                step.threshold,
                100.0 * step.expected,
            ));
        }
        if self.unfamiliar > 0 {
            console.notes([format!(
                "no tags for {} unlike any in training",
                counted(self.unfamiliar, "row")
            )]);
        }
        Ok(())
    }
}

fn best_first(cells: impl Iterator<Item = ScoredLabel>) -> Vec<ScoredLabel> {
    let mut cells = Vec::from_iter(cells);
    cells.sort_by(|a, b| b.score.total_cmp(&a.score));
    cells
}

/// The labels that were scored among very many, and their scores, as two lists.
fn candidates(prediction: &Prediction, names: &[String], records: &Records<'_>) -> [Column; 2] {
    let rows =
        Vec::from_iter((0..prediction.scores.rows()).map(|row| best_first(prediction.row(row))));
    let labels = rows.iter().map(|cells| cells.iter().map(|cell| cell.label));
    let scores =
        rows.iter().map(|cells| Cell::Vector(cells.iter().map(|cell| cell.score).collect()));
    [
        records.labels("candidates", names, labels),
        Column::new("candidate_scores", Values::Cells(scores.collect())),
    ]
}
