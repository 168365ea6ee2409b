//! Rows with their labels.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use mlc_formats::{Format, Strings};
use mlc_matrix::{Dense, Rows};

use crate::error::Error;
use crate::hint::Note;
use crate::labels::Labels;
use crate::schema::{Column, ColumnKind, Schema, Untagged};
use crate::typed_table::{Category, TypedTable, pick};

/// A table of numbers, categories, text, dates and vectors, with yes/no/unknown labels.
///
/// Values are kept as they were given; an [`Encoder`](crate::Encoder) turns them into features.
/// A clone shares everything but the labels.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) schema: Arc<Schema>,
    pub(crate) table: Arc<TypedTable>,
    pub(crate) labels: Labels,
    pub(crate) rest: Arc<Rest>,
    pub(crate) origin: Arc<Origin>,
}

/// What each row has besides features and labels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rest {
    /// The id, group, time and unused columns, in the schema's order.
    pub(crate) kept: Vec<Strings>,
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) times: Option<Vec<f64>>,
    /// Each row's position among those that were read, once rows have been selected.
    pub(crate) positions: Option<Vec<usize>>,
}

/// What every selection of rows shares.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) format: Option<Format>,
    /// Whether the file lists each row's labels, and so has no column for a label that no row has.
    pub(crate) labels_are_listed: bool,
    /// The id column's name, and its position among the kept columns.
    pub(crate) id: Option<(String, usize)>,
    /// How each yes/no column spells no and yes, by its position among the numbers.
    pub(crate) answers: foldhash::HashMap<usize, Arc<[String]>>,
    /// The rows of the table that each row was read from, unless they correspond one to one.
    pub(crate) sources: Option<Vec<Vec<usize>>>,
    /// How many rows the earlier batches of the file had.
    pub(crate) first_row: usize,
    pub(crate) notes: Vec<Note>,
}

