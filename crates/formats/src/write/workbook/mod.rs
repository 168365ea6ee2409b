//! Excel workbooks: new ones, and old ones with further columns.

mod cells;
mod new;
mod package;
mod patch;
mod xml;

use std::io::Write;
use std::path::Path;

use self::package::Package;
use crate::column::Column;
use crate::error::WriteError;
use crate::format::{Format, extensions};
use crate::original::Placement;
use crate::table::Table;

pub(super) use self::new::Writer;

/// Writes the workbook again with the `added` columns. If only its table can be written, it says so
/// and returns `false`.
pub(super) fn write_back(
    table: &Table,
    placement: &Placement,
    added: &[Column],
    output: &mut dyn Write,
    format: Format,
    path: &Path,
    notes: &mut Vec<String>,
) -> Result<bool, WriteError> {
    const LOST: &str = "the table's values, without other sheets, formulas or formatting";
    let Some(mut package) = Package::open(&placement.file).filter(|_| format == Format::Workbook)
    else {
        if std::fs::canonicalize(path)
            .is_ok_and(|path| std::fs::canonicalize(&table.path).is_ok_and(|own| own == path))
        {
            return Err(format!("that would replace the workbook by {LOST}").into());
        }
        notes.push(format!("the new file has {LOST}; only .xlsx to .xlsx keeps those"));
        return Ok(false);
    };
    let extension = if package.has_macros()? { "xlsm" } else { "xlsx" };
    if ["xlsm", "xlsx"].iter().any(|&named| named != extension && named == extensions(path).0) {
        return Err(format!(
            "Excel would open this workbook only under a name that ends in .{extension}"
        )
        .into());
    }
    if patch::add_columns(&mut package, table, placement, added)? {
        notes.push(
            "the new columns could not join the sheet's table or filter; select whole rows before \
             sorting, or they will part from their rows"
                .to_owned(),
        );
    }
    if package.is_signed() {
        notes.push("the workbook's digital signature no longer holds".to_owned());
    }
    package.write(output)?;
    Ok(true)
}
