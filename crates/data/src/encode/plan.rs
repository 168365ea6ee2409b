//! What an encoder has learned of each kind of column, and putting their features together.

use mlc_matrix::{Dense, Rows};
use serde::{Deserialize, Serialize};

use super::arrays::Visit;
use super::category::{Codes, Levels, one_hot};
use super::cells::Cells;
use super::dates;
use super::embedding::{Embedded, Embedding};
use super::features::{Block, BlockKind, BlockShape, Columns, EncoderOptions, Features, Shape};
use super::numeric::{NumericEncoder, OutlierRows};
use super::scaling::{Overflow, Scaling};
use super::support::Support;
use super::text::TextEncoder;
use super::vectors::Centring;
use crate::error::counted;
use crate::names::Names;
use crate::schema::Schema;
use crate::typed_table::{Named, TypedTable};
use crate::{Error, limits};

/// Each list follows the order of its columns in the schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) schema: Schema,
    pub(super) numeric: NumericEncoder,
    pub(super) categories: Vec<Levels>,
    pub(super) dates: Vec<String>,
    pub(super) vectors: Vec<Centring>,
    pub(super) text: TextEncoder,
    pub(super) embedding: Option<Embedding>,
    /// Whether the features have [`Columns`].
    pub(super) columns: bool,
    pub(super) notes: Vec<String>,
}

impl Plan {
    pub(super) fn fit(
        schema: &Schema,
        table: &TypedTable,
        options: &EncoderOptions,
    ) -> Result<Self, Error> {
        let support = Support::of(table);
        let levels = |Named { name, values }: &Named<_>| Levels::fit(name, values, &support);
        let centring = |Named { name, values }: &Named<_>| Centring::fit(name, values);
        let mut plan = Self {
            schema: schema.clone(),
            numeric: NumericEncoder::new(0, Scaling::default()),
            categories: table.categories.iter().map(levels).collect(),
            dates: table.dates.iter().map(|column| column.name.clone()).collect(),
            vectors: table.vectors.iter().map(centring).collect(),
            text: TextEncoder::fit(&table.texts, &support, schema.label_names(), options),
            embedding: None,
            columns: options.columns,
            notes: Vec::new(),
        };
        let (derived, _) = plan.derive_columns(table);
        let (numeric, outliers) = NumericEncoder::fit(&table.numbers, &derived, plan.dates.len())
            .map_err(|overflow| plan.too_large(overflow))?;
        plan.numeric = numeric;
        plan.notes.extend(plan.note_on(&outliers));
        Ok(plan)
    }

    /// The categories and dates, as further numeric columns and as codes.
    fn derive_columns(&self, table: &TypedTable) -> (Vec<Vec<f64>>, Vec<Codes>) {
        let (mut numbers, mut codes) = (Vec::new(), Vec::new());
        for (levels, column) in self.categories.iter().zip(&table.categories) {
            let found = levels.codes(&column.values);
            if levels.two_valued {
                numbers.push(found.rows.iter().map(|x| x.map_or(f64::NAN, f64::from)).collect());
            } else {
                codes.push(found);
            }
        }
        for column in &table.dates {
            numbers.push(dates::days(&column.values));
            codes.extend(dates::month_and_weekday(&column.values));
        }
        (numbers, codes)
    }

    /// The sentence encoder, if there is one, runs unless its features are given.
    pub(super) fn encode(
        &self,
        table: &TypedTable,
        embedded: Option<Embedded>,
    ) -> Result<Features, Error> {
        self.check_fits(table)?;
        let embedded = match (embedded, &self.embedding) {
            (None, Some(embedding)) => embedding.encode(table)?,
            (given, _) => given.unwrap_or_default(),
        };
        let (derived, codes) = self.derive_columns(table);
        let cells = self.numeric.cells(&table.numbers, &derived);
        let scaled = self.numeric.scaling.apply(cells).map_err(|cause| self.too_large(cause))?;
        let vectors = self.vectors.iter().zip(&table.vectors);
        let text = self.text.encode(&table.texts, table.rows());
        let matrices = (scaled.into_iter())
            .chain([one_hot(&codes, table.rows()).into()])
            .chain(vectors.map(|(centring, column)| centring.apply(&column.values).into()))
            .chain(text.blocks.into_iter().map(Rows::from))
            .chain(embedded.blocks);
        let blocks = self.block_shapes().zip(matrices).filter(|(shape, _)| shape.cols > 0);
        let is_informed = |row: usize| {
            text.informed[row]
                || self.embedding.is_some()
                    && table.texts.iter().any(|column| !column.values.get(row).trim().is_empty())
                || cells.has_value(row)
                || codes.iter().any(|codes| codes.rows[row].is_some())
                || (table.vectors.iter()).any(|c| c.values.row(row).iter().any(|x| !x.is_nan()))
        };
        Ok(Features {
            blocks: blocks.map(|(BlockShape { kind, .. }, rows)| Block { kind, rows }).collect(),
            columns: (self.column_count() > 0).then(|| self.plain_columns(cells, &codes)),
            uninformed: (0..table.rows()).map(|row| !is_informed(row)).collect(),
            mentions: text.mentions,
            name_cosines: embedded.name_cosines,
        })
    }

