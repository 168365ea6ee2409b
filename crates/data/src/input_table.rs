//! The cells that a model reads, and features for edited copies of their rows.

use std::borrow::Cow;

use mlc_formats::Numbers;
use mlc_io_arff::Shortest;
use mlc_matrix::{Dense, Sparse};

use crate::names::Names;
use crate::typed_table::{Category, TypedTable, map_columns};
use crate::{Dataset, Encoder, Error, Features};

/// The columns of a data set that an [`Encoder`] reads, in its order and before it encodes them.
#[derive(Debug)]
pub struct InputTable<'a> {
    encoder: &'a Encoder,
    table: Cow<'a, TypedTable>,
    number_names: Names,
}

/// A column of an [`InputTable`], by its position among those of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is the type of that name")]
pub enum Input {
    Number(usize),
    Category(usize),
    Text(usize),
    Date(usize),
    Vector(usize),
}

/// Another value for one cell of a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// For the number column at this position.
    Number(usize, f64),
    /// For a category or a text.
    Words(Input, String),
    /// Leaves any cell empty.
    Blank(Input),
}

impl Encoder {
    /// The columns of `data` that are encoded.
    ///
    /// # Errors
    /// Those of [`Self::encode`].
    pub fn inputs<'a>(&'a self, data: &'a Dataset) -> Result<InputTable<'a>, Error> {
        let schema = self.schema();
        let (table, number_names) = (schema.align(data)?, schema.number_names());
        Ok(InputTable { encoder: self, table, number_names })
    }
}

impl InputTable<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The number of number columns, if they are dense. Sparse ones are mostly counts or flags.
    pub fn dense_numbers(&self) -> Option<usize> {
        (!self.table.numbers.is_sparse()).then(|| self.table.numbers.cols())
    }

    /// Calls `f` with the position and value of a row's numbers, less a sparse table's zeros.
    /// NaN is a missing value.
    pub fn for_each_number(&self, row: usize, f: impl FnMut(usize, f64)) {
        self.table.numbers.for_each_in_row(row, f);
    }

    /// A row's categories, in order. An empty one is missing.
    pub fn categories(&self, row: usize) -> impl ExactSizeIterator<Item = &str> {
        self.table.categories.iter().map(move |column| column.values.cell(row))
    }

    /// A row's texts, in order.
    pub fn texts(&self, row: usize) -> impl ExactSizeIterator<Item = &str> {
        self.table.texts.iter().map(move |column| column.values.get(row))
    }

    /// The date and vector columns.
    pub fn dates_and_vectors(&self) -> impl Iterator<Item = Input> {
        let dates = (0..self.table.dates.len()).map(Input::Date);
        dates.chain((0..self.table.vectors.len()).map(Input::Vector))
    }

    /// What a column is called.
    pub fn name(&self, column: Input) -> Cow<'_, str> {
        match column {
            Input::Number(at) => self.number_names.get(at),
            Input::Category(at) => self.table.categories[at].name.as_str().into(),
            Input::Text(at) => self.table.texts[at].name.as_str().into(),
            Input::Date(at) => self.table.dates[at].name.as_str().into(),
            Input::Vector(at) => self.table.vectors[at].name.as_str().into(),
        }
    }

    /// A number, category or text as text, which is empty if it is missing.
    pub fn cell(&self, row: usize, column: Input) -> Option<Cow<'_, str>> {
        Some(match column {
            Input::Number(at) => match self.table.numbers.get(row, at) {
                value if value.is_nan() => "".into(),
                value => Shortest(value).to_string().into(),
            },
            Input::Category(at) => self.table.categories[at].values.cell(row).into(),
            Input::Text(at) => self.table.texts[at].values.get(row).into(),
            Input::Date(_) | Input::Vector(_) => return None,
        })
    }

    /// The features of each `(row, edits)`, given the `features` of all rows as they are.
    ///
    /// A copy keeps its row's sentence embeddings, which would cost far more than all the rest.
    ///
    /// # Errors
    /// Those of [`Encoder::encode`].
    pub fn encode_copies(
        &self,
        copies: &[(usize, Vec<Edit>)],
        features: &Features,
    ) -> Result<Features, Error> {
        let rows = Vec::from_iter(copies.iter().map(|&(row, _)| row));
        self.encoder.encode_copies(&edited(&self.table, copies), features, &rows)
    }
}

fn edited(table: &TypedTable, copies: &[(usize, Vec<Edit>)]) -> TypedTable {
    let categories = map_columns(&table.categories, |at, own| {
        let cells = copies.iter().map(|(row, edits)| {
            new_words(edits, Input::Category(at)).unwrap_or_else(|| own.cell(*row))
        });
        Category { declared: own.declared, ..Category::from_cells(cells) }
    });
    let texts = map_columns(&table.texts, |at, own| {
        let cells = copies.iter().map(|(row, edits)| (*row, new_words(edits, Input::Text(at))));
        cells.map(|(row, new)| new.unwrap_or_else(|| own.get(row))).collect()
    });
    let is_blank = |copy: usize, column| copies[copy].1.contains(&Edit::Blank(column));
    let dates = map_columns(&table.dates, |at, own| {
        let date =
            |copy| if is_blank(copy, Input::Date(at)) { f64::NAN } else { own[copies[copy].0] };
        (0..copies.len()).map(date).collect()
    });
    let vectors = map_columns(&table.vectors, |at, own| {
        let mut vectors = own.select_rows(&Vec::from_iter(copies.iter().map(|&(row, _)| row)));
        let blanks = (0..copies.len()).filter(|&copy| is_blank(copy, Input::Vector(at)));
        blanks.for_each(|copy| vectors.row_mut(copy).fill(f32::NAN));
        vectors
    });
    TypedTable {
        numbers: edited_numbers(&table.numbers, copies),
        categories,
        texts,
        dates,
        vectors,
    }
}

fn new_words(edits: &[Edit], column: Input) -> Option<&str> {
    edits.iter().find_map(|edit| match edit {
        Edit::Words(edited, words) if *edited == column => Some(words.as_str()),
        Edit::Blank(edited) if *edited == column => Some(""),
        _ => None,
    })
}

fn edited_numbers(numbers: &Numbers, copies: &[(usize, Vec<Edit>)]) -> Numbers {
    let new_number = |edit: &Edit| match *edit {
        Edit::Number(at, value) => Some((at, value)),
        Edit::Blank(Input::Number(at)) => Some((at, f64::NAN)),
        _ => None,
    };
    if !numbers.is_sparse() {
        let mut dense = Dense::zeros(copies.len(), numbers.cols());
        for (copy, (row, edits)) in copies.iter().enumerate() {
            numbers.for_each_in_row(*row, |at, value| dense[(copy, at)] = value);
            edits.iter().filter_map(new_number).for_each(|(at, value)| dense[(copy, at)] = value);
        }
        return Numbers::Dense(dense);
    }
    let mut sparse = Sparse::new(numbers.cols());
    for (row, edits) in copies {
        let mut cells = Vec::from_iter(edits.iter().filter_map(new_number));
        numbers.for_each_in_row(*row, |at, value| cells.push((at, value)));
        // The sort is stable, so an edit stays ahead of the cell that it replaces.
        cells.sort_by_key(|&(at, _)| at);
        cells.dedup_by_key(|&mut (at, _)| at);
        sparse.push_row(cells.into_iter().map(|(at, value)| (at as u32, value)));
    }
    Numbers::Sparse(sparse)
}
