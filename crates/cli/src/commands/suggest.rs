use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mlc::FitOptions;
use mlc::data::Dataset;
use mlc_formats::{Column, Table, Values};

use crate::console::Console;
use crate::options::{ReadArgs, at_least};
use crate::records::{RecordArgs, ids};

const EXAMPLES: &str = "\
Each line has a row's id, a tag that it lacks, a score from 0 to 1, and the tags that it has.

Examples:
  mlc suggest tickets.csv --tags tags --top 20
  mlc suggest tickets.csv --tags tags --tagged-only -o review.csv";

/// List the tags that are probably missing, best first
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Suggest {
    /// The data file, or - for standard input
    data: PathBuf,

    /// How many suggestions to list
    #[arg(long, value_name = "N", value_parser = at_least::<1>, default_value_t = 100)]
    top: usize,

    /// Leave out the rows that nobody has tagged yet, to see only forgotten tags
    #[arg(long)]
    tagged_only: bool,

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
        let records = self.records.open(&self.read.inputs([&self.data]))?;
        let mut data = self.read.read(&self.data, console)?;
        if self.tagged_only {
            let tagged: Vec<usize> =
                (0..data.rows()).filter(|&row| is_tagged(&data, row)).collect();
            ensure!(!tagged.is_empty(), "no row is tagged, so there is nothing to learn from");
            data = data.select_rows(&tagged);
        }

        let bar = console.bar("Training");
        let progress = |share| bar.set(share);
        let options =
            FitOptions { seed: self.seed, progress: Some(&progress), ..FitOptions::default() };
        let suggestions = mlc::suggest(&data, self.top, &options)?;
        drop(bar);
        let untagged = suggestions.iter().filter(|found| !is_tagged(&data, found.row)).count();
        if 2 * untagged > suggestions.len() {
            console.notes([
                "most of these are for rows not tagged yet; --tagged-only leaves those out",
            ]);
        }

        let (names, found) = (data.label_names(), || suggestions.iter());
        let present = |row| data.labels().positives(row).iter().map(|&label| label as usize);
        let table = Table::new(vec![
            ids(&data, found().map(|found| found.row)),
            Column::new("label", Values::Text(found().map(|found| &names[found.label]).collect())),
            Column::new("score", Values::F32(found().map(|found| found.score).collect())),
            records.labels("present", names, found().map(|found| present(found.row))),
        ])?;
        records.write([Ok(table)])
    }
}

fn is_tagged(data: &Dataset, row: usize) -> bool {
    data.labels().row(row).iter().any(Option::is_some)
}
