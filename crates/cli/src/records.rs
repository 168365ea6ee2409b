//! Results with one record per line, as CSV or JSON Lines.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use mlc::data::{Dataset, Format, join_tags, push_csv_cell};
use rayon::prelude::*;
use serde::Serialize;

use crate::exit::usage;
use crate::files::{Inputs, Output, is_packed};

/// About this many fields are rendered by one thread at a time.
const CHUNK_FIELDS: usize = 1 << 14;
/// This many chunks are held in memory at once.
const CHUNKS_PER_ROUND: usize = 64;

/// Where records go, and in what form.
#[derive(Args)]
pub(crate) struct RecordArgs {
    /// Write to this file instead of standard output
    #[arg(short, long, visible_alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,

    /// The form of the results [default: by the file's extension, else csv]
    #[arg(long)]
    format: Option<RecordFormat>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum RecordFormat {
    Csv,
    Tsv,
    Jsonl,
}

impl RecordArgs {
    pub(crate) fn output(&self, inputs: &Inputs) -> Result<Output<'_>> {
        if self.output.as_deref().is_some_and(is_packed) {
            return Err(usage(
                "results are written as plain text; to pack them, pipe them to gzip",
            ));
        }
        inputs.output(self.output.as_deref())
    }

    pub(crate) fn format(&self) -> RecordFormat {
        self.format.unwrap_or_else(|| match self.output.as_deref().and_then(Format::of_path) {
            Some(Format::Jsonl) => RecordFormat::Jsonl,
            Some(Format::Tsv) => RecordFormat::Tsv,
            _ => RecordFormat::Csv,
        })
    }
}

/// Writes records about the rows of a data set. Each starts with its row's id.
pub(crate) struct Records<'a> {
    format: RecordFormat,
    data: &'a Dataset,
    label_names: &'a [String],
    /// Each label's name as a JSON string, escaped once and not once per row.
    json_names: Vec<String>,
}

/// One value of a record.
#[derive(Clone, Copy)]
pub(crate) enum Field<'a> {
    Label(usize),
    Labels(&'a [usize]),
    Score(f32),
    /// One per label: a column each in CSV, and an object in JSON.
    Scores(&'a [f32]),
}

impl<'a> Records<'a> {
    pub(crate) fn new(format: RecordFormat, data: &'a Dataset, label_names: &'a [String]) -> Self {
        let json_names = label_names.iter().map(|name| serde_json::json!(name).to_string());
        Self { format, data, label_names, json_names: json_names.collect() }
    }

    /// Writes `id` and then `columns`, if the format has a header.
    pub(crate) fn write_header(
        &self,
        out: &mut dyn Write,
        columns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> io::Result<()> {
        let Some(separator) = self.separator() else { return Ok(()) };
        let mut line = b"id".to_vec();
        for column in columns {
            line.push(separator);
            push_csv_cell(column.as_ref(), &mut line);
        }
        line.push(b'\n');
        out.write_all(&line)
    }

    /// Renders `count` records of about `width` values in parallel, and writes them in order.
    pub(crate) fn write(
        out: &mut dyn Write,
        count: usize,
        width: usize,
        render: impl Fn(usize, &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        let chunk = CHUNK_FIELDS.div_ceil(width);
        let mut buffers = vec![Vec::new(); CHUNKS_PER_ROUND.min(count.div_ceil(chunk))];
        for round in (0..count).step_by(chunk * CHUNKS_PER_ROUND) {
            buffers.par_iter_mut().enumerate().for_each(|(index, buffer)| {
                let start = round + index * chunk;
                buffer.clear();
                (start..count.min(start + chunk)).for_each(|record| render(record, buffer));
            });
            buffers.iter().try_for_each(|buffer| out.write_all(buffer))?;
        }
        Ok(())
    }

    /// Appends one line about `row`. The keys are for JSON, and need no escaping.
    pub(crate) fn render(&self, line: &mut Vec<u8>, row: usize, fields: &[(&str, Field<'_>)]) {
        match self.separator() {
            Some(separator) => self.render_cells(line, row, fields, separator),
            None => self.render_object(line, row, fields),
        }
        line.push(b'\n');
    }

    fn separator(&self) -> Option<u8> {
        match self.format {
            RecordFormat::Csv => Some(b','),
            RecordFormat::Tsv => Some(b'\t'),
            RecordFormat::Jsonl => None,
        }
    }

    fn render_cells(
        &self,
        line: &mut Vec<u8>,
        row: usize,
        fields: &[(&str, Field<'_>)],
        separator: u8,
    ) {
        push_csv_cell(&self.data.id(row), line);
        for (_, field) in fields {
            line.push(separator);
            match *field {
                Field::Label(label) => push_csv_cell(&self.label_names[label], line),
                Field::Labels(labels) => {
                    let names: Vec<&str> = labels.iter().map(|&l| &*self.label_names[l]).collect();
                    push_csv_cell(&join_tags(&names), line);
                }
                Field::Score(score) => push_json(line, score),
                Field::Scores(scores) => push_list(line, scores, separator, push_json),
            }
        }
    }

    fn render_object(&self, line: &mut Vec<u8>, row: usize, fields: &[(&str, Field<'_>)]) {
        let push_name = |line: &mut Vec<u8>, label: usize| {
            line.extend(self.json_names[label].as_bytes());
        };
        line.extend(br#"{"id":"#);
        match self.data.id_column() {
            Some(_) => push_json(line, self.data.id(row)),
            None => line.extend(self.data.id(row).as_bytes()),
        }
        for (key, field) in fields {
            [r#",""#, key, r#"":"#].iter().for_each(|part| line.extend(part.as_bytes()));
            match *field {
                Field::Label(label) => push_name(line, label),
                Field::Labels(labels) => {
                    line.push(b'[');
                    push_list(line, labels.iter().copied(), b',', push_name);
                    line.push(b']');
                }
                Field::Score(score) => push_json(line, score),
                Field::Scores(scores) => {
                    line.push(b'{');
                    push_list(line, scores.iter().enumerate(), b',', |line, (label, score)| {
                        push_name(line, label);
                        line.push(b':');
                        push_json(line, score);
                    });
                    line.push(b'}');
                }
            }
        }
        line.push(b'}');
    }
}

fn push_list<T>(
    line: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    separator: u8,
    push_item: impl Fn(&mut Vec<u8>, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            line.push(separator);
        }
        push_item(line, item);
    }
}

/// A number comes out in the shortest form that reads back the same.
fn push_json(line: &mut Vec<u8>, value: impl Serialize) {
    serde_json::to_writer(line, &value).expect("numbers and strings can be written to memory");
}
