//! JSON Lines, or one JSON array of objects. Each key of a row is a column.

mod inner_rows;

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Deserializer;

use self::inner_rows::{Fields, inner_rows};
use super::header::Expected;
use super::options::ReadOptions;
use super::text::Chunk;
use crate::cell::Cell;
use crate::column::{Column, Values};
use crate::error::ReadError;
use crate::format::Format;
use crate::json_syntax::structure;
use crate::original::Original;
use crate::table::Table;

#[derive(Default)]
pub(super) struct Parser {
    /// The keys so far. A batch has those of earlier batches too.
    names: Vec<String>,
    column_of: HashMap<String, usize>,
    is_array: Option<bool>,
    is_closed: bool,
}

/// For each key, the rows that have it and its values there.
type Columns = Vec<(Vec<u32>, Vec<Cell<'static>>)>;

impl Parser {
    pub(super) fn parse(
        &mut self,
        chunk: &Chunk,
        options: &ReadOptions,
    ) -> Result<(Table, usize), ReadError> {
        let (text, is_top) = (chunk.text.as_str(), self.is_array.is_none());
        let is_array = *self.is_array.get_or_insert_with(|| text.trim_start().starts_with('['));
        let mut rest = if is_top && is_array { &text.trim_start()[1..] } else { text };
        let mut columns: Columns = vec![Default::default(); self.names.len()];
        let (mut lines, mut spans) = (Vec::new(), Vec::new());
        let (mut line, mut counted) = (chunk.first_line, 0);
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            let start = text.len() - rest.len();
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
            counted = start;
            if is_array && rest.trim_end() == "]" {
                (self.is_closed, rest) = (true, "");
            }
            if rest.is_empty() {
                break;
            }
            let (fields, length) = match first_value(rest) {
                Ok((Cell::Object(fields), length)) => (fields, length),
                Ok(_) => {
                    return Err(ReadError::at(line, "each row must be a JSON object, in braces"));
                }
                Err(error) if error.is_eof() && !chunk.is_last => break,
                Err(error) => return Err(invalid(&error, line)),
            };
            rest = &rest[length..];
            let is_alone = self.names.is_empty() && !is_array && rest.trim_start().is_empty();
            if is_alone && let Some(rows) = inner_rows(&fields, &Expected::new(options)) {
                for fields in rows {
                    self.push(fields, lines.len(), &mut columns);
                    lines.push(line);
                }
                continue;
            }
            self.push(take_all(fields), lines.len(), &mut columns);
            lines.push(line);
            spans.push(start..start + length);
        }
        if is_array && chunk.is_last && !self.is_closed {
            return Err(ReadError::at(line, "the JSON array is never closed"));
        }
        let column = |(name, (rows, cells)): (&String, (Vec<u32>, _))| match rows.len() {
            all if all == lines.len() => Column::new(name, Values::Cells(cells)),
            _ => Column::new(name, Values::Scattered { rows, cells }),
        };
        let columns = self.names.iter().zip(columns).map(column).collect();
        let mut table = Table {
            rows: lines.len(),
            columns,
            lines,
            format: Some(Format::Jsonl),
            ..Table::default()
        };
        if spans.len() == table.rows {
            table.original = Original::Json { text: chunk.text.clone(), spans, is_array };
        }
        Ok((table, text.len() - rest.len()))
    }

    /// Adds a row. Of a key that it has twice, the last value counts.
    fn push(&mut self, fields: Vec<(String, Cell<'static>)>, row: usize, columns: &mut Columns) {
        for (name, cell) in fields {
            let col = *self.column_of.entry(name).or_insert_with_key(|name| {
                self.names.push(name.clone());
                columns.push(Default::default());
                columns.len() - 1
            });
            let (rows, cells) = &mut columns[col];
            if rows.pop_if(|last| *last as usize == row).is_some() {
                cells.pop();
            }
            rows.push(row as u32);
            cells.push(cell);
        }
    }
}

fn take_all(mut fields: Arc<Fields>) -> Vec<(String, Cell<'static>)> {
    Arc::make_mut(&mut fields).iter_mut().map(std::mem::take).collect()
}

/// The value that `text` starts with, and its length.
fn first_value(text: &str) -> Result<(Cell<'static>, usize), serde_json::Error> {
    let mut values = Deserializer::from_str(text).into_iter();
    let error = match values.next().unwrap_or(Ok(Cell::Null)) {
        Ok(value) => return Ok((value, values.byte_offset())),
        Err(error) => error,
    };
    // Python writes these bare words, which JSON does not allow.
    const WORDS: [(&str, &str); 3] =
        [("NaN", "null"), ("Infinity", r#""Infinity""#), ("-Infinity", r#""-Infinity""#)];
    let (mut valid, mut copied, mut end) = (String::new(), 0, 0);
    for (at, ..) in structure(text) {
        let rest = &text.as_bytes()[at..];
        let found = WORDS.iter().find(|(word, _)| rest.starts_with(word.as_bytes()));
        if let Some(&(word, replacement)) = found.filter(|_| at >= copied) {
            valid.extend([&text[copied..at], replacement]);
            copied = at + word.len();
        }
        end = at + 1;
    }
    let Some(rest) = text.get(copied..end).filter(|_| copied > 0) else { return Err(error) };
    Ok((serde_json::from_str(&(valid + rest))?, end))
}

fn invalid(error: &serde_json::Error, first_line: usize) -> ReadError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let line =
        if error.is_eof() { first_line } else { first_line + error.line().saturating_sub(1) };
    ReadError::at(line, format!("invalid JSON: {cause}"))
}
