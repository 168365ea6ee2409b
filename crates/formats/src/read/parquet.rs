//! Parquet, by way of Arrow.

use std::fmt::Display;
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::RecordBatch;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::basic::Compression;
use parquet::file::reader::ChunkReader;
use rayon::prelude::*;

use crate::arrow::import::{assemble, empty_column, extend, from_batches};
use crate::column::Column;
use crate::error::ReadError;
use crate::format::Format;
use crate::limits;
use crate::original::Original;
use crate::table::Table;

const BATCH_ROWS: usize = 4096;

fn unreadable(error: impl Display) -> ReadError {
    ReadError::new(format!("the Parquet file is damaged, or uses what is not read ({error})"))
}

fn metadata(file: &impl ChunkReader) -> Result<ArrowReaderMetadata, ReadError> {
    let metadata = ArrowReaderMetadata::load(file, Default::default()).map_err(unreadable)?;
    let mut chunks = metadata.metadata().row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_))) {
        return Err(ReadError::new(
            "this is packed with Brotli; use Snappy, Zstandard, LZ4 or gzip",
        ));
    }
    Ok(metadata)
}

/// Each thread decodes a share of the columns.
pub(super) fn read(file: Bytes) -> Result<Table, ReadError> {
    let metadata = metadata(&file)?;
    let (schema, groups) = (metadata.schema(), metadata.metadata().row_groups());
    let total = |counts: &mut dyn Iterator<Item = i64>| {
        counts.fold(0, |sum: usize, count| sum.saturating_add(count as usize))
    };
    let chunks = || groups.iter().flat_map(|group| group.columns());
    let rows = total(&mut groups.iter().map(|group| group.num_rows()));
    limits::check("rows", rows, limits::ROWS)?;
    limits::check(
        "cells",
        total(&mut chunks().map(|chunk| chunk.num_values())),
        limits::DENSE_CELLS,
    )?;
    limits::check_bytes(
        total(&mut chunks().map(|chunk| chunk.uncompressed_size())),
        limits::FILE_BYTES,
    )?;

    // A dictionary lets few bytes stand for many, so the decoded size is watched too.
    let decoded = AtomicUsize::new(0);
    let read_share = |cols: &[usize]| {
        let mut columns: Vec<Column> =
            cols.iter().map(|&col| empty_column(schema.field(col))).collect();
        let reader =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone())
                .with_projection(ProjectionMask::roots(
                    metadata.parquet_schema(),
                    cols.iter().copied(),
                ))
                .with_batch_size(BATCH_ROWS);
        for batch in reader.build().map_err(unreadable)? {
            for (column, array) in columns.iter_mut().zip(batch.map_err(unreadable)?.columns()) {
                let size = array.to_data().get_slice_memory_size().map_err(unreadable)?;
                limits::check_bytes(
                    decoded.fetch_add(size, Ordering::Relaxed) + size,
                    limits::FILE_BYTES,
                )?;
                extend(column, array).map_err(ReadError::new)?;
            }
        }
        Ok(columns)
    };
    let cols: Vec<usize> = (0..schema.fields().len()).collect();
    let share = cols.len().div_ceil(8 * rayon::current_num_threads()).max(1);
    let shares: Vec<Result<_, ReadError>> = cols.par_chunks(share).map(read_share).collect();
    let columns: Vec<Column> =
        shares.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    if columns.iter().any(|column| column.values.len() != Some(rows)) {
        return Err(unreadable("its columns differ in length"));
    }
    Ok(Table {
        original: Original::Parquet { file, rows: None },
        ..assemble(schema, rows, columns)
    })
}

pub(super) fn batches(
    file: File,
    rows: usize,
) -> Result<impl Iterator<Item = Result<Table, ReadError>>, ReadError> {
    let metadata = metadata(&file)?;
    let schema = metadata.schema().clone();
    let reader =
        ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata).with_batch_size(rows);
    let mut reader = reader.build().map_err(unreadable)?;
    let first = reader.next().unwrap_or_else(|| Ok(RecordBatch::new_empty(schema.clone())));
    Ok(std::iter::once(first).chain(reader).map(move |batch| {
        let table = from_batches(&schema, &[batch.map_err(unreadable)?]).map_err(ReadError::new)?;
        Ok(Table { format: Some(Format::Parquet), ..table })
    }))
}
