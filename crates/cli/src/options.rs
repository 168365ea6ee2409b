//! Options that several commands share.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use mlc::Model;
use mlc::data::{Dataset, Decimal, LabelColumns, ReadOptions, Schema, Untagged};
use mlc_formats::{Format, Table};

use crate::console::Console;
use crate::exit::{spelled, usage};
use crate::files::Inputs;

/// How to read DATA.
#[derive(Args)]
#[command(next_help_heading = "Reading data")]
pub(crate) struct ReadArgs {
    /// The column that lists each row's tags, such as `billing; urgent`; several are merged
    #[arg(long, value_name = "A,B", conflicts_with = "labels")]
    tags: Option<String>,

    /// What separates the tags in a cell; \t and \n are a tab and a line break [default: by the cells]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    tag_separator: Option<String>,

    /// The yes/no columns that are labels: a,b or first:N or last:N or FILE.xml
    #[arg(long, value_name = "COLUMNS")]
    labels: Option<LabelColumns>,

    /// What a row with no positive label means [default: a blank is unknown, zeros are negative]
    #[arg(long, value_name = "unknown|negative")]
    untagged: Option<Untagged>,

    /// The column that identifies rows [default: the first that looks like one]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

    /// Rows with the same value in this column are held out together
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,

    /// Held-out rows are later, by this column, than the rows they are scored from
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Columns to read as free text
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    text: Vec<String>,

    /// Columns to read as categories
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    category: Vec<String>,

    /// Columns to read as numbers, even if they look like codes or dates
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    numeric: Vec<String>,

    /// The first row is data; columns are then called 1, 2, 3 and so on
    #[arg(long)]
    no_header: bool,

    /// The decimal mark, if the numbers could be read either way
    #[arg(long, value_name = "point|comma")]
    decimal: Option<Decimal>,

    /// The text encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The sheet of a workbook [default: the one with the named columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// csv, tsv, jsonl, xlsx, parquet, arff, libsvm, xc, fasttext or mat [default: by name and content]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Format>,
}

impl ReadArgs {
    pub(crate) fn options(&self) -> Result<ReadOptions> {
        let options = ReadOptions {
            labels: self.labels.clone(),
            tags: self.tags.clone(),
            tag_separator: (self.tag_separator.as_ref())
                .map(|text| text.replace(r"\t", "\t").replace(r"\n", "\n")),
            id: self.id.clone(),
            group: self.group.clone(),
            time: self.time.clone(),
            ignore: self.ignore.clone(),
            text: self.text.clone(),
            category: self.category.clone(),
            numeric: self.numeric.clone(),
            untagged: self.untagged,
            no_header: self.no_header,
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            format: self.input_format,
            sheet: self.sheet.clone(),
            allow_unlabelled: false,
            skip_labels: false,
        };
        options.validate().map_err(usage)?;
        Ok(options)
    }

    /// `paths`, and the XML files that may name their labels.
    pub(crate) fn inputs(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Inputs {
        let mut inputs: Vec<PathBuf> = Vec::new();
        for path in paths {
            inputs.extend([path.as_ref().into(), path.as_ref().with_extension("xml")]);
        }
        if let Some(LabelColumns::Xml(path)) = &self.labels {
            inputs.push(path.clone());
        }
        Inputs::new(inputs)
    }

    /// Reads a file that must have labels.
    pub(crate) fn read(&self, path: &Path, console: Console) -> Result<Dataset> {
        Ok(read_table(path, &self.options()?, None, console)?.1)
    }
}

/// A file's cells, and their meaning under `schema` or else the inferred one. It shows the notes.
pub(crate) fn read_table(
    path: &Path,
    options: &ReadOptions,
    schema: Option<&Schema>,
    console: Console,
) -> Result<(Table, Dataset)> {
    let _spinner = console.spinner("Reading");
    let table = mlc_formats::read(path, &options.for_file(schema))?;
    let data = match schema {
        Some(schema) => schema.apply(&table, options),
        None => Dataset::from_table(&table, options),
    };
    // What reading skipped may be the cause of the error.
    let data = data.inspect_err(|_| console.notes(table.notes()))?;
    console.notes(data.notes().iter().map(spelled));
    Ok((table, data))
}

pub(crate) fn load_model(path: &Path) -> Result<Model> {
    match Model::load(path) {
        Err(error @ mlc::Error::Read { .. }) => Err(error.into()),
        loaded => loaded.with_context(|| format!("cannot load {}", path.display())),
    }
}

/// How rows are drawn into parts.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Sampling {
    Random,
    Stratified,
}

/// `KEY=VALUE`.
#[derive(Clone)]
pub(crate) struct Assignment {
    pub(crate) key: String,
    pub(crate) value: String,
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').ok_or("it lacks `=` and a value")?;
        Ok(Self { key: key.to_owned(), value: value.to_owned() })
    }
}

/// Parses a whole number from `LEAST` up.
pub(crate) fn at_least<const LEAST: usize>(text: &str) -> Result<usize, String> {
    checked(text, |&count| count >= LEAST, format_args!("a whole number, at least {LEAST}"))
}

/// Parses a share of the labels to hide.
pub(crate) fn rate(text: &str) -> Result<f64, String> {
    checked(text, |rate| (0.0..=1.0).contains(rate), "a share from 0 to 1, such as 0.4")
}

/// Parses a share of the rows that leaves some on both sides.
pub(crate) fn fraction(text: &str) -> Result<f64, String> {
    checked(text, |&share| share > 0.0 && share < 1.0, "a share between 0 and 1, such as 0.25")
}

/// Parses how often tags must be right.
pub(crate) fn precision(text: &str) -> Result<f32, String> {
    checked(text, |&share| share > 0.0 && share < 1.0, "a share between 0 and 1, such as 0.9")
}

/// Parses a threshold.
pub(crate) fn finite(text: &str) -> Result<f64, String> {
    checked(text, |number: &f64| number.is_finite(), "a number, such as 0.5")
}

pub(crate) fn checked<T: FromStr>(
    text: &str,
    is_valid: impl Fn(&T) -> bool,
    want: impl Display,
) -> Result<T, String> {
    text.trim().parse().ok().filter(is_valid).ok_or_else(|| format!("it must be {want}"))
}
