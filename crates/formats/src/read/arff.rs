//! ARFF. Its numeric and nominal attributes are parsed in parallel, straight into one block.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use mlc_io_arff::{Header, Kind, Row, RowParser, Value, find_mulan_xml};
use mlc_matrix::{Dense, Sparse};
use rayon::prelude::*;

use super::header::loosely;
use super::source::Source;
use super::text::{Chunk, numbered_lines, pieces, rows_per_job};
use crate::column::{Column, Values};
use crate::error::{Error, ReadError, counted, quoted};
use crate::format::Format;
use crate::limits;
use crate::numbers::Numbers;
use crate::strings::Strings;
use crate::table::{Declared, Table};

pub(super) struct Parser {
    rows: RowParser,
    /// For each attribute, its position in the block or among the texts.
    slots: Vec<u32>,
    numbers: usize,
    texts: usize,
    declared: Declared,
    /// Where the rows start in the first chunk, and on which line.
    body: Option<(usize, usize)>,
}

/// What one job read, apart from the cells that it wrote in place.
struct Part {
    sparse: Sparse<f64>,
    texts: Vec<Strings>,
    weighted_rows: usize,
}

fn is_text(kind: &Kind) -> bool {
    matches!(kind, Kind::String | Kind::Date(_))
}

impl Parser {
    pub(super) fn start(chunk: &Chunk, path: &Path) -> Result<Option<Self>, ReadError> {
        let mut rest = chunk.text.as_bytes();
        let (mut header, data_line) =
            match Header::read(&mut rest) {
                Ok(read) => read,
                Err(mlc_io_arff::Error::Syntax {
                    problem: mlc_io_arff::Problem::NoData, ..
                }) if !chunk.is_last => return Ok(None),
                Err(mlc_io_arff::Error::Syntax { line, problem }) => {
                    return Err(ReadError::at(line, problem.to_string()));
                }
                Err(other) => return Err(ReadError::new(other.to_string())),
            };
        let body = chunk.text.len() - rest.len();
        match chunk.text[body..].lines().find(|line| RowParser::is_row(line)) {
            Some(first_row) => keep_long_integers(&mut header, first_row),
            None if !chunk.is_last => return Ok(None),
            None => {}
        }
        let (mut numbers, mut texts) = (0, 0);
        let slot = |attribute: &mlc_io_arff::Attribute| {
            let count = if is_text(&attribute.kind) { &mut texts } else { &mut numbers };
            *count += 1;
            *count as u32 - 1
        };
        let slots = header.attributes.iter().map(slot).collect();
        let declared = declared(&header, path).unwrap_or_else(Declared::Broken);
        let (rows, body) = (RowParser::new(header), Some((body, data_line + 1)));
        Ok(Some(Self { rows, slots, numbers, texts, declared, body }))
    }

    pub(super) fn parse(&mut self, chunk: &Chunk) -> Result<Table, ReadError> {
        let (start, first_line) = self.body.take().unwrap_or((0, chunk.first_line));
        let body = &chunk.text[start..];
        let lines: Vec<_> =
            numbered_lines(body, first_line).filter(|(_, line)| RowParser::is_row(line)).collect();
        let rows = lines.len();
        // Text too short for its cells has a broken row, which must be found before they are allocated.
        let is_dense = rows * self.slots.len() <= body.len()
            && !lines.iter().any(|(_, line)| line.trim_ascii_start().starts_with('{'));
        limits::check_dense(rows, if is_dense { self.slots.len() } else { self.texts })?;
        let mut dense = Dense::zeros(rows, if is_dense { self.numbers } else { 0 });
        let per_job = rows_per_job(rows, body.len());
        let jobs = lines.par_chunks(per_job).zip(pieces(dense.as_mut_slice(), rows, per_job));
        let parts: Vec<_> = jobs.map(|(lines, dense)| self.parse_part(lines, dense)).collect();

        let (mut sparse, mut texts) = (Vec::new(), vec![Strings::default(); self.texts]);
        let mut weighted_rows = 0;
        for part in parts {
            let part = part?;
            sparse.push(part.sparse);
            texts.iter_mut().zip(&part.texts).for_each(|(all, more)| all.append(more));
            weighted_rows += part.weighted_rows;
        }
        let block = if is_dense {
            Numbers::Dense(dense)
        } else {
            Numbers::Sparse(Sparse::stacked(self.numbers, sparse))
        };
        let weights = || format!("the weights of {} are not used", counted(weighted_rows, "row"));
        Ok(Table {
            rows,
            columns: self.columns(texts),
            block: Some(Arc::new(block)),
            declared: self.declared.clone(),
            lines: lines.iter().map(|&(line, _)| line).collect(),
            format: Some(Format::Arff),
            notes: (weighted_rows > 0).then(weights).into_iter().collect(),
            ..Table::default()
        })
    }

    fn columns(&self, mut texts: Vec<Strings>) -> Vec<Column> {
        let column = |(attribute, &slot): (&mlc_io_arff::Attribute, &u32)| {
            let col = slot as usize;
            let values = match &attribute.kind {
                Kind::Numeric => Values::Block { col, levels: None },
                Kind::Nominal(levels) => Values::Block { col, levels: Some(levels.clone()) },
                Kind::String | Kind::Date(_) => Values::Text(std::mem::take(&mut texts[col])),
            };
            Column::new(&attribute.name, values)
        };
        self.rows.header().attributes.iter().zip(&self.slots).map(column).collect()
    }

