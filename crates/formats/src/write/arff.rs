//! ARFF, with the declared columns marked by MEKA's `-C`.

use std::io::Write;

use mlc_io_arff::{Attribute, Header, Kind, Value, Writer};

use crate::cell::Cell;
use crate::column::Values;
use crate::error::WriteError;
use crate::table::{Declared, Table};

pub(super) fn write(table: &Table, output: &mut dyn Write) -> Result<(), WriteError> {
    if table.columns.is_empty() {
        return Err("it has no columns".to_owned().into());
    }
    let attribute =
        |(col, name): (usize, &str)| Attribute { name: name.to_owned(), kind: kind(table, col) };
    let header = Header {
        relation: relation(table),
        attributes: table.names().enumerate().map(attribute).collect(),
    };
    write_rows(table, &header, output).map_err(|error| match error {
        mlc_io_arff::Error::Io(error) => error.into(),
        other => other.to_string().into(),
    })
}

fn relation(table: &Table) -> String {
    let Declared::Columns(marked) = &table.declared else { return "data".to_owned() };
    let (count, width) = (marked.len(), table.columns.len());
    if count > 0 && marked.iter().copied().eq(0..count) {
        format!("data: -C {count}")
    } else if count > 0 && marked.iter().copied().eq(width.saturating_sub(count)..width) {
        format!("data: -C -{count}")
    } else {
        "data".to_owned()
    }
}

fn kind(table: &Table, col: usize) -> Kind {
    let is_number = |(_, cell): (usize, Cell<'_>)| match cell {
        Cell::Int(whole) => whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS,
        other => matches!(other, Cell::Null | Cell::Float(_)),
    };
    match &table.columns[col].values {
        Values::Block { levels, .. } => levels.clone().map_or(Kind::Numeric, Kind::Nominal),
        Values::Text(_) => Kind::String,
        _ if table.present(col).all(is_number) => Kind::Numeric,
        _ => Kind::String,
    }
}

fn write_rows(
    table: &Table,
    header: &Header,
    output: &mut dyn Write,
) -> Result<(), mlc_io_arff::Error> {
    let mut writer = Writer::new(output, header)?;
    let block = table.block.as_deref();
    let is_sparse = block
        .is_some_and(|block| block.is_sparse() || block.cols() > 100 && block.is_mostly_zero());
    let (mut attribute_of, mut others) =
        (vec![None; block.map_or(0, |block| block.cols())], Vec::new());
    for (at, column) in table.columns.iter().enumerate() {
        match column.values {
            Values::Block { col, .. } => attribute_of[col] = Some(at),
            _ => others.push(at),
        }
    }
    let kind = |at: usize| &header.attributes[at].kind;
    for row in 0..table.rows {
        let cell = |&at: &usize| match table.written(row, at) {
            cell if cell.is_null() || *kind(at) == Kind::Numeric => cell,
            other => Cell::Text(other.into_text()),
        };
        let cells: Vec<Cell<'_>> = others.iter().map(cell).collect();
        let mut values: Vec<_> = others.iter().copied().zip(cells.iter().map(value)).collect();
        if let Some(block) = block {
            // Only the stored numbers are visited, so the time does not grow with the width.
            block.for_each_in_row(row, |col, number| {
                values.extend(attribute_of[col].map(|at| match kind(at) {
                    _ if number.is_nan() => (at, Value::Missing),
                    Kind::Numeric => (at, Value::Number(number)),
                    _ => (at, Value::Nominal(number as usize)),
                }));
            });
        }
        values.sort_by_key(|&(at, _)| at);
        if is_sparse {
            values.retain(|(_, value)| !matches!(value, Value::Number(0.0) | Value::Nominal(0)));
            writer.write_sparse(values)?;
        } else {
            writer.write_dense(values.into_iter().map(|(_, value)| value))?;
        }
    }
    Ok(())
}

fn value<'a>(cell: &'a Cell<'_>) -> Value<'a> {
    match cell {
        Cell::Text(text) => Value::Text(text),
        other => other.as_f64().map_or(Value::Missing, Value::Number),
    }
}
