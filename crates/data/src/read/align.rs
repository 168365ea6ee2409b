//! Giving a data set the columns of another's schema, as encoding it needs.

use std::borrow::Cow;
use std::mem::discriminant;
use std::sync::Arc;

use mlc_formats::{Declared, Table, Values};

use super::{named, unnamed};
use crate::cells::columns_of;
use crate::dataset::Dataset;
use crate::error::Error;
use crate::options::ReadOptions;
use crate::schema::{Column, ColumnKind, Schema};
use crate::typed_table::TypedTable;

impl Schema {
    /// The columns of `data` with this schema's names, kinds and order. Spare ones are left out.
    ///
    /// Numbers without names are matched by position.
    pub(crate) fn align<'a>(&self, data: &'a Dataset) -> Result<Cow<'a, TypedTable>, Error> {
        let own = data.schema();
        if own.matrix().is_some() {
            let width = unnamed::check_width(own.numeric_width(), self);
            width.map_err(|fault| fault.in_table(&Table::default()))?;
        }
        let by_position = own.matrix().is_some()
            || self.matrix().is_some() && own.number_names().iter().eq(self.number_names().iter());
        let is_matched = |column: &&Column| !(by_position && column.kind.numeric_width() > 0);
        let (wanted, present) =
            (self.features().filter(is_matched), own.features().filter(is_matched));
        if wanted.clone().count() == present.clone().count()
            && wanted.zip(present).all(|(a, b)| is_alike(a, b))
        {
            return Ok(Cow::Borrowed(&data.table));
        }
        // The rest is rare, so it takes the way of a file.
        let block = Arc::new(data.table.numbers.clone());
        let table = Table::with_block(data.rows(), as_written(data), block, Declared::Nothing)?;
        let options = ReadOptions { skip_labels: true, ..ReadOptions::default() };
        let builder =
            named::read(&table, &options, Some(self)).map_err(|fault| fault.in_table(&table))?;
        Ok(Cow::Owned(Arc::unwrap_or_clone(builder.assemble(data.rows()).table)))
    }
}

fn is_alike(a: &Column, b: &Column) -> bool {
    a.name == b.name
        && match (&a.kind, &b.kind) {
            (ColumnKind::Vector { .. }, _) => a.kind == b.kind,
            (a, b) if a.numeric_width() > 0 => {
                a.numeric_width() == b.numeric_width() && a.blank_is_zero() == b.blank_is_zero()
            }
            (a, b) => discriminant(a) == discriminant(b),
        }
}

/// The columns of `data`, with blanks again where its own schema took them for zeros.
fn as_written(data: &Dataset) -> Vec<mlc_formats::Column> {
    let numbers = &data.table.numbers;
    let column = |(_, own, mut column): (usize, &Column, mlc_formats::Column)| {
        if let Values::Block { col, .. } = column.values
            && own.kind.blank_is_zero()
            && !numbers.is_sparse()
        {
            column.values = Values::F64(
                numbers.column(col).map(|x| if x == 0.0 { f64::NAN } else { x }).collect(),
            );
        }
        column
    };
    columns_of(data).into_iter().map(column).collect()
}
