//! JSON Lines.

use std::io::{self, Write};

use serde_json::json;

use super::lines::{push_json, write_rows};
use crate::column::Column;
use crate::json_syntax::structure;
use crate::table::Table;

/// The last columns of a table, which go into an object of their own.
pub(super) struct Nest {
    /// What their names start with. The object's keys are without it.
    pub(super) prefix: String,
    pub(super) key: String,
}

pub(super) fn write(table: &Table, nest: Option<&Nest>, output: &mut dyn Write) -> io::Result<()> {
    let inner = |name| str::strip_prefix(name, &nest?.prefix);
    let outer = table
        .columns
        .iter()
        .rposition(|column| inner(&column.name).is_none())
        .map_or(0, |last| last + 1);
    let lead_in = |(col, name): (usize, _)| {
        let comma = if col > 0 { "," } else { "" };
        match nest.zip(inner(name)).filter(|_| col >= outer) {
            Some((nest, name)) if col == outer => {
                format!("{comma}{}:{{{}:", json!(nest.key), json!(name))
            }
            Some((_, name)) => format!("{comma}{}:", json!(name)),
            None => format!("{comma}{}:", json!(name)),
        }
    };
    let lead_ins: Vec<String> = table.names().enumerate().map(lead_in).collect();
    let end = if outer < lead_ins.len() { "}}\n" } else { "}\n" };
    write_rows(table, output, |row, line| {
        line.push(b'{');
        for (col, lead_in) in lead_ins.iter().enumerate() {
            line.extend(lead_in.as_bytes());
            match table.single(row, col) {
                Some(number) => push_json(&number, line),
                None => push_json(&table.verbatim(row, col), line),
            }
        }
        line.extend(end.as_bytes());
    })
}

/// Copies each row's members, and changes only those of the `added` columns.
pub(super) fn write_back<'a>(
    table: &Table,
    objects: impl Iterator<Item = &'a str>,
    added: &[Column],
    as_array: bool,
    output: &mut dyn Write,
) -> io::Result<()> {
    output.write_all(if as_array { b"[\n" } else { b"" })?;
    for (row, object) in objects.enumerate() {
        let mut members: Vec<String> = members(object).map(str::to_owned).collect();
        let keys: Vec<Option<String>> = members.iter().map(|member| key_of(member)).collect();
        for column in added {
            let (key, value) = (
                serde_json::to_string(&column.name)?,
                serde_json::to_string(&column.values.get(row))?,
            );
            match keys.iter().rposition(|key| key.as_ref() == Some(&column.name)) {
                Some(at) => members[at] = format!("{key}:{value}"),
                None => members.push(format!("{key}:{value}")),
            }
        }
        // Line ends stand only between tokens, and a row must stay on one line.
        let joined = members.join(",");
        let line: String = joined.split(['\n', '\r']).map(str::trim_ascii).collect();
        writeln!(output, "{{{line}}}{}", if as_array && row + 1 < table.rows { "," } else { "" })?;
    }
    output.write_all(if as_array { b"]\n" } else { b"" })
}

/// The text of each `"key": value` of an object.
fn members(object: &str) -> impl Iterator<Item = &str> {
    let ends =
        structure(object).filter(|&(_, byte, depth)| depth == 0 || byte == b',' && depth == 1);
    let mut start = 1;
    let members = ends.map(move |(end, ..)| &object[std::mem::replace(&mut start, end + 1)..end]);
    members.filter(|member| !member.trim_ascii().is_empty())
}

fn key_of(member: &str) -> Option<String> {
    serde_json::Deserializer::from_str(member).into_iter().next()?.ok()
}
