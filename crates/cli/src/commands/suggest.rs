use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mlc::{FitOptions, Suggestion};

use crate::console::Console;
use crate::options::{ReadArgs, at_least};
use crate::records::{Field, RecordArgs, Records};

const EXAMPLES: &str = "\
Each line has a row's id, a tag that it lacks, a score from 0 to 1, and the tags that it has.

Examples:
  mlc suggest tickets.csv --tags tags --top 20
  mlc suggest tickets.csv --tags tags --top 500 -o review.csv";

/// List the tags that are probably missing, best first
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Suggest {
    /// The data file, or - for standard input
    data: PathBuf,

    /// How many suggestions to list
    #[arg(long, value_name = "N", value_parser = at_least::<1>, default_value_t = 100)]
    top: usize,

    #[command(flatten)]
    records: RecordArgs,

    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    #[command(flatten)]
    read: ReadArgs,
}

impl Suggest {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let output = self.records.output(&self.read.inputs([&self.data]))?;
        let data = self.read.read(&self.data, console)?;

        let bar = console.bar("Training");
        let progress = |share| bar.set(share);
        let options = FitOptions { seed: self.seed, optimize: None, progress: Some(&progress) };
        let suggestions = mlc::suggest(&data, self.top, &options)?;
        drop(bar);

        let records = Records::new(self.records.format(), &data, data.label_names());
        output.write(|out| {
            records.write_header(out, ["label", "score", "present"])?;
            Records::write(out, suggestions.len(), 4, |index, line| {
                let Suggestion { row, label, score, .. } = suggestions[index];
                let cells = data.labels().row(row);
                let present: Vec<usize> =
                    (0..cells.len()).filter(|&label| cells[label] == Some(true)).collect();
                let fields = [
                    ("label", Field::Label(label)),
                    ("score", Field::Score(score)),
                    ("present", Field::Labels(&present)),
                ];
                records.render(line, row, &fields);
            })
        })
    }
}
