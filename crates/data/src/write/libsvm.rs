//! Multi-label LIBSVM, which holds only known labels and numbers, and no names.

use std::io::Write;

use mlc_io_arff::Shortest;

use super::Writer;
use crate::error::counted;
use crate::names::Names;
use crate::table::{Unused, Words};
use crate::{Dataset, Format};

pub(super) fn writer<'a>(
    data: &'a Dataset,
    format: Format,
    notes: &mut Vec<String>,
) -> Result<Writer<'a>, String> {
    check(data)?;
    let (table, has_header) = (&*data.table, format == Format::Xc);
    let labels = label_numbers(data, has_header, notes);
    for (_, names) in table.unused().into_iter().filter(|&(why, _)| why != Unused::Ignored) {
        notes.push(format!(
            "LIBSVM has no place for `{}`, which is not a feature",
            names.join("`, `")
        ));
    }
    let first = match *table.number_names {
        _ if has_header => 0,
        Names::Numbered { first, .. } => first.into(),
        Names::Listed(_) => 1,
    };
    let width = table.numbers.cols();
    Ok(Box::new(move |output| {
        if has_header {
            writeln!(output, "{} {width} {}", data.rows(), labels.len())?;
        }
        let (mut line, mut entries) = (Vec::new(), Vec::new());
        for (row, cells) in data.labels.to_dense().iter_rows().enumerate() {
            table.numbers.for_each_in_row(row, |col, value| {
                entries.extend((value != 0.0).then_some((col, value)));
            });
            let positive = labels.iter().zip(cells).filter(|&(_, &cell)| cell == Some(true));
            line.extend(
                positive.map(|(label, _)| label.as_str()).collect::<Vec<_>>().join(",").as_bytes(),
            );
            // An explicit zero fixes the base or the width, and keeps an empty row from being blank.
            let fixes_shape = row == 0 && !has_header;
            let needs_first = fixes_shape && first == 0 || line.is_empty() && entries.is_empty();
            if needs_first && entries.first().is_none_or(|&(col, _)| col > 0) {
                entries.insert(0, (0, 0.0));
            }
            if fixes_shape && entries.last().is_none_or(|&(col, _)| col + 1 < width) {
                entries.push((width - 1, 0.0));
            }
            for (col, value) in entries.drain(..) {
                write!(line, " {}:{}", first + col, Shortest(value))?;
            }
            line.push(b'\n');
            output.write_all(&line)?;
            line.clear();
        }
        Ok(())
    }))
}

fn check(data: &Dataset) -> Result<(), String> {
    let table = &*data.table;
    let unknown = data.labels.unknown_cells();
    let missing = table.numbers.stored().iter().filter(|value| value.is_nan()).count();
    let problem = if unknown > 0 {
        format!(
            "LIBSVM cannot mark a label as unknown, and here are {}",
            counted(unknown, "unknown label")
        )
    } else if missing > 0 {
        format!("LIBSVM would turn {} into 0", counted(missing, "missing value"))
    } else if let Some(column) =
        table.words.iter().find(|word| !matches!(word.content, Words::Unused(..)))
    {
        format!(
            "LIBSVM holds only numbers, and `{}` is not numeric (--ignore leaves it out)",
            column.name
        )
    } else if table.numbers.cols() == 0 {
        "there are no features".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("{problem}; ARFF and CSV can hold it"))
}

/// The labels' names if they are numbers that would read back alike, or else their positions.
fn label_numbers(data: &Dataset, has_header: bool, notes: &mut Vec<String>) -> Vec<String> {
    let names = data.label_names();
    let positions: Vec<String> = (0..names.len()).map(|label| label.to_string()).collect();
    let is_number =
        |name: &String| name.parse::<i64>().is_ok_and(|number| number.to_string() == *name);
    if names == positions || !has_header && names.iter().all(is_number) {
        return names.to_vec();
    }
    let start: Vec<_> =
        names.iter().zip(0..5).map(|(name, number)| format!("{number} is `{name}`")).collect();
    let more = if names.len() > start.len() { ", and so on" } else { "" };
    notes.push(format!("LIBSVM numbers the labels: {}{more}", start.join(", ")));
    positions
}
