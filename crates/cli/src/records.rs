//! Results with one record per row, in any format for sheets.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use mlc::data::{Dataset, join_tags};
use mlc_formats::{Cell, Column, Format, SheetWriter, Table, Values};

use crate::exit::usage;
use crate::files::{Inputs, Output, buffered_stdout};
use crate::interrupt::{self, Interruptible};

/// What the name of each label's column of scores starts with. In JSON they form one object.
pub(crate) const SCORE_PREFIX: &str = "score_";

/// Where records go, and in what form.
#[derive(Args)]
pub(crate) struct RecordArgs {
    /// Write to this file instead of standard output: .csv, .tsv, .jsonl, .xlsx or .parquet
    #[arg(short, long, visible_alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,

    /// The form of the results [default: by the file's extension, else csv]
    #[arg(long)]
    format: Option<RecordFormat>,
}

#[derive(Clone, Copy, ValueEnum)]
enum RecordFormat {
    Csv,
    Tsv,
    Jsonl,
    Xlsx,
    Parquet,
}

impl RecordArgs {
    /// Checks the output before the work is done.
    pub(crate) fn open(&self, inputs: &Inputs) -> Result<Records<'_>> {
        let output = inputs.output(self.output.as_deref())?;
        let asked = self.format.map(|format| match format {
            RecordFormat::Csv => Format::Csv,
            RecordFormat::Tsv => Format::Tsv,
            RecordFormat::Jsonl => Format::Jsonl,
            RecordFormat::Xlsx => Format::Workbook,
            RecordFormat::Parquet => Format::Parquet,
        });
        let format = match output {
            Output::File(path) => format_for(path, asked)?,
            Output::Stdout => asked.unwrap_or(Format::Csv),
        };
        Ok(Records { output, format })
    }
}

/// A name such as `out.txt` or `/dev/stdout` promises no format, but one such as `out.pdf` does.
fn format_for(path: &Path, asked: Option<Format>) -> Result<Format> {
    let is_plain = |end: &std::ffi::OsStr| {
        ["txt", "out", "log"].iter().any(|plain| end.eq_ignore_ascii_case(plain))
    };
    let is_binary = |format| matches!(format, Format::Workbook | Format::Parquet);
    match (Format::of_output(path).ok().filter(|format| format.is_sheet()), asked) {
        (Some(named), Some(asked)) if named != asked && (is_binary(named) || is_binary(asked)) => {
            Err(usage(format_args!("{} is no name for the format {asked}", path.display())))
        }
        (_, Some(format)) | (Some(format), _) => Ok(format),
        _ if path.extension().is_none_or(is_plain) => Ok(Format::Csv),
        _ => Err(usage(format_args!(
            "{} must end in .csv, .tsv, .jsonl, .xlsx or .parquet, unless --format says what to write",
            path.display()
        ))),
    }
}

/// A checked output for records.
pub(crate) struct Records<'a> {
    output: Output<'a>,
    format: Format,
}

impl Records<'_> {
    /// A column with a list of label names in each row. It is a real list where the format has one.
    pub(crate) fn labels(
        &self,
        column: &str,
        names: &[String],
        rows: impl Iterator<Item = impl IntoIterator<Item = usize>>,
    ) -> Column {
        let named = rows.map(|labels| labels.into_iter().map(|label| &names[label]));
        let values = if matches!(self.format, Format::Jsonl | Format::Parquet) {
            let cell = |name: &String| Cell::from(name.clone());
            Values::Cells(named.map(|names| Cell::List(names.map(cell).collect())).collect())
        } else {
            Values::Text(
                named
                    .map(|names| join_tags(&names.map(String::as_str).collect::<Vec<_>>()))
                    .collect(),
            )
        };
        Column::new(column, values)
    }

    /// Writes tables with the same columns, each as soon as it comes. A file appears whole or not at all.
    pub(crate) fn write(&self, tables: impl IntoIterator<Item = Result<Table>>) -> Result<()> {
        let fill = |out: &mut dyn Write, name: &Path| {
            let mut writer =
                SheetWriter::new(out, self.format, name)?.nesting(SCORE_PREFIX, "scores");
            for table in tables {
                writer.push(&table?)?;
            }
            anyhow::Ok(writer.finish()?)
        };
        match self.output {
            Output::Stdout => fill(&mut buffered_stdout(), Path::new("to standard output")),
            Output::File(path) => interrupt::deferred(|| {
                let mut file = mlc_formats::Output::create(path)?;
                fill(&mut Interruptible(&mut file), path)?;
                Ok(file.finish()?)
            }),
        }
    }
}

/// The column `id`: text from the data's own ids, or else the rows' numbers.
pub(crate) fn ids(data: &Dataset, rows: impl Iterator<Item = usize>) -> Column {
    let ids = rows.map(|row| data.id(row));
    let values = match data.id_column() {
        Some(_) => Values::Text(ids.collect()),
        None => Values::Int(ids.filter_map(|number| number.parse().ok()).collect()),
    };
    Column::new("id", values)
}
