//! What each column of a table is. A model stores it, to read later files alike.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use mlc_matrix::Sparse;
use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::grid::Grid;
use crate::names::{Names, closest, match_names, spare_names};
use crate::numbers::{Numbers, Source};
use crate::read::{Layout, Training};
use crate::spelling::{is_missing, yes_or_no};
use crate::table::{Category, Column, Table, Unused, Words};
use crate::typed_table::{Named, TypedTable};
use crate::{Dataset, Error, ReadOptions};

/// What each column of a table is, and what its labels are called.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema(SchemaV1);

/// What a version-1 model file says of its training file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SchemaV1 {
    pub(crate) layout: LayoutV1,
    pub(crate) numbers: Names,
    pub(crate) categories: Vec<String>,
    pub(crate) texts: Vec<String>,
    pub(crate) unused: UnusedV1,
}

pub(crate) type LayoutV1 = Layout;
pub(crate) type UnusedV1 = BTreeMap<Unused, Vec<String>>;

impl From<SchemaV1> for Schema {
    fn from(stored: SchemaV1) -> Self {
        Self(stored)
    }
}

impl Schema {
    pub(crate) fn of(table: &Table, layout: &Layout) -> Self {
        let names = |is: fn(&Words) -> bool| {
            table.words.iter().filter(|word| is(&word.content)).map(|w| w.name.clone()).collect()
        };
        Self(SchemaV1 {
            layout: layout.clone(),
            numbers: Names::clone(&table.number_names),
            categories: names(|words| matches!(words, Words::Category(_))),
            texts: names(|words| matches!(words, Words::Text(_))),
            unused: table.unused(),
        })
    }

    /// The name of each label.
    pub fn label_names(&self) -> &[String] {
        &self.0.layout.labels
    }

    /// What rows without a tag mean, if the reader was told.
    pub fn untagged(&self) -> Option<crate::Untagged> {
        self.0.layout.untagged
    }

    /// The names of the number and yes/no columns.
    pub(crate) fn number_names(&self) -> Names {
        self.0.numbers.clone()
    }

    /// The columns that are not learned from, by reason.
    pub(crate) fn unused(&self) -> Vec<crate::ColumnGroup> {
        crate::ColumnGroup::unused(&self.0.unused).collect()
    }

    /// Reads a file as the one that this schema came from was read. It need not have labels.
    ///
    /// # Errors
    /// As [`Dataset::read`], and also if a column that is learned from is absent.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset, Error> {
        let SchemaV1 { layout, numbers, categories, texts, .. } = &self.0;
        let categories = categories.iter().map(String::as_str).collect();
        let texts = texts.iter().map(String::as_str).collect();
        let training = Training { layout, numbers, categories, texts };
        crate::read::read(path.as_ref(), options, Some(&training))
    }

    /// The columns of `data` with this schema's names, types and order. Spare ones are left out.
    pub(crate) fn align<'a>(&self, data: &'a Dataset) -> Result<Cow<'a, TypedTable>, Error> {
        let (SchemaV1 { numbers, categories, texts, .. }, table) = (&self.0, &*data.table);
        let same = *numbers == *table.number_names;
        let (mut wanted, columns): (Vec<Cow<'_, str>>, Vec<Column>) = match same {
            true => (Vec::new(), (0..table.words.len()).map(Column::Word).collect()),
            false => (numbers.iter().collect(), table.columns()),
        };
        let count = wanted.len();
        wanted.extend(categories.iter().chain(texts).map(Cow::from));
        let present: Vec<_> = columns.iter().map(|&column| table.name(column)).collect();
        let positions = match_names(&wanted, &present);
        if let Some(absent) = positions.iter().position(Option::is_none) {
            let name = wanted[absent].to_string();
            let closest = closest(&name, spare_names(&present, &positions)).map(str::to_owned);
            return Err(Error::MissingColumn { name, closest });
        }
        let found: Vec<_> = positions.into_iter().flatten().map(|at| columns[at]).collect();
        let mut numbers = match table.numbers.clone() {
            Grid::Dense(dense) => Numbers::Dense(dense),
            Grid::Sparse(grid) => Numbers::Sparse(
                Sparse::from_parts(grid.cols, grid.offsets, grid.indices, grid.values)
                    .map_err(|error| Error::Invalid(error.to_string()))?,
            ),
        };
        if !same {
            let sources = found[..count].iter().map(|&column| as_numbers(table, column));
            numbers = numbers.rearranged(&sources.collect::<Result<Vec<_>, _>>()?);
        }
        let category = |(name, &column): (&String, &Column)| {
            let values = match column {
                Column::Word(at) if let Words::Category(own) = &table.words[at].content => {
                    own.clone()
                }
                _ => Category::from_cells(table.cells(column).iter()),
            };
            Named { name: name.clone(), values }
        };
        let text = |(name, &column): (&String, &Column)| Named {
            name: name.clone(),
            values: table.cells(column).into_owned(),
        };
        Ok(Cow::Owned(TypedTable {
            numbers,
            categories: categories.iter().zip(&found[count..]).map(category).collect(),
            texts: texts.iter().zip(&found[count + categories.len()..]).map(text).collect(),
            dates: Vec::new(),
            vectors: Vec::new(),
        }))
    }
}

fn as_numbers(table: &Table, column: Column) -> Result<Source, Error> {
    if let Column::Number(col) = column {
        return Ok(Source::Column(col));
    }
    let number = |(row, cell): (usize, &str)| {
        (fast_float2::parse(cell).ok().or_else(|| yes_or_no(cell).map(f64::from)))
            .or_else(|| is_missing(cell).then_some(f64::NAN))
            .ok_or_else(|| {
                let (name, cell, row) = (table.name(column), quoted(cell), row + 1);
                Error::Invalid(format!(
                    "`{name}` was numeric in training, but row {row} has {cell}"
                ))
            })
    };
    table.cells(column).iter().enumerate().map(number).collect::<Result<_, _>>().map(Source::Values)
}

impl Dataset {
    /// What each column was taken for.
    pub fn schema(&self) -> &Schema {
        self.origin.schema.get_or_init(|| Schema::of(&self.table, &self.origin.layout))
    }

    /// Each row's group, if a column gives them. Rows of one group share a number.
    pub fn groups(&self) -> Option<&[u32]> {
        None
    }

    /// Each row's time, if a column gives them: seconds since 1970, or the column's own numbers.
    pub fn times(&self) -> Option<&[f64]> {
        None
    }

    pub(crate) fn add_notes(&mut self, notes: impl IntoIterator<Item = crate::Note>) {
        let notes = notes.into_iter().map(|note| note.to_string());
        std::sync::Arc::make_mut(&mut self.origin).notes.extend(notes);
    }
}
