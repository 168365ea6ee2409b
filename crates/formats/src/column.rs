//! A named column, and the ways in which its cells are stored.

use std::sync::Arc;

use crate::cell::Cell;
use crate::strings::Strings;

/// One column of a [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name, which no other column of the table has.
    pub name: String,
    /// Its cells.
    pub values: Values,
}

impl Column {
    /// A column called `name`.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values }
    }
}

/// How a column's cells are stored. [`Table::cell`](crate::Table::cell) reads any of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// At this position in each row of the table's CSV text, from which nothing is copied.
    Delimited(usize),
    /// A column of the table's [`block`](crate::Table::block).
    Block {
        /// Its position there.
        col: usize,
        /// If the file declares a list of values, each number is a position in it.
        levels: Option<Arc<[String]>>,
    },
    /// NaN is null.
    F32(Vec<f32>),
    /// NaN is null.
    F64(Vec<f64>),
    /// Whole numbers, with no nulls.
    Int(Vec<i64>),
    /// An empty string is null.
    Text(Strings),
    /// Cells of any type.
    Cells(Vec<Cell<'static>>),
    /// A JSON key that some rows lack.
    Scattered {
        /// The rows that have it, ascending.
        rows: Vec<u32>,
        /// Its value in each of them.
        cells: Vec<Cell<'static>>,
    },
}

impl Values {
    /// The number of cells, where the column holds one for each row itself.
    pub(crate) fn len(&self) -> Option<usize> {
        match self {
            Self::F32(values) => Some(values.len()),
            Self::F64(values) => Some(values.len()),
            Self::Int(values) => Some(values.len()),
            Self::Text(values) => Some(values.len()),
            Self::Cells(values) => Some(values.len()),
            Self::Delimited(_) | Self::Block { .. } | Self::Scattered { .. } => None,
        }
    }

    /// A cell that the column holds itself.
    #[inline]
    pub(crate) fn get(&self, row: usize) -> Cell<'_> {
        match self {
            Self::F32(values) => Cell::float(values[row].into()),
            Self::F64(values) => Cell::float(values[row]),
            Self::Int(values) => Cell::Int(values[row]),
            Self::Text(values) => match values.get(row) {
                "" => Cell::Null,
                text => text.into(),
            },
            Self::Cells(cells) => cells[row].borrowed(),
            Self::Scattered { rows, cells } => {
                rows.binary_search(&(row as u32)).map_or(Cell::Null, |at| cells[at].borrowed())
            }
            Self::Delimited(_) | Self::Block { .. } => Cell::Null,
        }
    }

    pub(crate) fn select(&self, wanted: &[usize]) -> Self {
        match self {
            Self::F32(values) => Self::F32(pick(values, wanted)),
            Self::F64(values) => Self::F64(pick(values, wanted)),
            Self::Int(values) => Self::Int(pick(values, wanted)),
            Self::Text(values) => Self::Text(values.select(wanted)),
            Self::Cells(cells) => Self::Cells(pick(cells, wanted)),
            Self::Scattered { rows, cells } => {
                let find = |(new, &old): (u32, &usize)| {
                    Some((new, cells[rows.binary_search(&(old as u32)).ok()?].clone()))
                };
                let (rows, cells) = (0..).zip(wanted).filter_map(find).unzip();
                Self::Scattered { rows, cells }
            }
            Self::Delimited(_) | Self::Block { .. } => self.clone(),
        }
    }
}

pub(crate) fn pick<T: Clone>(values: &[T], wanted: &[usize]) -> Vec<T> {
    wanted.iter().map(|&at| values[at].clone()).collect()
}
