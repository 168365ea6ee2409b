//! fastText's lines.

use std::io::Write;

use crate::cell::Cell;
use crate::error::WriteError;
use crate::format::FASTTEXT_PREFIX;
use crate::table::{Declared, Table};

pub(super) fn write(table: &Table, output: &mut dyn Write) -> Result<(), WriteError> {
    let (&Declared::Tags(labels), 2) = (&table.declared, table.columns.len()) else {
        return Err("fastText holds only one text and its labels".to_owned().into());
    };
    for row in 0..table.rows {
        if let Cell::List(labels) = table.cell(row, labels) {
            labels.iter().try_for_each(|label| write!(output, "{FASTTEXT_PREFIX}{label} "))?;
        }
        writeln!(output, "{}", table.cell(row, 1 - labels))?;
    }
    Ok(())
}
