//! JSON Lines.

use serde_json::{Map, Value};

use super::Writer;
use super::fields::{Field, Fields, tags_of};
use crate::read::NO_TAGS;
use crate::table::Column;
use crate::{Dataset, Format};

pub(super) fn writer<'a>(data: &'a Dataset, notes: &mut Vec<String>) -> Result<Writer<'a>, String> {
    let Fields { fields, names } = Fields::for_sheet(data, Format::Jsonl, notes)?;
    Ok(Box::new(move |output| {
        for row in 0..data.rows() {
            let values = fields.iter().map(|&field| value(data, row, field));
            let object: Map<_, _> = names.iter().map(|name| name.to_string()).zip(values).collect();
            writeln!(output, "{}", Value::Object(object))?;
        }
        Ok(())
    }))
}

fn value(data: &Dataset, row: usize, field: Field) -> Value {
    match field {
        Field::Column(Column::Number(col)) => match data.table.numbers.get(row, col) {
            number if number.is_nan() => Value::Null,
            number if data.table.answers(col).is_some() => (number == 1.0).into(),
            number if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
            number => number.into(),
        },
        Field::Column(column) => {
            Some(data.table.cell(row, column)).filter(|cell| !cell.is_empty()).into()
        }
        Field::Label(label) => data.labels[(row, label)].into(),
        Field::Tags => match tags_of(data, row) {
            Some(tags) if tags.is_empty() => NO_TAGS.into(),
            tags => tags.unwrap_or_default().into(),
        },
    }
}
