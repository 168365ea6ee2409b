//! Rows with their labels.

use std::borrow::Cow;
use std::sync::Arc;

use mlc_matrix::{Rows, Sparse};

use crate::grid::Grid;
use crate::read::Layout;
use crate::table::{Table, Words};
use crate::{Error, Format, Labels};

/// A table of numbers, categories and text, with yes/no/unknown labels.
///
/// Values are kept as the file gave them; an [`Encoder`](crate::Encoder) turns them into features.
/// A clone shares everything but the labels.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) table: Arc<Table>,
    pub(crate) labels: Labels,
    /// Each row's position in the file, once rows have been selected.
    positions: Option<Arc<[usize]>>,
    pub(crate) origin: Arc<Origin>,
}

/// What every selection of rows shares.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) format: Option<Format>,
    pub(crate) layout: Layout,
    /// Whether the file lists each row's labels, and so has no column for a label that no row has.
    pub(crate) labels_are_listed: bool,
    /// Where the file has its label columns or its tags column, if its columns have names.
    pub(crate) label_positions: Vec<usize>,
    /// The id column, as a position among the table's words.
    pub(crate) id: Option<usize>,
    pub(crate) notes: Vec<String>,
    pub(crate) schema: std::sync::OnceLock<crate::Schema>,
}

impl Dataset {
    pub(crate) fn new(table: Table, labels: Labels, origin: Origin) -> Self {
        Self { table: Arc::new(table), labels, positions: None, origin: Arc::new(origin) }
    }

    /// A data set of numeric columns, named `x1`, `x2`, …, with labels named `1`, `2`, ….
    ///
    /// NaN is a missing value. For rows that are only to be predicted, give labels with no columns.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the numbers of rows differ or a value is infinite.
    pub fn from_rows(rows: Rows, labels: Labels) -> Result<Self, Error> {
        if rows.rows() != labels.rows() {
            let (rows, labelled) = (rows.rows(), labels.rows());
            return Err(Error::Invalid(format!("{rows} rows have labels for {labelled} rows")));
        }
        let infinite = |&row: &usize| rows.row_values(row).iter().any(|value| value.is_infinite());
        if let Some(row) = (0..rows.rows()).find(infinite) {
            return Err(Error::Invalid(format!("row {} holds an infinite value", row + 1)));
        }
        Ok(Self::from_grid(Grid::from(&rows), labels))
    }

    pub(crate) fn from_grid(numbers: Grid, labels: Labels) -> Self {
        let mut origin = Origin::default();
        origin.layout.labels = (1..=labels.cols()).map(|label| label.to_string()).collect();
        Self::new(Table::numbered(numbers, 1), labels, origin)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.rows()
    }

    /// The label cells. A file read only for prediction may have no label columns.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The name of each label.
    pub fn label_names(&self) -> &[String] {
        &self.origin.layout.labels
    }

    /// The name of the id column, if there is one.
    pub fn id_column(&self) -> Option<&str> {
        self.origin.id.map(|column| self.table.words[column].name.as_str())
    }

    /// A row's cell in the id column, or else its number in the file, from 1.
    pub fn id(&self, row: usize) -> Cow<'_, str> {
        match self.origin.id {
            Some(column) => self.table.words[column].content.cell(row).into(),
            None => (self.position(row) + 1).to_string().into(),
        }
    }

    fn position(&self, row: usize) -> usize {
        self.positions.as_ref().map_or(row, |positions| positions[row])
    }

    /// What the reader skipped or decided that a user should hear of, one sentence each.
    pub fn notes(&self) -> &[String] {
        &self.origin.notes
    }

    /// The format of the file that this came from, if it came from one.
    pub fn format(&self) -> Option<Format> {
        self.origin.format
    }

    /// The numeric and yes/no columns, in order and unscaled. NaN is a missing value.
    pub fn numbers(&self) -> Rows {
        match &self.table.numbers {
            Grid::Dense(dense) => Rows::Dense(dense.map(|value| value as f32)),
            Grid::Sparse(grid) => {
                let mut sparse = Sparse::new(grid.cols);
                for (cols, values) in (0..self.rows()).map(|row| grid.row(row)) {
                    sparse.push_row(cols.iter().zip(values).map(|(&col, &x)| (col, x as f32)));
                }
                Rows::Sparse(sparse)
            }
        }
    }

    /// The given rows, in the given order. They keep their ids.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            table: Arc::new(self.table.select_rows(rows)),
            labels: self.labels.select_rows(rows),
            positions: Some(rows.iter().map(|&row| self.position(row)).collect()),
            origin: self.origin.clone(),
        }
    }

    /// The same rows with other label cells, such as after hiding some.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `labels` has another shape.
    pub fn with_labels(&self, labels: Labels) -> Result<Self, Error> {
        let (given, own) = ((labels.rows(), labels.cols()), (self.rows(), self.labels.cols()));
        if given != own {
            return Err(Error::Invalid(format!("the labels are {given:?}, but must be {own:?}")));
        }
        let (table, positions) = (self.table.clone(), self.positions.clone());
        Ok(Self { table, labels, positions, origin: self.origin.clone() })
    }

    /// The same data with other names for its labels.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there is one distinct name for each label.
    pub fn with_label_names(mut self, names: Vec<String>) -> Result<Self, Error> {
        let distinct = names.iter().collect::<foldhash::HashSet<_>>().len();
        let labels = self.labels.cols();
        if names.len() != labels || distinct != labels {
            return Err(Error::Invalid(format!("{labels} labels need {labels} different names")));
        }
        Arc::make_mut(&mut self.origin).layout.labels = names;
        Arc::make_mut(&mut self.origin).schema.take();
        Ok(self)
    }

    /// Passes everything that a method could learn from to `update`, for a checksum.
    ///
    /// The bytes do not depend on the file's format or on whether it was sparse.
    pub fn hash_content(&self, mut update: impl FnMut(&[u8])) {
        let push = |bytes: &mut Vec<u8>, text: &str| {
            bytes.extend((text.len() as u64).to_le_bytes());
            bytes.extend(text.as_bytes());
        };
        let (table, mut bytes) = (&self.table, Vec::new());
        let used = || table.words.iter().filter(|word| !matches!(word.content, Words::Unused(..)));
        self.label_names().iter().for_each(|name| push(&mut bytes, name));
        table.number_names.iter().for_each(|name| push(&mut bytes, &name));
        for column in used() {
            push(&mut bytes, &column.name);
            bytes.push(matches!(column.content, Words::Text(_)).into());
        }
        for row in 0..self.rows() {
            bytes.extend(self.labels.row(row).iter().map(|cell| cell.map_or(2, u8::from)));
            used().for_each(|column| push(&mut bytes, column.content.cell(row)));
            table.numbers.for_each_in_row(row, |col, value| {
                if value != 0.0 {
                    bytes.extend((col as u32).to_le_bytes());
                    bytes.extend(if value.is_nan() { f64::NAN } else { value }.to_le_bytes());
                }
            });
            bytes.extend(u32::MAX.to_le_bytes());
            update(&bytes);
            bytes.clear();
        }
    }
}
