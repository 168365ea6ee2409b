//! One column of a schema, and the ways in which cells are spelled.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::values::in_unit;

/// One column of a [`Schema`](crate::Schema).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Column {
    /// Its name. A value inside a JSON object is called `parent.key`.
    pub name: String,
    /// What it is.
    pub kind: ColumnKind,
    /// Whether a later file may lack it, as it holds dates or some rows of this one did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
}

/// What a column is. It displays as `mlc info` words it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ColumnKind {
    /// Numbers.
    Number(NumberStyle),
    /// Words for yes and no, which become 1 and 0.
    YesNo {
        /// Whether only yes is ever written.
        blank_is_no: bool,
    },
    /// Numeric columns without names, of which there may be millions. They are called `x1`, `x2`, ….
    Matrix {
        /// The first one's number: 0 or 1.
        first: u8,
        /// How many there are.
        width: usize,
    },
    /// One of several values.
    Category {
        /// Whether `NA` is one of them, as among regions, rather than a missing value.
        na_is_value: bool,
    },
    /// Free text.
    Text,
    /// Dates or times of day.
    Date(DateOrder),
    /// Lists of numbers, such as embeddings.
    Vector {
        /// The length of each.
        width: usize,
    },
    /// What names each row in the output.
    Id,
    /// What rows that are held out together have in common.
    Group,
    /// What puts the rows in order of time: dates, or else numbers.
    Time(Option<DateOrder>),
    /// One label, as yes, no or unknown.
    Label,
    /// Lists of tags.
    Tags,
    /// Neither learned from nor predicted.
    Unused(Unused),
}

/// How a column spells its numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NumberStyle {
    /// The decimal mark of the cells that are text.
    #[serde(skip_serializing_if = "is_default")]
    pub decimal: Decimal,
    /// The unit or currency that the cells carry, or else nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub unit: String,
    /// Whether a blank is 0 rather than missing, as in a column of counts that leaves out its zeros.
    #[serde(skip_serializing_if = "is_default")]
    pub blank_is_zero: bool,
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    /// `1,234.5`
    #[default]
    Point,
    /// `1.234,5`
    Comma,
}

/// What a date such as `01/02/2024` means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// No date of the column depends on it.
    #[default]
    Unambiguous,
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// Why a column is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unused {
    /// Hardly any of its values repeat.
    Identifier,
    /// It counts the rows.
    RowNumber,
    /// It holds dates, and the model is of a version that had no use for them.
    Date,
    /// It has no values.
    Empty,
    /// The options leave it out.
    Ignored,
    /// Its name starts with `mlc_`, so it holds a model's own output.
    Output,
}

/// What a row with no positive label means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Untagged {
    /// Nobody has tagged it yet: all its labels are unknown.
    Unknown,
    /// It has none of the labels.
    Negative,
}

/// How the tags columns list their tags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TagSyntax {
    pub(crate) separators: Vec<String>,
    /// Names that have a separator in them.
    pub(crate) whole_names: Vec<String>,
    /// The length of the lists, if they hold a 0 or a 1 for each label instead of names.
    pub(crate) positions: Option<usize>,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Column {
    pub(crate) fn new(name: impl Into<String>, kind: ColumnKind) -> Self {
        Self { name: name.into(), kind, optional: false }
    }

    /// Its name, or those of a matrix's columns.
    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        let (first, count) = match self.kind {
            ColumnKind::Matrix { first, width } => (Some(usize::from(first)), width),
            _ => (None, 1),
        };
        (0..count).map(move |at| match first {
            Some(first) => format!("x{}", first + at).into(),
            None => self.name.as_str().into(),
        })
    }
}

impl ColumnKind {
    pub(crate) const CATEGORY: Self = Self::Category { na_is_value: false };

    pub(crate) fn number() -> Self {
        Self::Number(NumberStyle::default())
    }

    /// Whether a model learns from such a column.
    pub fn is_feature(&self) -> bool {
        !self.is_kept_as_text() && !matches!(self, Self::Label | Self::Tags)
    }

    /// Whether it is neither a feature nor a label, and is kept only to be written again.
    pub(crate) fn is_kept_as_text(&self) -> bool {
        matches!(self, Self::Id | Self::Group | Self::Time(_) | Self::Unused(_))
    }

    /// How many columns of the matrix of numbers it takes.
    pub(crate) fn numeric_width(&self) -> usize {
        match *self {
            Self::Number(_) | Self::YesNo { .. } => 1,
            Self::Matrix { width, .. } => width,
            _ => 0,
        }
    }

    pub(crate) fn blank_is_zero(&self) -> bool {
        matches!(
            self,
            Self::Number(NumberStyle { blank_is_zero: true, .. })
                | Self::YesNo { blank_is_no: true }
        )
    }
}

impl fmt::Display for ColumnKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number(NumberStyle { unit, blank_is_zero, .. }) => {
                let blank = if *blank_is_zero { ", 0 if blank" } else { "" };
                return write!(f, "number{}{blank}", in_unit(unit));
            }
            Self::Vector { width } => return write!(f, "vector of {width} numbers"),
            Self::Matrix { .. } => "number",
            Self::YesNo { blank_is_no: false } => "yes/no",
            Self::YesNo { blank_is_no: true } => "yes/no, no if blank",
            Self::Category { .. } => "category",
            Self::Text => "free text",
            Self::Date(DateOrder::Unambiguous) => "date",
            Self::Date(DateOrder::DayFirst) => "date, day first",
            Self::Date(DateOrder::MonthFirst) => "date, month first",
            Self::Group => "group",
            Self::Time(_) => "time",
            Self::Label => "label",
            Self::Tags => "tags",
            Self::Id | Self::Unused(Unused::Identifier) => "identifier, not used",
            Self::Unused(Unused::RowNumber) => "running number, not used",
            Self::Unused(Unused::Date) => "date or time, not used",
            Self::Unused(Unused::Empty) => "empty, not used",
            Self::Unused(Unused::Ignored) => "ignored",
            Self::Unused(Unused::Output) => "output of a model, not used",
        })
    }
}
