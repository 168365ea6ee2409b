#![doc = include_str!("../README.md")]

mod builder;
mod cells;
mod column_group;
mod content;
mod copies;
mod dataset;
mod encode;
mod error;
mod hint;
mod input_table;
mod labels;
mod leak;
pub mod limits;
mod matched_labels;
mod names;
mod number_columns;
mod options;
mod packed;
mod read;
mod schema;
mod spelling;
mod summary;
mod synthetic;
mod tag_lists;
mod typed_table;
mod values;
mod write;

pub use builder::DatasetBuilder;
pub use column_group::ColumnGroup;
pub use copies::DisjointSets;
pub use dataset::Dataset;
pub use encode::{
    Array, Block, BlockKind, BlockShape, Columns, Encoder, EncoderOptions, EncoderOutline,
    Features, Shape,
};
pub use encode::{Embedder, EmbedderIdentity, EmbedderProgress, Pooling};
pub use error::{Error, Problem};
pub use hint::{Hint, Note, OptionName};
pub use input_table::{Edit, Input, InputTable};
pub use labels::{LabelCount, Labels};
pub use matched_labels::MatchedLabels;
pub use mlc_formats::{self as formats, Format, push_csv_cell, spreadsheet_safe};
pub use names::closest;
pub use options::{LabelColumns, ReadOptions};
pub use read::{Predictions, join_tags};
pub use schema::{Column, ColumnKind, DateOrder, Decimal, NumberStyle, Schema, Untagged, Unused};
pub use summary::Summary;
pub use synthetic::{SyntheticParams, synthetic};
pub use write::write_atomically;
