#![doc = include_str!("../README.md")]

mod copies;
mod dataset;
mod encode;
mod error;
mod grid;
mod hint;
mod labels;
mod leak;
pub mod limits;
mod matched_labels;
mod names;
#[allow(dead_code)]
mod numbers;
mod output;
mod packed;
mod read;
#[allow(dead_code)]
mod schema;
mod spelling;
mod strings;
mod summary;
mod synthetic;
mod table;
#[allow(dead_code)]
mod typed_table;
mod write;

pub use copies::DisjointSets;
pub use dataset::Dataset;
pub use encode::{
    Array, Block, BlockKind, BlockShape, Columns, Encoder, EncoderOptions, EncoderOutline,
    Features, Shape,
};
pub use error::Error;
pub use hint::{Hint, Note, OptionName};
pub use labels::{LabelCount, Labels};
pub use matched_labels::MatchedLabels;
pub use names::closest;
pub use output::{push_csv_cell, spreadsheet_safe, write_atomically};
pub use read::{Decimal, Format, LabelColumns, Predictions, ReadOptions, Untagged, join_tags};
pub use schema::Schema;
pub use summary::{ColumnGroup, Summary};
pub use synthetic::{SyntheticParams, synthetic};
