//! From cells to Arrow arrays.

use std::sync::Arc;

use arrow_array::builder::{NullBufferBuilder, OffsetBufferBuilder};
use arrow_array::{
    ArrayRef, BooleanArray, Float32Array, Float64Array, Int64Array, ListArray, StringArray,
    StructArray, TimestampMicrosecondArray,
};
use arrow_schema::{ArrowError, DataType, Field, Fields, TimeUnit};
use jiff::civil;

use crate::cell::Cell;

/// The narrowest type that holds all `cells`. Text holds anything.
pub(crate) fn type_of(cells: &[Cell<'_>]) -> DataType {
    let filled = || cells.iter().filter(|cell| !cell.is_null());
    let all = |test: fn(&Cell<'_>) -> bool| filled().all(test);
    let is_exact = |cell: &Cell<'_>| match cell {
        Cell::Int(whole) => whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS,
        other => matches!(other, Cell::Float(_)),
    };
    if all(|cell| cell.as_str().is_some()) {
        DataType::Utf8
    } else if all(|cell| matches!(cell, Cell::Bool(_))) {
        DataType::Boolean
    } else if all(|cell| matches!(cell, Cell::Int(_))) {
        DataType::Int64
    } else if all(is_exact) {
        DataType::Float64
    } else if all(|cell| matches!(cell, Cell::Date(_))) {
        DataType::Timestamp(TimeUnit::Microsecond, None)
    } else if all(|cell| matches!(cell, Cell::Vector(_))) {
        DataType::new_list(DataType::Float32, true)
    } else if all(|cell| matches!(cell, Cell::List(_))) {
        DataType::new_list(type_of(&cells.iter().flat_map(items).collect::<Vec<_>>()), true)
    } else if all(|cell| matches!(cell, Cell::Object(_))) {
        struct_of(cells).map_or(DataType::Utf8, DataType::Struct)
    } else {
        DataType::Utf8
    }
}

/// The fields of objects, unless they have none, or so many that they are really data.
fn struct_of(cells: &[Cell<'_>]) -> Option<Fields> {
    const MOST_FIELDS: usize = 1000;
    let mut names: Vec<&str> = Vec::new();
    let mut seen = foldhash::HashSet::default();
    names.extend(
        cells
            .iter()
            .flat_map(fields)
            .map(|(name, _)| name.as_str())
            .filter(|&name| seen.insert(name)),
    );
    let field = |name: &&str| Field::new(*name, type_of(&children(cells, name)), true);
    (1..=MOST_FIELDS).contains(&names.len()).then(|| names.iter().map(field).collect())
}

fn items<'a>(cell: &'a Cell<'_>) -> Vec<Cell<'a>> {
    match cell {
        Cell::List(items) => items.iter().map(Cell::borrowed).collect(),
        Cell::Vector(values) => values.iter().map(|&value| Cell::float(value.into())).collect(),
        _ => Vec::new(),
    }
}

fn fields<'a>(cell: &'a Cell<'_>) -> &'a [(String, Cell<'static>)] {
    if let Cell::Object(fields) = cell { fields } else { &[] }
}

fn children<'a>(cells: &'a [Cell<'_>], name: &str) -> Vec<Cell<'a>> {
    let child =
        |cell| fields(cell).iter().find(|(key, _)| key == name).map(|(_, child)| child.borrowed());
    cells.iter().map(|cell| child(cell).unwrap_or_default()).collect()
}

/// An array of `cells`, which fails if one of them does not fit `kind`.
pub(crate) fn array_of(cells: &[Cell<'_>], kind: &DataType) -> Result<ArrayRef, ArrowError> {
    fn fill<T, A: FromIterator<Option<T>>>(
        cells: &[Cell<'_>],
        value: impl Fn(&Cell<'_>) -> Option<T>,
    ) -> Result<Arc<A>, ArrowError> {
        let misfit = |cell| ArrowError::CastError(format!("`{cell}` is not of its column's type"));
        let each = cells.iter().map(|cell| match cell {
            Cell::Null => Ok(None),
            _ => value(cell).map(Some).ok_or_else(|| misfit(cell)),
        });
        each.collect::<Result<A, _>>().map(Arc::new)
    }
    let nulls = || {
        let mut nulls = NullBufferBuilder::new(cells.len());
        cells.iter().for_each(|cell| nulls.append(!cell.is_null()));
        nulls.finish()
    };
    Ok(match kind {
        DataType::Boolean => fill::<_, BooleanArray>(cells, |cell| match *cell {
            Cell::Bool(value) => Some(value),
            _ => None,
        })?,
        DataType::Int64 => fill::<_, Int64Array>(cells, |cell| match *cell {
            Cell::Int(value) => Some(value),
            _ => None,
        })?,
        DataType::Float32 => fill::<_, Float32Array>(cells, |cell| Some(cell.as_f64()? as f32))?,
        DataType::Float64 => fill::<_, Float64Array>(cells, |cell| cell.as_f64())?,
        DataType::Timestamp(..) => fill::<_, TimestampMicrosecondArray>(cells, |cell| {
            let Cell::Date(date) = cell else { return None };
            Some(date.duration_since(civil::datetime(1970, 1, 1, 0, 0, 0, 0)).as_micros() as i64)
        })?,
        DataType::List(item) => {
            let lists: Vec<_> = cells.iter().map(items).collect();
            let mut offsets = OffsetBufferBuilder::new(lists.len());
            lists.iter().for_each(|list| offsets.push_length(list.len()));
            let values = array_of(&lists.concat(), item.data_type())?;
            Arc::new(ListArray::try_new(item.clone(), offsets.finish(), values, nulls())?)
        }
        DataType::Struct(fields) => {
            let child =
                |field: &Arc<Field>| array_of(&children(cells, field.name()), field.data_type());
            let children = fields.iter().map(child).collect::<Result<_, _>>()?;
            Arc::new(StructArray::try_new(fields.clone(), children, nulls())?)
        }
        _ => fill::<_, StringArray>(cells, |cell| Some(cell.to_string()))?,
    })
}
