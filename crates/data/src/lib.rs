#![doc = include_str!("../README.md")]

mod dataset;
mod encode;
mod error;
mod grid;
mod labels;
pub mod limits;
mod matched_labels;
mod names;
mod output;
mod packed;
mod read;
mod spelling;
mod strings;
mod summary;
mod synthetic;
mod table;
mod write;

pub use dataset::Dataset;
pub use encode::{Block, BlockKind, BlockShape, Columns, Encoder, EncoderOptions, Features, Shape};
pub use error::Error;
pub use labels::{LabelCount, Labels};
pub use matched_labels::MatchedLabels;
pub use names::closest;
pub use output::{push_csv_cell, spreadsheet_safe, write_atomically};
pub use read::{Decimal, Format, LabelColumns, Predictions, ReadOptions, Untagged, join_tags};
pub use summary::{ColumnGroup, Summary};
pub use synthetic::{SyntheticParams, synthetic};