/// Where a data set keeps a column of its schema.
pub(crate) enum Stored<'a> {
    /// These columns of the matrix of numbers.
    Numbers(Range<usize>),
    Category(&'a Category),
    Text(&'a Strings),
    Dates(&'a [f64]),
    Vectors(&'a Dense),
    Labels,
}

impl Dataset {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.rows()
    }

    /// What each column was taken for.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The label cells. A file read only for prediction may have no label columns.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The name of each label.
    pub fn label_names(&self) -> &[String] {
        &self.schema.labels
    }

    /// The name of the id column, if there is one.
    pub fn id_column(&self) -> Option<&str> {
        self.origin.id.as_ref().map(|(name, _)| name.as_str())
    }

    /// A row's cell in the id column, or else its number in the file, from 1.
    pub fn id(&self, row: usize) -> Cow<'_, str> {
        match self.origin.id {
            Some((_, kept)) => self.rest.kept[kept].get(row).into(),
            None => (self.origin.first_row + self.position(row) + 1).to_string().into(),
        }
    }

    fn position(&self, row: usize) -> usize {
        self.rest.positions.as_ref().map_or(row, |positions| positions[row])
    }

    /// The rows of the [`Table`](mlc_formats::Table) that a row was read from, rising.
    ///
    /// There are several if the table has a row for each tag. Rows of units or totals belong to none.
    pub fn source_rows(&self, row: usize) -> Cow<'_, [usize]> {
        match &self.origin.sources {
            Some(sources) => sources[self.position(row)].as_slice().into(),
            None => vec![self.position(row)].into(),
        }
    }

    /// Each row's group, if a column gives them. Rows of one group share a number, and a row with
    /// a blank there has a number of its own.
    pub fn groups(&self) -> Option<&[u32]> {
        self.rest.groups.as_deref()
    }

    /// Each row's time, if a column gives them: seconds since 1970, or the column's own numbers.
    pub fn times(&self) -> Option<&[f64]> {
        self.rest.times.as_deref()
    }

    /// What reading skipped or decided that a user should hear of.
    pub fn notes(&self) -> &[Note] {
        &self.origin.notes
    }

    pub(crate) fn add_notes(&mut self, notes: impl IntoIterator<Item = Note>) {
        Arc::make_mut(&mut self.origin).notes.extend(notes);
    }

    /// The format of the file that this came from, if it came from one.
    pub fn format(&self) -> Option<Format> {
        self.origin.format
    }

    /// The numeric and yes/no columns, in order and unscaled. NaN is a missing value.
    pub fn numbers(&self) -> Rows {
        self.table.numbers.to_single()
    }

    /// Each column of the schema, with its values.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&Column, Stored<'_>)> {
        let TypedTable { categories, texts, dates, vectors, .. } = &*self.table;
        let (mut categories, mut texts) = (categories.iter(), texts.iter());
        let (mut dates, mut vectors) = (dates.iter(), vectors.iter());
        let (mut kept, mut numbers) = (self.rest.kept.iter(), 0..0);
        self.schema.columns.iter().map_while(move |column| {
            let stored = match &column.kind {
                ColumnKind::Category { .. } => Stored::Category(&categories.next()?.values),
                ColumnKind::Text => Stored::Text(&texts.next()?.values),
                ColumnKind::Date(_) => Stored::Dates(&dates.next()?.values),
                ColumnKind::Vector { .. } => Stored::Vectors(&vectors.next()?.values),
                ColumnKind::Label | ColumnKind::Tags => Stored::Labels,
                kind if kind.is_kept_as_text() => Stored::Text(kept.next()?),
                kind => {
                    numbers = numbers.end..numbers.end + kind.numeric_width();
                    Stored::Numbers(numbers.clone())
                }
            };
            Some((column, stored))
        })
    }

    /// The given rows, in the given order. They keep their ids.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let rest = Rest {
            kept: self.rest.kept.iter().map(|cells| cells.select(rows)).collect(),
            groups: self.groups().map(|groups| pick(groups, rows)),
            times: self.times().map(|times| pick(times, rows)),
            positions: Some(rows.iter().map(|&row| self.position(row)).collect()),
        };
        Self {
            schema: self.schema.clone(),
            table: Arc::new(self.table.select_rows(rows)),
            labels: self.labels.select_rows(rows),
            rest: Arc::new(rest),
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
        let (schema, table) = (self.schema.clone(), self.table.clone());
        Ok(Self { schema, table, labels, rest: self.rest.clone(), origin: self.origin.clone() })
    }

    /// The same rows with labels that came apart from them, in place of any that they have.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `labels` has a row for each row, and a distinct name for each label.
    pub fn with_named_labels(mut self, names: Vec<String>, labels: Labels) -> Result<Self, Error> {
        check_labels(&names, &labels, self.rows())?;
        let (schema, origin) = (Arc::make_mut(&mut self.schema), Arc::make_mut(&mut self.origin));
        schema
            .columns
            .retain(|column| !matches!(column.kind, ColumnKind::Label | ColumnKind::Tags));
        (schema.labels, origin.labels_are_listed) = (names, false);
        Ok(Self { labels, ..self })
    }

    /// The same data, with `untagged` as the meaning of each row that has no positive label.
    #[must_use]
    pub fn with_untagged(mut self, untagged: Untagged) -> Self {
        let mut labels = Labels::new(self.labels.cols());
        for row in 0..self.rows() {
            match self.labels.listed(row) {
                _ if self.labels.positives(row).is_empty() => {
                    labels.push_row([], untagged == Untagged::Unknown);
                }
                (cells, rest_is_unknown) => labels.push_row(cells, rest_is_unknown),
            }
        }
        Arc::make_mut(&mut self.schema).untagged = Some(untagged);
        Self { labels, ..self }
    }

    /// The same data with other names for its labels.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there is one distinct name for each label.
    pub fn with_label_names(mut self, names: Vec<String>) -> Result<Self, Error> {
        check_labels(&names, &self.labels, self.rows())?;
        let schema = Arc::make_mut(&mut self.schema);
        let columns = schema.columns.iter_mut().filter(|column| column.kind == ColumnKind::Label);
        columns.zip(&names).for_each(|(column, name)| column.name.clone_from(name));
        schema.labels = names;
        Ok(self)
    }
}

pub(crate) fn check_labels(names: &[String], labels: &Labels, rows: usize) -> Result<(), Error> {
    if labels.rows() != rows {
        return Err(Error::Invalid(format!("{rows} rows have labels for {} rows", labels.rows())));
    }
    let (distinct, count) = (names.iter().collect::<foldhash::HashSet<_>>().len(), labels.cols());
    if names.len() != count || distinct != count {
        return Err(Error::Invalid(format!("{count} labels need {count} different names")));
    }
    Ok(())
}
