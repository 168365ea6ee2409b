use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mlc::data::{Dataset, join_tags};
use mlc::{TagOptions, Tagging};
use mlc_formats::{Cell, Column, Format, Table, Values};

use crate::console::Console;
use crate::exit::{spelled, usage};
use crate::interrupt;
use crate::options::{ReadArgs, load_model, precision, read_table};
use crate::training::TrainingArgs;

const EXAMPLES: &str = "\
Every row and cell of DATA is written unchanged, and these columns are added or replaced:
  mlc_tags    the row's own tags, and those of mlc_added
  mlc_added   new tags that are right at least --precision of the time
  mlc_maybe   likely tags, for a person to judge
  mlc_doubt   the row's own tags that look wrong
  mlc_why     the words or columns behind them, and a similar tagged row
  mlc_review  the order in which rows repay a look, from 1
No command learns from them. To accept a tag, copy it into your own column.

Examples:
  mlc tag tickets.xlsx --tags tags -o tagged.xlsx
  mlc tag tickets.csv --tags tags --precision 0.8 -o tagged.csv
  mlc tag new.csv --model model.mlc -o tagged.csv";

/// Write a half-tagged sheet back with the tags to add, to doubt and to review
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Tag {
    /// The sheet, or - for standard input
    data: PathBuf,

    /// Where to write it, as CSV, TSV, JSON Lines, Parquet or a workbook, by the extension
    #[arg(short, long, visible_alias = "out", value_name = "FILE")]
    output: PathBuf,

    /// How often the added tags must be right
    #[arg(long, value_name = "P", value_parser = precision)]
    #[arg(default_value_t = TagOptions::default().precision)]
    precision: f32,

    /// Use this model from `mlc train`, instead of learning from the sheet
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["method", "set"])]
    model: Option<PathBuf>,

    /// Do not look for the words or columns behind new tags, which is slow on long texts
    #[arg(long)]
    no_reasons: bool,

    #[command(flatten)]
    training: TrainingArgs,

    #[command(flatten)]
    read: ReadArgs,
}

impl Tag {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let Some(format) = Format::of_output(&self.output).ok().filter(|format| format.is_sheet())
        else {
            let output = self.output.display();
            return Err(usage(format_args!(
                "{output} must end in .xlsx, .csv, .tsv, .jsonl or .parquet"
            )));
        };
        self.read.inputs([&self.data].into_iter().chain(&self.model)).output(Some(&self.output))?;
        let training = self.training.checked()?;
        let mut model = self.model.as_deref().map(load_model).transpose()?;
        if let Some(model) = &mut model {
            model.set_embedder(training.embed.source.embedder(console));
        }
        let schema = model.as_ref().map(|model| model.encoder().schema());
        let (table, data) = read_table(&self.data, &self.read.options()?, schema, console)?;

        let options = TagOptions { precision: self.precision, reasons: !self.no_reasons };
        let tagging = match &model {
            Some(model) => {
                let _spinner = console.spinner("Tagging");
                model.tag(&data, &options)?
            }
            None => training.run(console, |method, fit| mlc::tag(&data, method, fit, &options))?,
        };
        let has_lists = matches!(format, Format::Jsonl | Format::Parquet);
        let columns = added_columns(&tagging, &data, &table, has_lists);
        let lost = interrupt::deferred(|| table.write_with(&columns, &self.output))?;

        console.notes(lost.into_iter().chain(tagging.notes.iter().map(spelled)));
        console.say(&tagging.summary);
        let output = self.output.display();
        console.say(format_args!("Saved {output}. Sort it by mlc_review, and start at the top."));
        Ok(())
    }
}

/// The added columns, with a cell for each row of `table`. A row that is no data, such as a total, has blanks.
fn added_columns(tagging: &Tagging, data: &Dataset, table: &Table, has_lists: bool) -> Vec<Column> {
    let text = |text: String| if text.is_empty() { Cell::Null } else { Cell::Text(text.into()) };
    let list = |tags: Vec<&str>| match has_lists {
        true => Cell::List(tags.into_iter().map(|tag| text(tag.to_owned())).collect()),
        false => text(join_tags(&tags)),
    };
    let mut columns = Tagging::COLUMNS.map(|_| vec![Cell::Null; table.rows()]);
    for (row, verdict) in tagging.rows.iter().enumerate() {
        let rest = [text(verdict.why.clone()), Cell::Int(verdict.review as i64)];
        let cells = tagging.tag_lists(row).map(list).into_iter().chain(rest);
        for (column, cell) in columns.iter_mut().zip(cells) {
            data.source_rows(row).iter().for_each(|&source| column[source] = cell.clone());
        }
    }
    let named = Tagging::COLUMNS.into_iter().zip(columns);
    named.map(|(name, cells)| Column::new(name, Values::Cells(cells))).collect()
}
