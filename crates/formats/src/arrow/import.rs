//! From Arrow arrays to columns.

use std::fmt::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchReader};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use jiff::{SignedDuration, civil};
use rayon::prelude::*;

use crate::cell::Cell;
use crate::column::{Column, Values};
use crate::error::{Error, quoted};
use crate::strings::Strings;
use crate::table::Table;

/// Binary values that are no text are kept in hexadecimal up to this length, as they may be keys.
const KEY_BYTES: usize = 64;

impl Table {
    /// The rows of all record batches, such as those of a data frame.
    ///
    /// Categories become text, decimals floats, and times of day and durations seconds.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the reader fails, or a column's type has no counterpart among cells.
    pub fn from_arrow(reader: impl RecordBatchReader) -> Result<Self, Error> {
        let schema = reader.schema();
        let batches: Result<Vec<_>, _> = reader.collect();
        let batches = batches.map_err(|error| Error::Invalid(error.to_string()))?;
        from_batches(&schema, &batches).map_err(Error::Invalid)
    }
}

pub(crate) fn from_batches(schema: &Schema, batches: &[RecordBatch]) -> Result<Table, String> {
    let convert = |(col, field): (usize, &Arc<Field>)| {
        let mut column = empty_column(field);
        batches.iter().try_for_each(|batch| extend(&mut column, batch.column(col)))?;
        Ok(column)
    };
    let columns: Vec<Result<_, String>> =
        schema.fields().par_iter().enumerate().map(convert).collect();
    let rows = batches.iter().map(RecordBatch::num_rows).sum();
    Ok(assemble(schema, rows, columns.into_iter().collect::<Result<_, _>>()?))
}

pub(crate) fn assemble(schema: &Schema, rows: usize, columns: Vec<Column>) -> Table {
    let binary =
        schema.fields().iter().filter(|field| field.data_type().to_string().contains("Binary"));
    let note = |field: &Arc<Field>| {
        format!(
            "in {}, long binary values that are no text are read as blank",
            quoted(field.name())
        )
    };
    Table { notes: binary.map(note).collect(), ..Table::from_header(rows, columns) }
}

pub(crate) fn empty_column(field: &Field) -> Column {
    let values = match field.data_type() {
        DataType::Float32 => Values::F32(Vec::new()),
        DataType::Float64 => Values::F64(Vec::new()),
        DataType::Dictionary(_, values) if values.is_string() => Values::Text(Strings::default()),
        text if text.is_string() => Values::Text(Strings::default()),
        whole if whole.is_integer() => Values::Int(Vec::new()),
        _ => Values::Cells(Vec::new()),
    };
    Column::new(field.name().trim(), values)
}

/// Appends `array`, whose type is the one that `column` was made for.
pub(crate) fn extend(column: &mut Column, array: &dyn Array) -> Result<(), String> {
    let unknown =
        |kind| format!("column {} has the type {kind}, which is not read", quoted(&column.name));
    match &mut column.values {
        Values::F32(values) => extend_floats::<Float32Type>(values, array, f32::NAN),
        Values::F64(values) => extend_floats::<Float64Type>(values, array, f64::NAN),
        Values::Text(values) => {
            values.extend(texts(array).into_iter().map(Option::unwrap_or_default));
        }
        Values::Int(values) => {
            if !extend_integers(values, array) {
                let earlier = values.iter().map(|&value| Cell::Int(value));
                column.values =
                    Values::Cells(earlier.chain(cells(array).map_err(unknown)?).collect());
            }
        }
        Values::Cells(values) => values.extend(cells(array).map_err(unknown)?),
        Values::Delimited(_) | Values::Block { .. } | Values::Scattered { .. } => {}
    }
    Ok(())
}

fn extend_floats<T: ArrowPrimitiveType>(
    values: &mut Vec<T::Native>,
    array: &dyn Array,
    null: T::Native,
) {
    match array.as_primitive::<T>() {
        whole if whole.null_count() == 0 => values.extend_from_slice(whole.values()),
        gappy => values.extend(gappy.iter().map(|value| value.unwrap_or(null))),
    }
}

