//! Named columns of cells, as any format gives them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::cell::Cell;
use crate::column::{Column, Values, pick};
use crate::error::{Error, quoted};
use crate::format::Format;
use crate::numbers::Numbers;
use crate::original::{Original, line_ends, raw_cell};
use crate::quoting::unquote;

/// The rows of a file, or one batch of them.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) rows: usize,
    pub(crate) columns: Vec<Column>,
    pub(crate) block: Option<Arc<Numbers>>,
    pub(crate) declared: Declared,
    /// Each column whose name the file had used before, with the first of that name.
    pub(crate) repeats: HashMap<usize, usize>,
    /// Each row's line, unless it follows from the CSV text or is the row's number.
    pub(crate) lines: Vec<usize>,
    pub(crate) first_row: usize,
    pub(crate) no_header: bool,
    pub(crate) format: Option<Format>,
    pub(crate) path: PathBuf,
    pub(crate) notes: Vec<String>,
    pub(crate) original: Original,
}

/// What a file itself marks as the targets to be predicted.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Declared {
    /// It marks none.
    #[default]
    Nothing,
    /// The columns that ARFF's Mulan XML file names, or else MEKA's `-C`.
    Columns(Vec<usize>),
    /// Why that XML file or `-C` cannot be used. It matters only to those who rely on it.
    Broken(String),
    /// The column that lists fastText's `__label__` words.
    Tags(usize),
    /// The numbers at the start of each LIBSVM line.
    Lists {
        /// Those of each row.
        lists: Vec<Vec<i64>>,
        /// How many different ones the file's header allows, if it has one.
        count: Option<usize>,
        /// Whether any line has a feature 0, even with the value 0.
        has_index_zero: bool,
    },
    /// A MATLAB file's targets, with a row for each row. NaN stands for a part that has none.
    Matrix(Numbers),
}

/// One row of CSV text, for reading numbers in place.
#[derive(Clone, Copy, Debug)]
pub struct RawRow<'a> {
    text: &'a [u8],
    bounds: &'a [u32],
}

impl<'a> RawRow<'a> {
    /// The text from the start of a cell onwards, and the cell's length with any quotes and space.
    #[inline]
    pub fn get(&self, col: usize) -> (&'a [u8], usize) {
        let (start, next) = (self.bounds[col] as usize, self.bounds[col + 1] as usize);
        self.text.get(start..).map_or((&[], 0), |rest| (rest, next - start - 1))
    }
}

impl Table {
    /// A table of columns that are in memory.
    ///
    /// # Errors
    /// [`Error::Invalid`] if they differ in length, or two share a name.
    pub fn new(columns: Vec<Column>) -> Result<Self, Error> {
        let rows = columns.iter().find_map(|column| column.values.len()).unwrap_or(0);
        Self { rows, columns, ..Self::default() }.checked()
    }

