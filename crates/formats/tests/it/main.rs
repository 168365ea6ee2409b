//! The public interface, on small files with known content.

mod batches;
mod benchmark_formats;
mod limits;
mod output;
mod parquet;
mod support;
mod text;
mod workbook;