/// Adds nothing, and returns `false`, unless all are there and fit.
fn extend_integers(values: &mut Vec<i64>, array: &dyn Array) -> bool {
    fn add<T: ArrowPrimitiveType<Native: Into<i64>>>(values: &mut Vec<i64>, array: &dyn Array) {
        values.extend(array.as_primitive::<T>().values().iter().map(|&value| value.into()));
    }
    let add = match array.data_type() {
        _ if array.null_count() > 0 => return false,
        DataType::Int8 => add::<Int8Type>,
        DataType::Int16 => add::<Int16Type>,
        DataType::Int32 => add::<Int32Type>,
        DataType::Int64 => add::<Int64Type>,
        DataType::UInt8 => add::<UInt8Type>,
        DataType::UInt16 => add::<UInt16Type>,
        DataType::UInt32 => add::<UInt32Type>,
        _ => return false,
    };
    add(values, array);
    true
}

/// The values of a string array, or of a dictionary of strings.
fn texts(array: &dyn Array) -> Vec<Option<&str>> {
    match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().iter().collect(),
        DataType::LargeUtf8 => array.as_string::<i64>().iter().collect(),
        DataType::Utf8View => array.as_string_view().iter().collect(),
        _ => look_up(array, &texts(array.as_any_dictionary().values())),
    }
}

/// The entry of `values` for each key of a dictionary array.
fn look_up<T: Clone + Default>(array: &dyn Array, values: &[T]) -> Vec<T> {
    if values.is_empty() {
        return vec![T::default(); array.len()];
    }
    let keys = array.as_any_dictionary().normalized_keys().into_iter().enumerate();
    keys.map(|(row, key)| if array.is_null(row) { T::default() } else { values[key].clone() })
        .collect()
}

type Cells = Vec<Cell<'static>>;

/// The cells of any array, or else the type within it that has no counterpart.
fn cells(array: &dyn Array) -> Result<Cells, DataType> {
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    macro_rules! each {
        ($type:ty, $cell:expr) => {
            present(array.as_primitive::<$type>(), $cell)
        };
    }
    let seconds = |per_second: f64| move |count: i64| Cell::Float(count as f64 / per_second);
    Ok(match array.data_type() {
        DataType::Null => vec![Cell::Null; array.len()],
        DataType::Boolean => present(array.as_boolean(), Cell::Bool),
        DataType::Int8 => each!(Int8Type, |value| Cell::Int(value.into())),
        DataType::Int16 => each!(Int16Type, |value| Cell::Int(value.into())),
        DataType::Int32 => each!(Int32Type, |value| Cell::Int(value.into())),
        DataType::Int64 => each!(Int64Type, Cell::Int),
        DataType::UInt8 => each!(UInt8Type, |value| Cell::Int(value.into())),
        DataType::UInt16 => each!(UInt16Type, |value| Cell::Int(value.into())),
        DataType::UInt32 => each!(UInt32Type, |value| Cell::Int(value.into())),
        DataType::UInt64 => each!(UInt64Type, Cell::from),
        DataType::Float16 => each!(Float16Type, |value| Cell::float(value.into())),
        DataType::Float32 => each!(Float32Type, |value| Cell::float(value.into())),
        DataType::Float64 => each!(Float64Type, Cell::float),
        &DataType::Decimal32(_, scale) => {
            each!(Decimal32Type, |units| decimal(units.into(), scale))
        }
        &DataType::Decimal64(_, scale) => {
            each!(Decimal64Type, |units| decimal(units.into(), scale))
        }
        &DataType::Decimal128(_, scale) => each!(Decimal128Type, |units| decimal(units, scale)),
        DataType::Date32 => {
            each!(Date32Type, |days| date(SignedDuration::from_hours(24 * i64::from(days))))
        }
        DataType::Date64 => each!(Date64Type, |count| date(SignedDuration::from_millis(count))),
        DataType::Timestamp(Second, _) => {
            each!(TimestampSecondType, |count| date(SignedDuration::from_secs(count)))
        }
        DataType::Timestamp(Millisecond, _) => {
            each!(TimestampMillisecondType, |count| date(SignedDuration::from_millis(count)))
        }
        DataType::Timestamp(Microsecond, _) => {
            each!(TimestampMicrosecondType, |count| date(SignedDuration::from_micros(count)))
        }
        DataType::Timestamp(Nanosecond, _) => {
            each!(TimestampNanosecondType, |count| date(SignedDuration::from_nanos(count)))
        }
        DataType::Time32(Second) => each!(Time32SecondType, |count| seconds(1.0)(count.into())),
        DataType::Time32(_) => each!(Time32MillisecondType, |count| seconds(1e3)(count.into())),
        DataType::Time64(Microsecond) => each!(Time64MicrosecondType, seconds(1e6)),
        DataType::Time64(_) => each!(Time64NanosecondType, seconds(1e9)),
        DataType::Duration(Second) => each!(DurationSecondType, seconds(1.0)),
        DataType::Duration(Millisecond) => each!(DurationMillisecondType, seconds(1e3)),
        DataType::Duration(Microsecond) => each!(DurationMicrosecondType, seconds(1e6)),
        DataType::Duration(Nanosecond) => each!(DurationNanosecondType, seconds(1e9)),
        text if text.is_string() => present(texts(array), |text| text.to_owned().into()),
        DataType::Binary => present(array.as_binary::<i32>(), binary),
        DataType::LargeBinary => present(array.as_binary::<i64>(), binary),
        DataType::BinaryView => present(array.as_binary_view(), binary),
        DataType::FixedSizeBinary(_) => present(array.as_fixed_size_binary(), binary),
        DataType::Dictionary(..) => look_up(array, &cells(array.as_any_dictionary().values())?),
        DataType::List(_) => lists(array.as_list::<i32>().iter())?,
        DataType::LargeList(_) => lists(array.as_list::<i64>().iter())?,
        DataType::ListView(_) => lists(array.as_list_view::<i32>().iter())?,
        DataType::LargeListView(_) => lists(array.as_list_view::<i64>().iter())?,
        DataType::FixedSizeList(..) => lists(array.as_fixed_size_list().iter())?,
        DataType::Struct(_) => structs(array)?,
        DataType::Map(..) => maps(array)?,
        other => return Err(other.clone()),
    })
}

