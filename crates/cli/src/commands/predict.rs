use std::iter::once;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::console::Console;
use crate::options::{ReadArgs, at_least, finite, load_model};
use crate::records::{Field, RecordArgs, Records};

const EXAMPLES: &str = "\
The model remembers how its training file was read, and matches columns by name.

Examples:
  mlc predict model.mlc new.csv -o tagged.csv
  mlc predict model.mlc new.csv --format jsonl --scores
  mlc predict model.mlc new.csv --top-k 3";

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

    /// Add every label's score
    #[arg(long)]
    scores: bool,

    /// Choose each row's K best labels, instead of the model's own choice
    #[arg(long, value_name = "K", value_parser = at_least::<1>, conflicts_with = "threshold")]
    top_k: Option<usize>,

    /// Choose the labels that score at least T, instead of the model's own choice
    #[arg(long, value_name = "T", value_parser = finite, allow_negative_numbers = true)]
    threshold: Option<f64>,

    #[command(flatten)]
    read: ReadArgs,
}

impl Predict {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let output = self.records.output(&self.read.inputs([&self.model, &self.data]))?;
        let model = load_model(&self.model)?;
        let data = self.read.read_for(&model, &self.data, console)?;

        let spinner = console.spinner("Predicting");
        let mut prediction = model.predict(&data)?;
        if let Some(k) = self.top_k {
            prediction = prediction.top_k(k);
        }
        if let Some(threshold) = self.threshold {
            prediction = prediction.threshold(threshold as f32);
        }
        drop(spinner);

        let names = model.label_names();
        let scored = if self.scores { names } else { &[] };
        let records = Records::new(self.records.format(), &data, names);
        output.write(|out| {
            let score_columns = scored.iter().map(|name| format!("score_{name}"));
            records.write_header(out, once("labels".to_owned()).chain(score_columns))?;
            Records::write(out, data.rows(), 2 + scored.len(), |row, line| {
                let (scores, is_chosen) = (prediction.scores.row(row), prediction.labels.row(row));
                let mut chosen: Vec<usize> = (0..names.len()).filter(|&l| is_chosen[l]).collect();
                chosen.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
                let fields =
                    [("labels", Field::Labels(&chosen)), ("scores", Field::Scores(scores))];
                records.render(line, row, if self.scores { &fields } else { &fields[..1] });
            })
        })
    }
}