    fn check_fits(&self, table: &TypedTable) -> Result<(), Error> {
        let fits = table.numbers.cols() + self.derived_names().count() == self.numeric.inputs
            && table.categories.len() == self.categories.len()
            && table.dates.len() == self.dates.len()
            && table.vectors.len() == self.vectors.len()
            && table.texts.len() == self.text.words.len();
        if !fits {
            return Err(Error::Invalid("the feature encoder does not fit its schema".to_owned()));
        }
        for (centring, Named { name, values }) in self.vectors.iter().zip(&table.vectors) {
            let (then, now) = (centring.len(), values.cols());
            // A column of nothing but missing vectors has no width.
            if then != now && now != 0 {
                return Err(Error::Invalid(format!(
                    "the vectors in `{name}` had {then} numbers in training, but have {now} here"
                )));
            }
        }
        Ok(())
    }

    fn plain_columns(&self, cells: Cells<'_>, codes: &[Codes]) -> Columns {
        let numbers: Vec<usize> = self.numeric.plain_columns().collect();
        let cols = numbers.len() + codes.len();
        let values = Dense::from_fn(cells.rows(), cols, |row, col| match numbers.get(col) {
            Some(&col) => cells.get(row, col) as f32,
            None => codes[col - numbers.len()].rows[row].map_or(f32::NAN, |code| code as f32),
        });
        Columns { values, categorical: (0..cols).map(|col| col >= numbers.len()).collect() }
    }

    pub(super) fn one_hot_levels(&self) -> impl Iterator<Item = &Levels> {
        self.categories.iter().filter(|levels| !levels.two_valued)
    }

    fn column_count(&self) -> usize {
        let codes = self.one_hot_levels().count() + 2 * self.dates.len();
        if self.columns { self.numeric.plain_columns().count() + codes } else { 0 }
    }

    /// Every block, with those that are empty.
    fn block_shapes(&self) -> impl Iterator<Item = BlockShape> {
        let dense = self.numeric.scaling.dense_width();
        let levels: usize = self.one_hot_levels().map(|levels| levels.values.len()).sum();
        let table = [
            (BlockKind::Numeric, dense, false),
            (BlockKind::Numeric, self.numeric.width() - dense, true),
            (BlockKind::OneHot, levels + dates::WIDTH * self.dates.len(), true),
        ];
        let embeddings = self.embedding.iter().flat_map(Embedding::blocks);
        (table.into_iter())
            .chain(self.vectors.iter().map(|centring| (BlockKind::Vector, centring.len(), false)))
            .chain(self.text.blocks().map(|(kind, cols)| (kind, cols, true)))
            .chain(embeddings.map(|(pooling, cols)| (BlockKind::Embedding(pooling), cols, false)))
            .map(|(kind, cols, sparse)| BlockShape { kind, cols, sparse })
    }

    pub(super) fn shape(&self) -> Shape {
        Shape {
            blocks: self.block_shapes().filter(|shape| shape.cols > 0).collect(),
            columns: self.column_count(),
            mentions: self.text.label_names.as_ref().map_or(0, |names| names.len()),
            name_cosines: self.embedding.as_ref().map_or(0, Embedding::name_count),
        }
    }

    pub(super) fn is_consistent(&self) -> bool {
        let numbers = self.schema.number_names().len();
        numbers <= limits::FEATURE_INDEX + 1
            && self.categories.iter().all(Levels::is_consistent)
            && numbers + self.derived_names().count() == self.numeric.inputs
            && self.numeric.is_consistent()
            && self.vectors.iter().all(Centring::is_consistent)
            && self.text.is_consistent()
            && self.embedding.iter().all(Embedding::is_consistent)
            && !self.shape().blocks.is_empty()
    }

    pub(super) fn visit(&mut self, visit: &mut Visit<'_>) {
        self.numeric.visit("numbers", visit);
        for (at, levels) in self.categories.iter_mut().enumerate() {
            levels.values.visit(&format!("levels{at}"), visit);
        }
        for (at, centring) in self.vectors.iter_mut().enumerate() {
            centring.visit(&format!("vectors{at}"), visit);
        }
        self.text.visit(visit);
        self.embedding.iter_mut().for_each(|embedding| embedding.visit(visit));
    }

    /// The column behind each derived numeric one, and what follows it in the feature's name.
    fn derived_names(&self) -> impl Iterator<Item = [&str; 3]> {
        let two_valued = self.categories.iter().filter(|levels| levels.two_valued);
        (two_valued.map(|levels| [&levels.column, "=", levels.values.get(1)]))
            .chain(self.dates.iter().map(|column| [column, "", ""]))
    }

    /// The name of a column of [`Cells`]. `numbers` are the schema's.
    pub(super) fn numeric_name(&self, numbers: &Names, col: usize) -> String {
        let derived = |col: usize| self.derived_names().nth(col.checked_sub(numbers.len())?);
        if col < numbers.len() {
            return numbers.get(col).into_owned();
        }
        derived(col).map(|parts| parts.concat()).unwrap_or_else(|| {
            let col = self.numeric.marked[col - self.numeric.inputs] as usize;
            let column = derived(col).map_or_else(|| numbers.get(col), |[name, ..]| name.into());
            format!("{column} is missing")
        })
    }

    fn too_large(&self, Overflow(col): Overflow) -> Error {
        let name = self.numeric_name(&self.schema.number_names(), col);
        Error::Invalid(format!("column `{name}` holds a number too large to compute with"))
    }

    fn note_on(&self, OutlierRows { rows, col }: &OutlierRows) -> Option<String> {
        let (first, name) =
            (rows.first()? + 1, self.numeric_name(&self.schema.number_names(), *col));
        let others = match rows.len() - 1 {
            0 => String::new(),
            more => format!(" Values like it are in {}.", counted(more, "more row")),
        };
        Some(format!(
            "Data row {first} has a value in `{name}` that is far beyond the rest of that column, \
             so it is read as the end of their range.{others}"
        ))
    }
}
