use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mlc::data::Dataset;
use mlc::{FitOptions, Search, Suggestion};
use mlc_formats::{Column, Table, Values};

use crate::console::Console;
use crate::embedding::EmbedArgs;
use crate::options::{ReadArgs, at_least};
use crate::records::{RecordArgs, ids};
use crate::training::with_progress;

const EXAMPLES: &str = "\
Each line has a row's id, a tag that it lacks, a score from 0 to 1, the tags that it has, and
whether the file says `no` to that tag or leaves it `unknown`.

Examples:
  mlc suggest tickets.csv --tags tags --top 20
  mlc suggest tickets.csv --tags tags --tagged-only -o review.csv
  mlc suggest tickets.csv --tags tags --wrong";

/// List the tags that are probably missing, or wrong, best first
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

    /// Leave out the cells that say no, as where a no is a measurement
    #[arg(long)]
    unknown_only: bool,

    /// List the tags that rows have and probably should not, instead
    #[arg(long, conflicts_with = "unknown_only")]
    wrong: bool,

    #[command(flatten)]
    records: RecordArgs,

    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    #[command(flatten)]
    embed: EmbedArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl Suggest {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let records = self.records.open(&self.read.inputs([&self.data]))?;
        let mut data = self.read.read(&self.data, console)?;
        if self.tagged_only {
            let tagged = data.labels().labelled_rows();
            ensure!(!tagged.is_empty(), "no row is tagged, so there is nothing to learn from");
            data = data.select_rows(&tagged);
        }

        let search = match (self.wrong, self.unknown_only) {
            (true, _) => Search::Wrong,
            (_, true) => Search::Unknown,
            _ => Search::Missing,
        };
        let options = FitOptions { seed: self.seed, ..FitOptions::default() };
        let suggestions = with_progress(&options, &self.embed, console, |options| {
            mlc::suggest_with(&data, self.top, search, options)
        })?;
        let untagged =
            suggestions.iter().filter(|found| !data.labels().is_labelled(found.row)).count();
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
            Column::new("cell", Values::Text(found().map(|found| cell(&data, found)).collect())),
        ])?;
        records.write([Ok(table)])
    }
}

/// What the file says of the suggested cell.
fn cell(data: &Dataset, found: &Suggestion) -> &'static str {
    match data.labels().get(found.row, found.label) {
        Some(true) => "yes",
        Some(false) => "no",
        None => "unknown",
    }
}
