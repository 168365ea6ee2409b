//! Parquet, by way of Arrow.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, UInt64Array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::concat::concat_batches;
use arrow_select::take::take_record_batch;
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use crate::arrow::export::{array_of, type_of};
use crate::cell::Cell;
use crate::column::{Column, Values};
use crate::error::WriteError;
use crate::numbers::Numbers;
use crate::table::Table;

/// A group of rows is held in memory until it is this large.
const GROUP_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Writer(Option<(SchemaRef, ArrowWriter<Vec<u8>>)>);

impl From<ParquetError> for WriteError {
    fn from(error: ParquetError) -> Self {
        error.to_string().into()
    }
}

impl From<ArrowError> for WriteError {
    fn from(error: ArrowError) -> Self {
        error.to_string().into()
    }
}

impl Writer {
    pub(super) fn push(&mut self, table: &Table, output: &mut dyn Write) -> Result<(), WriteError> {
        let array = |(col, column): (usize, &Column)| {
            let cells: Vec<_> = (0..table.rows).map(|row| table.verbatim(row, col)).collect();
            let known = self.0.as_ref().and_then(|(schema, _)| schema.fields().get(col));
            let kind = known
                .map_or_else(|| kind(table, column, &cells), |field| field.data_type().clone());
            Ok((column.name.clone(), array_of(&cells, &kind)?, true))
        };
        let arrays: Result<Vec<_>, ArrowError> =
            table.columns.iter().enumerate().map(array).collect();
        self.push_batch(&RecordBatch::try_from_iter_with_nullable(arrays?)?, output)
    }

    fn push_batch(
        &mut self,
        batch: &RecordBatch,
        output: &mut dyn Write,
    ) -> Result<(), WriteError> {
        let (_, writer) = match &mut self.0 {
            Some(started) => started,
            empty => {
                let properties =
                    WriterProperties::builder().set_compression(Compression::SNAPPY).build();
                let writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties))?;
                empty.insert((batch.schema(), writer))
            }
        };
        writer.write(batch)?;
        if writer.memory_size() > GROUP_BYTES {
            writer.flush()?;
        }
        Ok(output.write_all(&std::mem::take(writer.inner_mut()))?)
    }

    pub(super) fn finish(self, output: &mut dyn Write) -> Result<(), WriteError> {
        let (_, writer) = self.0.ok_or_else(|| "it has no columns".to_owned())?;
        Ok(output.write_all(&writer.into_inner()?)?)
    }
}

fn kind(table: &Table, column: &Column, cells: &[Cell<'_>]) -> DataType {
    match column.values {
        Values::F32(_) => DataType::Float32,
        Values::Block { levels: None, .. }
            if matches!(table.block.as_deref(), Some(Numbers::Single(_))) =>
        {
            DataType::Float32
        }
        Values::F64(_) | Values::Block { levels: None, .. } => DataType::Float64,
        Values::Int(_) => DataType::Int64,
        _ => type_of(cells),
    }
}

/// Decodes the file again, so that its columns keep their exact types.
pub(super) fn write_back(
    table: &Table,
    file: &Bytes,
    rows: Option<&[usize]>,
    added: &[Column],
    output: &mut dyn Write,
) -> Result<(), WriteError> {
    let reader = ParquetRecordBatchReaderBuilder::try_new(file.clone())?;
    let schema = reader.schema().clone();
    let mut batch = concat_batches(&schema, &reader.build()?.collect::<Result<Vec<_>, _>>()?)?;
    if let Some(rows) = rows {
        batch = take_record_batch(
            &batch,
            &rows.iter().map(|&row| row as u64).collect::<UInt64Array>(),
        )?;
    }
    let mut columns: Vec<(Arc<Field>, ArrayRef)> =
        schema.fields().iter().cloned().zip(batch.columns().iter().cloned()).collect();
    for column in added {
        let cells: Vec<_> = (0..table.rows).map(|row| column.values.get(row)).collect();
        let kind = kind(table, column, &cells);
        let new =
            (Arc::new(Field::new(&column.name, kind.clone(), true)), array_of(&cells, &kind)?);
        match table.position(&column.name) {
            Some(col) => columns[col] = new,
            None => columns.push(new),
        }
    }
    let (fields, arrays): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    let schema = Schema::new_with_metadata(fields, schema.metadata().clone());
    let mut writer = Writer::default();
    writer.push_batch(&RecordBatch::try_new(Arc::new(schema), arrays)?, output)?;
    writer.finish(output)
}
