//! A data set's columns as cells again, for writing them or reading them under another schema.

use mlc_formats::{Cell, Values};

use crate::dataset::{Dataset, Stored};
use crate::schema::Column;
use crate::values::date_cell;

/// Each column that is not a label, with its position in the schema. A matrix gives many.
///
/// Numbers refer to the data set's matrix of numbers as their block.
pub(crate) fn columns_of(data: &Dataset) -> Vec<(usize, &Column, mlc_formats::Column)> {
    let mut columns = Vec::new();
    for (at, (column, stored)) in data.columns().enumerate() {
        let values = match stored {
            Stored::Labels => continue,
            Stored::Numbers(cols) => {
                columns.extend(cols.zip(column.names()).map(|(col, name)| {
                    let levels = data.origin.answers.get(&col).cloned();
                    (at, column, mlc_formats::Column::new(name, Values::Block { col, levels }))
                }));
                continue;
            }
            Stored::Category(category) => Values::Text(category.cells().collect()),
            Stored::Text(texts) => Values::Text(texts.iter().collect()),
            Stored::Dates(dates) => {
                Values::Cells(dates.iter().map(|&date| date_cell(date)).collect())
            }
            Stored::Vectors(vectors) => {
                Values::Cells(vectors.iter_rows().map(vector_cell).collect())
            }
        };
        columns.push((at, column, mlc_formats::Column::new(&column.name, values)));
    }
    columns
}

fn vector_cell(vector: &[f32]) -> Cell<'static> {
    match vector.iter().all(|value| value.is_nan()) {
        true => Cell::Null,
        false => Cell::Vector(vector.to_vec().into()),
    }
}
