//! JSON Lines.

use std::io::{self, Write};

use crate::column::Column;
use crate::json_syntax::structure;
use crate::table::Table;

pub(super) fn write(table: &Table, output: &mut dyn Write) -> io::Result<()> {
    let keys: Vec<String> = table.names().map(serde_json::to_string).collect::<Result<_, _>>()?;
    let mut line = Vec::new();
    for row in 0..table.rows {
        line.clear();
        line.push(b'{');
        for (col, key) in keys.iter().enumerate() {
            line.extend((col > 0).then_some(b','));
            line.extend(key.as_bytes());
            line.push(b':');
            serde_json::to_writer(&mut line, &table.written(row, col))?;
        }
        line.extend(b"}\n");
        output.write_all(&line)?;
    }
    Ok(())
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
