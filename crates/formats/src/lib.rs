#![doc = include_str!("../README.md")]

#[cfg(feature = "workbook")]
mod address;
#[cfg(feature = "arrow")]
mod arrow;
mod cell;
mod column;
mod error;
mod format;
mod json_syntax;
pub mod limits;
mod numbers;
mod original;
mod output;
mod quoting;
mod read;
mod strings;
mod table;
mod write;

pub use cell::Cell;
pub use column::{Column, Values};
pub use error::{Error, Problem, counted, quoted};
pub use format::Format;
pub use numbers::{Numbers, Source};
pub use output::{Output, check_writable, write_atomically};
pub use quoting::{push_csv_cell, spreadsheet_safe};
pub use read::{Batches, ReadOptions, batches, mulan_columns, parse, read};
pub use strings::Strings;
pub use table::{Declared, RawRow, Table};
pub use write::SheetWriter;
