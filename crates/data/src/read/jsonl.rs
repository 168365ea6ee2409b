//! JSON Lines, or one JSON array of objects, from text to a [`Sheet`].
//!
//! Nested objects and lists of numbers become columns such as `user.age` and `embedding.0`.

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::{Deserializer, Value};

use super::Context;
use super::sheet::{Sheet, Syntax};
use super::tags::ITEM;
use crate::error::Fault;
use crate::limits;
use crate::names::match_names;
use crate::strings::Strings;

/// The cells of all rows in the order they were written, which may differ from row to row.
#[derive(Default)]
struct Cells {
    names: Vec<String>,
    column_of: HashMap<String, usize>,
    /// For each column, whether it is the list of tags.
    is_tags: Vec<bool>,
    tags: Vec<String>,
    values: Strings,
    columns: Vec<usize>,
    row_ends: Vec<usize>,
}

pub(super) fn read(text: &str, context: &Context<'_>) -> Result<Sheet<'static>, Fault> {
    let tags = context.options.tags.as_ref().or_else(|| context.training?.layout.tags.as_ref());
    let mut cells = Cells { tags: tags.into_iter().cloned().collect(), ..Cells::default() };
    let text = nan_as_null(text);
    let is_array = text.trim_start().starts_with('[');
    let mut rest = if is_array { &text.trim_start()[1..] } else { &text };
    let (mut lines, mut line, mut counted) = (Vec::new(), 1, 0);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        let start = text.len() - rest.len();
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
        counted = start;
        if is_array && rest.trim_end() == "]" {
            break;
        }
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        match values.next() {
            Some(Ok(Value::Object(row))) => {
                row.into_iter().for_each(|(name, value)| cells.add(name, value));
            }
            Some(Ok(_)) => {
                return Err(Fault::at(line, "each row must be a JSON object, in braces"));
            }
            Some(Err(error)) => return Err(invalid(&error, line)),
            None if is_array => return Err(Fault::at(line, "the JSON array is never closed")),
            None => break,
        }
        rest = &rest[values.byte_offset()..];
        cells.row_ends.push(cells.columns.len());
        lines.push(line);
    }
    cells.into_sheet(lines)
}

fn invalid(error: &serde_json::Error, first_line: usize) -> Fault {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let line =
        if error.is_eof() { first_line } else { first_line + error.line().saturating_sub(1) };
    Fault::at(line, format!("invalid JSON: {cause}"))
}

/// Python writes a missing number as a bare `NaN`, which JSON does not allow.
fn nan_as_null(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let (mut fixed, mut copied) = (String::new(), 0);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        if !in_string && byte == b'N' && at >= copied && text[at..].starts_with("NaN") {
            fixed.extend([&text[copied..at], "null"]);
            copied = at + "NaN".len();
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
    }
    (fixed + &text[copied..]).into()
}

fn as_text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

impl Cells {
    fn add(&mut self, name: String, value: Value) {
        let known = self.column_of.get(&name).copied();
        let is_tags = known.map_or_else(
            || match_names(&self.tags, &[&name]).contains(&Some(0)),
            |col| self.is_tags[col],
        );
        let cell = match value {
            Value::Array(tags) if is_tags => {
                tags.into_iter().map(|tag| format!("{ITEM}{}", as_text(tag))).collect()
            }
            Value::Object(fields) => {
                return fields
                    .into_iter()
                    .for_each(|(key, value)| self.add(format!("{name}.{key}"), value));
            }
            Value::Array(items) if items.iter().any(Value::is_number) => {
                return items
                    .into_iter()
                    .zip(0..)
                    .for_each(|(value, at): (_, usize)| self.add(format!("{name}.{at}"), value));
            }
            Value::Array(items) => items.into_iter().map(as_text).collect::<Vec<_>>().join("; "),
            scalar => as_text(scalar),
        };
        let col = known.unwrap_or_else(|| {
            self.column_of.insert(name.clone(), self.names.len());
            self.names.push(name);
            self.is_tags.push(is_tags);
            self.names.len() - 1
        });
        self.columns.push(col);
        self.values.push(&cell);
    }

    fn into_sheet(self, lines: Vec<usize>) -> Result<Sheet<'static>, Fault> {
        limits::check_dense(lines.len(), self.names.len())?;
        let (mut text, mut bounds) = (String::new(), Vec::new());
        let (mut row, mut start) = (vec![""; self.names.len()], 0);
        for &end in &self.row_ends {
            row.fill("");
            (start..end).for_each(|cell| row[self.columns[cell]] = self.values.get(cell));
            for cell in &row {
                bounds.push(text.len() as u32);
                text.extend([cell, ","]);
            }
            bounds.push(text.len() as u32);
            limits::check("bytes of values", text.len(), limits::FILE_BYTES)?;
            start = end;
        }
        Ok(Sheet { names: self.names, text: text.into(), bounds, syntax: Syntax::Json(lines) })
    }
}
