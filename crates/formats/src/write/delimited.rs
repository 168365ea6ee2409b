//! CSV and TSV.

use std::io::{self, Write};

use super::lines::{push_json, write_rows};
use crate::cell::Cell;
use crate::column::Column;
use crate::original::{Delimited, raw_cell};
use crate::quoting::push_csv_cell;
use crate::table::Table;

fn push_cell(cell: Cell<'_>, line: &mut Vec<u8>) {
    match cell {
        Cell::Null => {}
        Cell::Float(0.0) => line.push(b'0'),
        Cell::Int(_) | Cell::Float(_) => _ = write!(line, "{cell}"),
        other => push_csv_cell(&other.into_text(), line),
    }
}

pub(super) fn write(
    table: &Table,
    separator: u8,
    with_header: bool,
    output: &mut dyn Write,
) -> io::Result<()> {
    let push_line = |line: &mut Vec<u8>, push: &dyn Fn(usize, &mut Vec<u8>)| {
        let start = line.len();
        for col in 0..table.columns.len() {
            line.extend((col > 0).then_some(separator));
            push(col, line);
        }
        // A lone blank cell would be an empty line, which most readers skip.
        line.extend(if line.len() == start { &b"\"\"\n"[..] } else { b"\n" });
    };
    if with_header {
        let mut line = Vec::new();
        push_line(&mut line, &|col, line| push_csv_cell(&table.columns[col].name, line));
        output.write_all(&line)?;
    }
    write_rows(table, output, |row, line| {
        push_line(line, &|col, line| match table.single(row, col) {
            Some(number) => push_json(&number, line),
            None => push_cell(table.verbatim(row, col), line),
        });
    })
}

/// Copies the text, and changes only the cells of the `added` columns.
pub(super) fn write_back(
    table: &Table,
    csv: &Delimited,
    added: &[Column],
    output: &mut dyn Write,
) -> io::Result<()> {
    let text = csv.text.as_str();
    let mut replaced = vec![None; csv.width];
    let mut new = Vec::new();
    for column in added {
        match table.position(&column.name) {
            Some(col) => replaced[col] = Some(column),
            None => new.push(column),
        }
    }
    let newline = match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        _ => "\n",
    };
    let mut line: Vec<u8> = if csv.needs_mark { "\u{feff}".into() } else { Vec::new() };
    let mut copied = 0;
    let header = csv.header.iter().map(|bounds| (None, &bounds[..]));
    for (row, bounds) in header.chain((0..table.rows).map(|row| (Some(row), csv.row(row)))) {
        let start = bounds[0] as usize;
        if csv.is_whole {
            line.extend(&text.as_bytes()[copied..start]);
        }
        let own = bounds.len() - 1;
        let mut ended = false;
        for col in 0..own {
            // A row may lack nameless cells at its end. Their bounds lie past its line.
            ended |=
                col > 0 && text.as_bytes().get(bounds[col] as usize - 1) != Some(&csv.separator);
            line.extend((col > 0).then_some(csv.separator));
            match row.zip(replaced[col]) {
                Some((row, column)) => push_cell(column.values.get(row), &mut line),
                None => line.extend(raw_cell(text, bounds, col).as_bytes()),
            }
            copied = if ended { copied } else { bounds[col + 1] as usize - 1 };
        }
        for column in &new {
            line.push(csv.separator);
            push_cell(
                row.map_or(column.name.as_str().into(), |row| column.values.get(row)),
                &mut line,
            );
        }
        // Blank cells past the table's width are dropped.
        copied += text[copied..].find(['\n', '\r']).unwrap_or(text.len() - copied);
        if !csv.is_whole {
            line.extend(newline.as_bytes());
        }
        output.write_all(&line)?;
        line.clear();
    }
    output.write_all(if csv.is_whole { &text.as_bytes()[copied..] } else { &[] })
}
