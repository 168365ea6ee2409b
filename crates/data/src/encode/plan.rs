//! The columns that an encoder was fitted on, and finding them again in another table.

use std::borrow::Cow;
use std::collections::BTreeMap;

use mlc_matrix::Dense;
use serde::{Deserialize, Serialize};

use super::category::Levels;
use super::characters::Ngrams;
use super::features::Columns;
use super::mentions::LabelNames;
use super::scaling::{Overflow, Scaling};
use super::words::Vocabulary;
use crate::Error;
use crate::error::{counted, quoted};
use crate::grid::{Grid, Source};
use crate::names::{Names, closest, match_names, spare_names};
use crate::read::Layout;
use crate::spelling::{is_missing, yes_or_no};
use crate::table::{Column, Table, Unused, Words};

/// What an [`Encoder`](super::Encoder) has learned, as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) numbers: Names,
    /// These follow `numbers` in the numeric block.
    pub(super) two_valued: Vec<Levels>,
    pub(super) scaling: Scaling,
    pub(super) categories: Vec<Levels>,
    pub(super) texts: Vec<Vocabulary>,
    /// One for each of `texts`, or none.
    #[serde(default)]
    pub(super) characters: Vec<Ngrams>,
    #[serde(default)]
    pub(super) label_names: Option<LabelNames>,
    /// Whether the features have [`Columns`].
    #[serde(default)]
    pub(super) columns: bool,
    pub(super) unused: BTreeMap<Unused, Vec<String>>,
    pub(super) layout: Layout,
}

/// Where a table has the columns of a [`Plan`].
pub(super) struct Found {
    /// `None` if its numeric columns are exactly the plan's.
    numbers: Option<Vec<Column>>,
    /// The two-valued columns, the categories and the texts.
    pub(super) words: Vec<Column>,
}

impl Plan {
    pub(super) fn add(&mut self, name: &str, content: &Words, characters: bool) {
        match content {
            Words::Category(category) => match Levels::fit(name, category) {
                (levels, true) => self.two_valued.push(levels),
                (levels, false) => self.categories.push(levels),
            },
            Words::Text(texts) => {
                let texts: Vec<&str> = texts.iter().collect();
                let (words, ngrams) = rayon::join(
                    || Vocabulary::fit(name, &texts),
                    || characters.then(|| Ngrams::fit(&texts)),
                );
                self.texts.push(words);
                self.characters.extend(ngrams);
            }
            Words::Unused(..) => {}
        }
    }

    pub(super) fn numeric_width(&self) -> usize {
        self.numbers.len() + self.two_valued.len()
    }

    pub(super) fn nominal(&self) -> impl Iterator<Item = &Levels> {
        self.two_valued.iter().chain(&self.categories)
    }

    pub(super) fn locate(&self, table: &Table) -> Result<Found, Error> {
        let same_numbers = self.numbers == *table.number_names;
        let (mut wanted, columns): (Vec<Cow<'_, str>>, Vec<Column>) = if same_numbers {
            (Vec::new(), (0..table.words.len()).map(Column::Word).collect())
        } else {
            (self.numbers.iter().collect(), table.columns())
        };
        let numbers = wanted.len();
        wanted.extend(self.nominal().map(|levels| levels.column.as_str().into()));
        wanted.extend(self.texts.iter().map(|vocabulary| vocabulary.column.as_str().into()));
        let present: Vec<_> = columns.iter().map(|&column| table.name(column)).collect();
        let positions = match_names(&wanted, &present);
        if let Some(absent) = positions.iter().position(Option::is_none) {
            let name = wanted[absent].to_string();
            let closest = closest(&name, spare_names(&present, &positions)).map(str::to_owned);
            return Err(Error::MissingColumn { name, closest });
        }
        let mut found: Vec<_> = positions.into_iter().flatten().map(|at| columns[at]).collect();
        let words = found.split_off(numbers);
        Ok(Found { numbers: (!same_numbers).then_some(found), words })
    }

    /// The numeric block before scaling.
    pub(super) fn gather_numbers<'a>(
        &self,
        table: &'a Table,
        found: &Found,
    ) -> Result<Cow<'a, Grid>, Error> {
        let mut sources: Vec<Source> = match &found.numbers {
            None if self.two_valued.is_empty() => return Ok(Cow::Borrowed(&table.numbers)),
            None => (0..self.numbers.len()).map(Source::Column).collect(),
            Some(columns) => {
                columns.iter().map(|&at| as_numbers(table, at)).collect::<Result<_, _>>()?
            }
        };
        for (levels, &column) in self.two_valued.iter().zip(&found.words) {
            sources.push(Source::Values(levels.zeros_and_ones(table, column)));
        }
        Ok(Cow::Owned(table.numbers.rearranged(&sources)))
    }

    /// The numeric columns that are among the [`Columns`].
    pub(super) fn plain_numbers(&self) -> Vec<usize> {
        const WIDE: usize = 256;
        let width = self.numeric_width();
        let count = if width <= WIDE { width } else { self.scaling.dense_width() };
        self.scaling.order(width).take(count).collect()
    }

    pub(super) fn column_count(&self) -> usize {
        if self.columns { self.plain_numbers().len() + self.categories.len() } else { 0 }
    }

    pub(super) fn plain_columns(&self, numbers: &Grid, table: &Table, found: &[Column]) -> Columns {
        let plain = self.plain_numbers();
        let codes: Vec<_> = (self.categories.iter().zip(found))
            .map(|(levels, &column)| levels.positions(table, column))
            .collect();
        let cols = plain.len() + codes.len();
        let values = Dense::from_fn(table.rows(), cols, |row, col| match plain.get(col) {
            Some(&col) => numbers.get(row, col) as f32,
            None => codes[col - plain.len()][row].map_or(f32::NAN, |code| code as f32),
        });
        Columns { values, categorical: (0..cols).map(|col| col >= plain.len()).collect() }
    }

    pub(super) fn numeric_name(&self, col: usize) -> String {
        match col.checked_sub(self.numbers.len()) {
            None => self.numbers.get(col).into_owned(),
            Some(index) => self.two_valued[index].feature_name(1),
        }
    }

    pub(super) fn too_large(&self, Overflow(col): Overflow) -> Error {
        let name = self.numeric_name(col);
        Error::Invalid(format!("column `{name}` holds a number too large to compute with"))
    }

    /// A note for each category that has values which training never saw.
    pub(super) fn unseen_values(&self, table: &Table) -> Result<Vec<String>, Error> {
        if self.nominal().next().is_none() {
            return Ok(Vec::new());
        }
        let note = |(levels, column): (&Levels, Column)| {
            let positions = levels.positions(table, column);
            let mut unseen = (0..table.rows())
                .filter(|&row| positions[row].is_none())
                .map(|row| table.cell(row, column))
                .filter(|cell| !is_missing(cell));
            let (example, rows) = (quoted(&unseen.next()?), counted(1 + unseen.count(), "row"));
            let name = &levels.column;
            Some(format!(
                "in {rows}, `{name}` has a value that training never saw, such as {example}"
            ))
        };
        Ok(self.nominal().zip(self.locate(table)?.words).filter_map(note).collect())
    }
}

/// A column that was numeric in training, though `table` may have taken it for something else.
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