    /// Parses `lines` into `dense` or, if that is empty, into the part's sparse rows.
    fn parse_part(&self, lines: &[(usize, &str)], dense: &mut [f64]) -> Result<Part, ReadError> {
        let (sparse, texts) = (Sparse::new(self.numbers), vec![Strings::default(); self.texts]);
        let (mut part, mut row) = (Part { sparse, texts, weighted_rows: 0 }, Row::default());
        let (width, attributes) = (dense.len() / lines.len(), &self.rows.header().attributes);
        for (at, &(line, text)) in lines.iter().enumerate() {
            self.rows
                .parse(text, &mut row)
                .map_err(|problem| ReadError::at(line, problem.to_string()))?;
            let numbers = row.values().filter_map(|(index, value)| {
                let slot = self.slots[index];
                match value {
                    Value::Number(number) => Some((slot, number)),
                    Value::Nominal(position) => Some((slot, f64::from(position as u32))),
                    Value::Missing => {
                        (!is_text(&attributes[index].kind)).then_some((slot, f64::NAN))
                    }
                    Value::Text(text) => {
                        part.texts[slot as usize].push(text);
                        None
                    }
                }
            });
            if width > 0 {
                let cells = &mut dense[at * width..][..width];
                numbers.for_each(|(col, number)| cells[col as usize] = number);
            } else {
                part.sparse.push_row(numbers);
            }
            part.texts
                .iter_mut()
                .filter(|texts| texts.len() == at)
                .for_each(|texts| texts.push(""));
            part.weighted_rows += usize::from(row.weight().is_some());
        }
        Ok(part)
    }
}

/// Reads as text each attribute whose first value is a whole number that a float would round.
fn keep_long_integers(header: &mut Header, first_row: &str) {
    let is_long = |word: &&str| word.len() > 15 && word.bytes().all(|byte| byte.is_ascii_digit());
    let words = first_row.split([',', ' ', '\t', '}']).filter(is_long);
    let long: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
    let mut row = Row::default();
    if !long.is_empty() && RowParser::new(header.clone()).parse(first_row, &mut row).is_ok() {
        for (index, value) in row.values() {
            if matches!(value, Value::Number(number) if long.contains(&number)) {
                header.attributes[index].kind = Kind::String;
            }
        }
    }
}

/// The columns that a Mulan XML file beside the data names, or else MEKA's `-C`.
fn declared(header: &Header, path: &Path) -> Result<Declared, String> {
    let names: Vec<&str> = header.attributes.iter().map(|column| column.name.as_str()).collect();
    if let Some(xml) = find_mulan_xml(path)
        && let Some(columns) =
            listed_in(&xml, &names).map_err(|error| match error.in_file(&xml) {
                Error::Io { source, .. } => format!("cannot read {}: {source}", xml.display()),
                other => other.to_string(),
            })?
    {
        return Ok(Declared::Columns(columns));
    }
    let marked = header.meka_labels().map_err(|error| error.to_string())?;
    Ok(marked.map_or(Declared::Nothing, |columns| Declared::Columns(columns.collect())))
}

/// The columns of `table` that a Mulan XML file names, in the table's order.
///
/// # Errors
/// [`Error::Io`], or [`Error::Content`] if it is no such file, or names a column that is not there.
pub fn mulan_columns(xml: &Path, table: &Table) -> Result<Vec<usize>, Error> {
    let not_mulan = || ReadError::new(mlc_io_arff::Error::NotMulan.to_string());
    listed_in(xml, &table.names().collect::<Vec<_>>())
        .and_then(|columns| columns.ok_or_else(not_mulan))
        .map_err(|error| error.in_file(xml))
}

/// `None` for XML that is about something else.
fn listed_in(xml: &Path, names: &[&str]) -> Result<Option<Vec<usize>>, ReadError> {
    let bytes = Source::open(xml)?.into_bytes()?;
    // XML declares its own encoding, and Mulan's older files are often Latin-1.
    let declaration = String::from_utf8_lossy(&bytes[..bytes.len().min(80)]);
    let encoding =
        (declaration.split_once("encoding=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1)))
            .and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()))
            .map_or(encoding_rs::UTF_8, encoding_rs::Encoding::output_encoding);
    let labels = match mlc_io_arff::read_mulan_xml(encoding.decode(&bytes).0.trim_start()) {
        Ok(labels) => labels,
        Err(mlc_io_arff::Error::NotMulan) => return Ok(None),
        Err(error) => return Err(ReadError::new(error.to_string())),
    };
    let column_of: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let find = |label: &String| {
        let alike = || names.iter().position(|name| loosely(name) == loosely(label));
        (column_of.get(label.as_str()).copied().or_else(alike)).ok_or_else(|| {
            ReadError::new(format!("it names {}, but no column is called that", quoted(label)))
        })
    };
    let mut columns = labels.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    columns.sort_unstable();
    columns.dedup();
    Ok(Some(columns))
}
