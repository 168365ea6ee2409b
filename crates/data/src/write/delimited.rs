//! CSV and TSV.

use std::io::{self, Write};

use mlc_io_arff::Shortest;

use super::Writer;
use super::fields::{Field, Fields, tags_of};
use crate::read::NO_TAGS;
use crate::table::Column;
use crate::{Dataset, Format, join_tags, push_csv_cell};

pub(super) fn writer<'a>(
    data: &'a Dataset,
    format: Format,
    notes: &mut Vec<String>,
) -> Result<Writer<'a>, String> {
    let fields = Fields::for_sheet(data, format, notes)?;
    let separator = if format == Format::Tsv { b'\t' } else { b',' };
    let layout = &data.origin.layout;
    // Columns that were known by their positions keep them, and need no header.
    let headerless = layout.headerless == Some(fields.fields.len())
        && layout.tags.is_some() == fields.has_tags();
    Ok(Box::new(move |output| {
        let mut line = Vec::new();
        if !headerless {
            for name in &fields.names {
                push_csv_cell(name, &mut line);
                line.push(separator);
            }
            end_line(&mut line, output)?;
        }
        for row in 0..data.rows() {
            for &field in &fields.fields {
                push_field(data, row, field, &mut line)?;
                line.push(separator);
            }
            end_line(&mut line, output)?;
        }
        Ok(())
    }))
}

/// Writes and clears a line that ends in a spare separator.
fn end_line(line: &mut Vec<u8>, output: &mut dyn Write) -> io::Result<()> {
    line.pop();
    // A row of blank cells would be skipped as an empty line.
    if line.iter().all(|byte| b",\t".contains(byte)) {
        line.insert(0, b'?');
    }
    line.push(b'\n');
    output.write_all(line)?;
    line.clear();
    Ok(())
}

fn push_field(data: &Dataset, row: usize, field: Field, line: &mut Vec<u8>) -> io::Result<()> {
    match field {
        Field::Column(Column::Number(col)) if data.table.answers(col).is_none() => {
            match data.table.numbers.get(row, col) {
                0.0 => line.push(b'0'),
                number if number.is_nan() => {}
                number => write!(line, "{}", Shortest(number))?,
            }
        }
        Field::Column(column) => push_csv_cell(&data.table.cell(row, column), line),
        Field::Label(label) => {
            line.push(data.labels[(row, label)].map_or(b'?', |yes| b'0' + u8::from(yes)));
        }
        Field::Tags => {
            push_csv_cell(
                &match tags_of(data, row) {
                    Some(tags) if tags.is_empty() => NO_TAGS.to_owned(),
                    tags => join_tags(&tags.unwrap_or_default()),
                },
                line,
            );
        }
    }
    Ok(())
}
