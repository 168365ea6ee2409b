//! Multi-label LIBSVM, which holds only lists and numbers, and no names.

use std::io::Write;

use mlc_io_arff::Shortest;

use crate::error::{WriteError, counted};
use crate::table::{Declared, Table};

/// The block's columns are the indices. Without `has_index_zero`, column 0 must be empty.
pub(super) fn write(
    table: &Table,
    with_header: bool,
    output: &mut dyn Write,
) -> Result<(), WriteError> {
    let (Some(block), Declared::Lists { lists, count, has_index_zero }, []) =
        (&table.block, &table.declared, &table.columns[..])
    else {
        return Err("LIBSVM holds only numbered labels and numbered features".to_owned().into());
    };
    let (first, width) = (usize::from(!(with_header || *has_index_zero)), block.cols());
    if width <= first {
        return Err("there are no features".to_owned().into());
    }
    if let missing @ 1.. = block.count_stored(f64::is_nan) {
        let missing = counted(missing, "missing value");
        return Err(format!("LIBSVM would turn {missing} into 0; ARFF and CSV can hold it").into());
    }
    if with_header {
        let highest = || lists.iter().flatten().max().map_or(0, |&label| label as usize + 1);
        writeln!(output, "{} {width} {}", table.rows, count.unwrap_or_else(highest))?;
    }
    let (mut line, mut entries) = (Vec::new(), Vec::new());
    for (row, list) in lists.iter().enumerate() {
        block.for_each_in_row(row, |col, value| {
            entries.extend((value != 0.0).then_some((col, value)));
        });
        line.extend(list.iter().map(i64::to_string).collect::<Vec<_>>().join(",").as_bytes());
        // An explicit zero fixes the base or the width, and keeps an empty row from being blank.
        let fixes_shape = row == 0 && !with_header;
        let needs_first = fixes_shape && first == 0 || line.is_empty() && entries.is_empty();
        if needs_first && entries.first().is_none_or(|&(col, _)| col > first) {
            entries.insert(0, (first, 0.0));
        }
        if fixes_shape && entries.last().is_none_or(|&(col, _)| col + 1 < width) {
            entries.push((width - 1, 0.0));
        }
        for (col, value) in entries.drain(..) {
            write!(line, " {col}:{}", Shortest(value))?;
        }
        line.push(b'\n');
        output.write_all(&line)?;
        line.clear();
    }
    Ok(())
}