    /// A table with a block of numbers. If no column refers to it, its columns have no names.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn with_block(
        rows: usize,
        columns: Vec<Column>,
        block: Arc<Numbers>,
        declared: Declared,
    ) -> Result<Self, Error> {
        Self { rows, columns, block: Some(block), declared, ..Self::default() }.checked()
    }

    fn checked(self) -> Result<Self, Error> {
        let mut seen = HashSet::default();
        if let Some(name) = self.names().find(|&name| !seen.insert(name)) {
            return Err(Error::Invalid(format!("two columns are called {}", quoted(name))));
        }
        drop(seen);
        self.check_columns(&self.columns)?;
        Ok(self)
    }

    /// Refuses columns that do not have a cell for each of this table's rows.
    pub(crate) fn check_columns(&self, columns: &[Column]) -> Result<(), Error> {
        let fits = |values: &Values| match values {
            Values::Delimited(_) => false,
            Values::Block { col, .. } => {
                self.block.as_ref().is_some_and(|all| *col < all.cols() && all.rows() == self.rows)
            }
            Values::Scattered { rows, cells } => {
                rows.len() == cells.len() && rows.iter().all(|&row| (row as usize) < self.rows)
            }
            own => own.len() == Some(self.rows),
        };
        columns.iter().find(|column| !fits(&column.values)).map_or(Ok(()), |column| {
            let (name, rows) = (quoted(&column.name), self.rows);
            Err(Error::Invalid(format!("column {name} needs a cell for each of {rows} rows")))
        })
    }

    /// A table whose header may have blank or repeated names. They become unique as in pandas.
    pub(crate) fn from_header(rows: usize, mut columns: Vec<Column>) -> Self {
        let mut taken: HashSet<String> = columns.iter().map(|column| column.name.clone()).collect();
        let (mut first_of, mut repeats) = (HashMap::default(), HashMap::default());
        for (col, Column { name, .. }) in columns.iter_mut().enumerate() {
            let is_blank = name.is_empty();
            if is_blank {
                *name = format!("Unnamed: {col}");
            }
            let (first, copies) = first_of.entry(name.clone()).or_insert((col, 0));
            if *first != col {
                repeats.extend((!is_blank).then_some((col, *first)));
                *name = loop {
                    *copies += 1;
                    let renamed = format!("{name}.{copies}");
                    if taken.insert(renamed.clone()) {
                        break renamed;
                    }
                };
            }
        }
        Self { rows, columns, repeats, ..Self::default() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in the file's order. LIBSVM and MATLAB files have only a [`block`](Self::block).
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The columns' names. A blank one is `Unnamed: 3`, a second `tags` is `tags.1`, and without a
    /// header they are `1`, `2`, ….
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The column of exactly this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|own| own == name)
    }

    /// The earlier column whose name this one has in the file.
    pub fn repeats(&self, col: usize) -> Option<usize> {
        self.repeats.get(&col).copied()
    }

    /// One cell. Its text has no space around it, and is never empty.
    #[inline]
    pub fn cell(&self, row: usize, col: usize) -> Cell<'_> {
        self.verbatim(row, col).trimmed()
    }

    /// One cell, with any space that was typed around its text.
    #[inline]
    pub fn verbatim(&self, row: usize, col: usize) -> Cell<'_> {
        match (&self.columns[col].values, &self.original, &self.block) {
            (&Values::Delimited(col), Original::Delimited(csv), _) => {
                match raw_cell(&csv.text, csv.row(row), col) {
                    "" => Cell::Null,
                    raw => Cell::Text(unquote(raw)),
                }
            }
            (Values::Block { col, levels }, _, Some(block)) => match (block.get(row, *col), levels)
            {
                (code, Some(levels)) if !code.is_nan() => {
                    levels.get(code as usize).map_or(Cell::Null, |level| level.as_str().into())
                }
                (number, _) => Cell::float(number),
            },
            (own, ..) => own.get(row),
        }
    }

    /// A cell that is stored as an `f32`, and is not null.
    #[inline]
    pub(crate) fn single(&self, row: usize, col: usize) -> Option<f32> {
        match (&self.columns[col].values, self.block.as_deref()) {
            (Values::F32(values), _) => Some(values[row]),
            (&Values::Block { col, levels: None }, Some(block @ Numbers::Single(_))) => {
                Some(block.get(row, col) as f32)
            }
            _ => None,
        }
        .filter(|value| value.is_finite())
    }

    /// A [`verbatim`](Self::verbatim) cell for writing: an `f32` gains no digits from being widened.
    pub(crate) fn written(&self, row: usize, col: usize) -> Cell<'_> {
        let widened = self.single(row, col).and_then(|value| value.to_string().parse().ok());
        widened.map_or_else(|| self.verbatim(row, col), Cell::Float)
    }

    /// Each row and [`cell`](Self::cell) of a column, but for the rows that lack its JSON key.
    pub fn present(&self, col: usize) -> impl ExactSizeIterator<Item = (usize, Cell<'_>)> + Clone {
        let scattered = match &self.columns[col].values {
            Values::Scattered { rows, cells } => Some((rows, cells)),
            _ => None,
        };
        (0..scattered.map_or(self.rows, |(rows, _)| rows.len())).map(move |at| match scattered {
            Some((rows, cells)) => (rows[at] as usize, cells[at].borrowed().trimmed()),
            None => (at, self.cell(at, col)),
        })
    }

    /// A row's text, if the table came from CSV or TSV.
    #[inline]
    pub fn raw_row(&self, row: usize) -> Option<RawRow<'_>> {
        let Original::Delimited(csv) = &self.original else { return None };
        Some(RawRow { text: csv.text.as_bytes(), bounds: csv.row(row) })
    }

    /// ARFF's numeric and nominal attributes, or the features of LIBSVM or MATLAB.
    ///
    /// LIBSVM's indices are as the file has them, so column 0 is empty if they count from 1.
    pub fn block(&self) -> Option<&Arc<Numbers>> {
        self.block.as_ref()
    }

    /// What the file marks as its targets.
    pub fn declared(&self) -> &Declared {
        &self.declared
    }

    /// The line on which a row starts, from 1: in a workbook its row, and in Parquet its number.
    ///
    /// It is meant for messages, and may count the lines anew.
    pub fn line(&self, row: usize) -> usize {
        match &self.original {
            Original::Delimited(csv) => {
                csv.first_line + line_ends(&csv.text.as_bytes()[..csv.row(row)[0] as usize])
            }
            _ => self.lines.get(row).copied().unwrap_or(self.first_row + row + 1),
        }
    }

    /// How many rows the earlier batches of the file had.
    pub fn first_row(&self) -> usize {
        self.first_row
    }

    /// The format that was read.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// What separates the cells, in CSV or TSV.
    pub fn separator(&self) -> Option<char> {
        let Original::Delimited(csv) = &self.original else { return None };
        Some(csv.separator.into())
    }

    /// Whether the names come from the file.
    pub fn has_header(&self) -> bool {
        !self.no_header
    }

    /// The file that was read. It is empty for a table from memory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What reading skipped or assumed, for the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let select = |column: &Column| Column::new(&column.name, column.values.select(rows));
        Self {
            rows: rows.len(),
            columns: self.columns.iter().map(select).collect(),
            block: self.block.as_ref().map(|block| Arc::new(block.select_rows(rows))),
            declared: match &self.declared {
                &Declared::Lists { ref lists, count, has_index_zero } => {
                    Declared::Lists { lists: pick(lists, rows), count, has_index_zero }
                }
                Declared::Matrix(targets) => Declared::Matrix(targets.select_rows(rows)),
                other => other.clone(),
            },
            repeats: self.repeats.clone(),
            lines: if self.lines.is_empty() { Vec::new() } else { pick(&self.lines, rows) },
            path: self.path.clone(),
            notes: Vec::new(),
            original: self.original.select_rows(rows),
            ..*self
        }
    }
}
