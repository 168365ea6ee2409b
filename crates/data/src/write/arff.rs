//! ARFF, with the labels marked by MEKA's `-C`.

use std::io;

use mlc_io_arff::{Attribute, Header, Kind, Value};

use super::Writer;
use super::fields::{Field, Fields};
use crate::grid::Grid;
use crate::table::{Category, Column, Words};
use crate::{Dataset, Format};

pub(super) fn writer<'a>(data: &'a Dataset, notes: &mut Vec<String>) -> Result<Writer<'a>, String> {
    let Fields { fields, names } = Fields::new(data, Format::Arff, notes);
    let relation = match (fields.first(), data.labels.cols()) {
        (None, _) => return Err("it has no columns".to_owned()),
        (_, 0) => "data".to_owned(),
        (Some(Field::Label(_)), labels) => format!("data: -C {labels}"),
        (_, labels) => format!("data: -C -{labels}"),
    };
    let bits = Kind::nominal(["0", "1"]);
    let attribute = |(&field, name): (&Field, &str)| Attribute {
        name: name.to_owned(),
        kind: if let Field::Column(column) = field { kind(data, column) } else { bits.clone() },
    };
    let attributes = fields.iter().zip(names.iter().map(|name| &**name)).map(attribute).collect();
    let header = Header { relation, attributes };
    Ok(Box::new(move |output| {
        write(data, &fields, &header, output).map_err(|error| match error {
            mlc_io_arff::Error::Io(error) => error,
            other => io::Error::other(other),
        })
    }))
}

fn write(
    data: &Dataset,
    fields: &[Field],
    header: &Header,
    output: &mut dyn io::Write,
) -> Result<(), mlc_io_arff::Error> {
    let mut writer = mlc_io_arff::Writer::new(output, header)?;
    let numbers = &data.table.numbers;
    if matches!(numbers, Grid::Dense(_)) && !(numbers.cols() > 100 && numbers.is_mostly_zero()) {
        return (0..data.rows()).try_for_each(|row| {
            writer.write_dense(fields.iter().map(|&field| value(data, row, field)))
        });
    }
    // Only the stored numbers are visited, so the time does not grow with the width.
    let (numeric, others): (Vec<usize>, Vec<usize>) =
        (0..fields.len()).partition(|&at| matches!(fields[at], Field::Column(Column::Number(_))));
    let mut values = Vec::new();
    for row in 0..data.rows() {
        values.extend(others.iter().map(|&at| (at, value(data, row, fields[at]))));
        numbers.for_each_in_row(row, |col, number| {
            values.push((numeric[col], number_value(data, col, number)));
        });
        values.retain(|(_, value)| !matches!(value, Value::Number(0.0) | Value::Nominal(0)));
        values.sort_by_key(|&(at, _)| at);
        writer.write_sparse(values.drain(..))?;
    }
    Ok(())
}

fn kind(data: &Dataset, column: Column) -> Kind {
    match column {
        Column::Number(col) => {
            data.table.answers(col).cloned().map_or(Kind::Numeric, Kind::Nominal)
        }
        Column::Word(at) => match &data.table.words[at].content {
            Words::Category(category) => Kind::nominal(category.levels.iter()),
            Words::Text(_) | Words::Unused(..) => Kind::String,
        },
    }
}

fn value(data: &Dataset, row: usize, field: Field) -> Value<'_> {
    match field {
        Field::Column(Column::Number(col)) => {
            number_value(data, col, data.table.numbers.get(row, col))
        }
        Field::Column(Column::Word(at)) => match &data.table.words[at].content {
            Words::Category(category) if category.codes[row] != Category::MISSING => {
                Value::Nominal(category.codes[row] as usize)
            }
            words if words.cell(row).is_empty() => Value::Missing,
            words => Value::Text(words.cell(row)),
        },
        Field::Label(label) => {
            data.labels[(row, label)].map_or(Value::Missing, |yes| Value::Nominal(yes.into()))
        }
        Field::Tags => Value::Missing,
    }
}

fn number_value(data: &Dataset, col: usize, number: f64) -> Value<'static> {
    match data.table.answers(col) {
        _ if number.is_nan() => Value::Missing,
        Some(_) => Value::Nominal(number as usize),
        None => Value::Number(number),
    }
}