fn present<T>(
    values: impl IntoIterator<Item = Option<T>>,
    cell: impl Fn(T) -> Cell<'static>,
) -> Cells {
    values.into_iter().map(|value| value.map_or(Cell::Null, &cell)).collect()
}

fn decimal(units: i128, scale: i8) -> Cell<'static> {
    match scale {
        0 => i64::try_from(units).map_or_else(|_| units.to_string().into(), Cell::Int),
        _ => Cell::Float(units as f64 / 10_f64.powi(scale.into())),
    }
}

fn date(since_1970: SignedDuration) -> Cell<'static> {
    civil::datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(since_1970).map_or(Cell::Null, Cell::Date)
}

fn binary(bytes: &[u8]) -> Cell<'static> {
    let hex = |mut digits: String, byte| {
        _ = write!(digits, "{byte:02x}");
        digits
    };
    match str::from_utf8(bytes) {
        Ok(text) => text.to_owned().into(),
        Err(_) if bytes.len() <= KEY_BYTES => bytes.iter().fold(String::new(), hex).into(),
        Err(_) => Cell::Null,
    }
}

fn lists(rows: impl Iterator<Item = Option<ArrayRef>>) -> Result<Cells, DataType> {
    let list = |items: ArrayRef| match items.as_primitive_opt::<Float32Type>() {
        Some(floats) if floats.null_count() == 0 => {
            Ok(Cell::Vector(floats.values().to_vec().into()))
        }
        _ => Ok(Cell::List(cells(&items)?.into())),
    };
    rows.map(|items| items.map_or(Ok(Cell::Null), list)).collect()
}

fn structs(array: &dyn Array) -> Result<Cells, DataType> {
    let array = array.as_struct();
    let names = array.column_names();
    let mut children: Vec<Cells> =
        array.columns().iter().map(|child| cells(child)).collect::<Result<_, _>>()?;
    let object = |row: usize| {
        let values = children.iter_mut().map(|child| std::mem::take(&mut child[row]));
        let fields = names.iter().map(|&name| name.to_owned()).zip(values);
        if array.is_null(row) { Cell::Null } else { Cell::Object(fields.collect()) }
    };
    Ok((0..array.len()).map(object).collect())
}

fn maps(array: &dyn Array) -> Result<Cells, DataType> {
    let object = |entries: arrow_array::StructArray| {
        let keys = cells(entries.column(0))?.into_iter().map(|key| key.into_text().into_owned());
        Ok(Cell::Object(keys.zip(cells(entries.column(1))?).collect()))
    };
    array.as_map().iter().map(|entries| entries.map_or(Ok(Cell::Null), object)).collect()
}
