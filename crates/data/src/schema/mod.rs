//! What each column of a table is. A model stores it, to read later files alike.

mod column;
mod v1;

use serde::{Deserialize, Serialize};

use crate::column_group::ColumnGroup;
use crate::names::Names;

pub use self::column::{Column, ColumnKind, DateOrder, Decimal, NumberStyle, Untagged, Unused};
pub(crate) use self::column::{TagSyntax, is_default};
pub(crate) use self::v1::{LayoutV1, SchemaV1, UnusedV1};

/// What each column of a table is, how its cells are spelled, and what the labels are called.
///
/// Reading infers it from the cells and the options, and then guesses nothing more.
/// [`Schema::read`] reads another file with the same columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schema {
    pub(crate) columns: Vec<Column>,
    pub(crate) labels: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) tags: TagSyntax,
    /// Whether a blank label cell beside a yes says no. `None` if there was no such blank.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) ticks: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) untagged: Option<Untagged>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) merges_rows: bool,
    /// The number of columns, if the file had no header.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) headerless: Option<usize>,
    /// The separator of the cells and the decimal mark, if the numbers showed one.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) decimal: Option<(char, Decimal)>,
}

impl Schema {
    /// The columns, in the file's order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The name of each label.
    pub fn label_names(&self) -> &[String] {
        &self.labels
    }

    /// What a row with no positive label means, if the options said so.
    pub fn untagged(&self) -> Option<Untagged> {
        self.untagged
    }

    /// Whether the label columns hold ticks, so that a blank beside one says no.
    pub fn has_ticks(&self) -> bool {
        self.ticks == Some(true)
    }

    /// Whether the file had a row for each tag, and rows that differ only in their tag are one.
    pub fn merges_rows(&self) -> bool {
        self.merges_rows
    }

    /// The names of the columns of one kind.
    pub fn names_of<'a>(&'a self, kind: &'a ColumnKind) -> impl Iterator<Item = &'a str> {
        let columns = self.columns.iter().filter(move |column| column.kind == *kind);
        columns.map(|column| column.name.as_str())
    }

    /// The columns that are learned from.
    pub(crate) fn features(&self) -> impl Iterator<Item = &Column> + Clone {
        self.columns.iter().filter(|column| column.kind.is_feature())
    }

    /// The first index and the width of the numbers, if they are a matrix without names.
    pub(crate) fn matrix(&self) -> Option<(u8, usize)> {
        let mut numeric = self.columns.iter().filter(|column| column.kind.numeric_width() > 0);
        match (&numeric.next()?.kind, numeric.next()) {
            (&ColumnKind::Matrix { first, width }, None) => Some((first, width)),
            _ => None,
        }
    }

    /// The number of number and yes/no columns.
    pub(crate) fn numeric_width(&self) -> usize {
        self.columns.iter().fold(0, |sum, column| sum.saturating_add(column.kind.numeric_width()))
    }

    /// The names of the number and yes/no columns.
    pub(crate) fn number_names(&self) -> Names {
        if let Some((first, count)) = self.matrix() {
            return Names::Numbered { first, count };
        }
        let numeric = self.columns.iter().filter(|column| column.kind.numeric_width() > 0);
        Names::Listed(numeric.flat_map(Column::names).collect())
    }

    /// The columns that are neither features nor labels, by reason.
    pub(crate) fn unused(&self) -> Vec<ColumnGroup> {
        let unused = self.columns.iter().filter(|column| column.kind.is_kept_as_text());
        ColumnGroup::by_kind(unused.map(|column| (column.kind.to_string(), column.name.as_str())))
    }
}

impl From<SchemaV1> for Schema {
    fn from(stored: SchemaV1) -> Self {
        let columns = stored.columns();
        let tags = stored.tag_syntax();
        let LayoutV1 { labels, untagged, headerless, decimal, .. } = stored.layout;
        Self { columns, labels, tags, untagged, headerless, decimal, ..Self::default() }
    }
}
