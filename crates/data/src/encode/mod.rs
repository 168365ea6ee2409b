//! Turning a table's columns into features, the same way in training and in prediction.

mod category;
mod characters;
mod corpus;
mod features;
mod lexicon;
mod mentions;
mod plan;
mod scaling;
mod text;
mod tf_idf;
mod tokens;
mod words;

use std::path::Path;
use std::sync::Arc;

use mlc_matrix::Rows;
use serde::{Deserialize, Serialize};

use self::category::{one_hot, one_hot_width};
use self::characters::Ngrams;
use self::mentions::LabelNames;
use self::plan::Plan;
use self::scaling::{Scaling, Standardiser};
use self::text::TextEncoder;
use self::words::Vocabulary;
use crate::error::counted;
use crate::names::Names;
use crate::read::Training;
use crate::{ColumnGroup, Dataset, Error, ReadOptions, limits};

pub(crate) use self::category::merged_levels;
pub use self::features::{Block, BlockKind, BlockShape, Columns, Features, Shape};
pub(crate) use self::tokens::is_unspaced;

/// What a method asks for beside the blocks that every method gets. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct EncoderOptions {
    /// A [`BlockKind::Characters`] block for each text column.
    pub characters: bool,
    /// [`Features::mentions`].
    pub label_names: bool,
    /// [`Features::columns`].
    pub columns: bool,
}

/// How columns become features, fitted on training rows.
///
/// - Numbers and two-valued columns form one dense block, in which columns other than 0/1 are
///   standardised. If under a quarter of their cells are non-zero they stay sparse instead, and a
///   column is divided by its largest magnitude where that exceeds 1; any measurements among them,
///   such as a year, still get a dense block. A missing value takes the mean.
/// - Other categories are one-hot. A value that training never saw sets no feature.
/// - Each text column becomes TF-IDF of words and word pairs, in rows of unit length.
///
/// Deserialising checks that the parts fit together, so a damaged encoder is refused there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Plan")]
pub struct Encoder(Plan);

impl TryFrom<Plan> for Encoder {
    type Error = &'static str;

    fn try_from(plan: Plan) -> Result<Self, Self::Error> {
        let consistent = plan.numbers.len() <= limits::FEATURE_INDEX + 1
            && plan.scaling.fits(plan.numeric_width())
            && plan.two_valued.iter().all(|levels| levels.values.len() == 2)
            && plan.texts.iter().all(Vocabulary::is_consistent)
            && [0, plan.texts.len()].contains(&plan.characters.len())
            && plan.characters.iter().all(Ngrams::is_consistent)
            && plan.label_names.iter().all(|names| names.is_consistent() && !plan.texts.is_empty());
        let encoder = Self(plan);
        if !consistent || encoder.shape().blocks.is_empty() {
            return Err("the parts of the feature encoder do not fit together");
        }
        Ok(encoder)
    }
}

impl Encoder {
    /// Learns scales, categories and vocabularies from every row of `data`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there are no rows, no usable columns, or values beyond ±3.4e38.
    pub fn fit(data: &Dataset) -> Result<Self, Error> {
        Self::fit_with(data, &EncoderOptions::default())
    }

    /// [`Self::fit`], with the further features that `options` ask for.
    ///
    /// # Errors
    /// Those of [`Self::fit`].
    pub fn fit_with(data: &Dataset, options: &EncoderOptions) -> Result<Self, Error> {
        let table = &*data.table;
        if data.rows() == 0 {
            return Err(Error::Invalid("there are no rows to learn from".to_owned()));
        }
        let mut plan = Plan {
            numbers: Names::clone(&table.number_names),
            two_valued: Vec::new(),
            scaling: Scaling::Standardised(Standardiser::default()),
            categories: Vec::new(),
            texts: Vec::new(),
            characters: Vec::new(),
            label_names: None,
            columns: options.columns,
            unused: table.unused(),
            layout: data.origin.layout.clone(),
        };
        for column in &table.words {
            plan.add(&column.name, &column.content, options.characters);
        }
        if options.label_names && !plan.texts.is_empty() {
            plan.label_names = Some(LabelNames::new(data.label_names()));
        }
        let numbers = plan.gather_numbers(table, &plan.locate(table)?)?;
        plan.scaling = Scaling::fit(&numbers).map_err(|overflow| plan.too_large(overflow))?;
        let encoder = Self(plan);
        if encoder.shape().blocks.is_empty() {
            let unused: String =
                encoder.describe().iter().map(|group| format!(" ({group})")).collect();
            return Err(Error::Invalid(format!(
                "there is no column to learn from{unused}; name one with --text, --category or --numeric"
            )));
        }
        Ok(encoder)
    }

    /// The features of every row of `data`. Columns are matched by name, and spare ones ignored.
    ///
    /// # Errors
    /// [`Error::MissingColumn`], or [`Error::Invalid`] if a numeric column holds something else.
    pub fn encode(&self, data: &Dataset) -> Result<Features, Error> {
        let (plan, table) = (&self.0, &*data.table);
        let found = plan.locate(table)?;
        let numbers = plan.gather_numbers(table, &found)?;
        let scaled = plan.scaling.apply(&numbers).map_err(|overflow| plan.too_large(overflow))?;
        let mut blocks = Vec::from(scaled.map(|rows| Block { kind: BlockKind::Numeric, rows }));
        let (categories, texts) =
            found.words[plan.two_valued.len()..].split_at(plan.categories.len());
        let rows = Rows::Sparse(one_hot(&plan.categories, table, categories));
        blocks.push(Block { kind: BlockKind::OneHot, rows });
        let cells: Vec<_> = texts.iter().map(|&column| table.cells(column)).collect();
        let texts: Vec<Vec<&str>> = cells.iter().map(|cells| cells.iter().collect()).collect();
        let (words, characters) = (&plan.texts, &plan.characters);
        let encoder = TextEncoder { words, characters, label_names: plan.label_names.as_ref() };
        let mut matrices = encoder.encode(&texts).into_iter();
        for (kind, count) in
            [(BlockKind::Text, words.len()), (BlockKind::Characters, characters.len())]
        {
            blocks.extend(
                matrices.by_ref().take(count).map(|rows| Block { kind, rows: rows.into() }),
            );
        }
        blocks.retain(|block| block.rows.cols() > 0);
        let columns =
            (plan.column_count() > 0).then(|| plan.plain_columns(&numbers, table, categories));
        Ok(Features { blocks, columns, mentions: matrices.next(), name_cosines: None })
    }

    /// Reads a file as the training file was read: the same column types, id and label columns,
    /// decimal mark, and LIBSVM base and width. It need not have labels.
    ///
    /// Anything set in `options` comes first. The path `-` is standard input.
    ///
    /// # Errors
    /// As [`Dataset::read`], and also if a column that training used is absent.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset, Error> {
        let plan = &self.0;
        let training = Training {
            layout: &plan.layout,
            numbers: &plan.numbers,
            categories: plan.nominal().map(|levels| levels.column.as_str()).collect(),
            texts: plan.texts.iter().map(|vocabulary| vocabulary.column.as_str()).collect(),
        };
        let mut data = crate::read::read(path.as_ref(), options, Some(&training))?;
        let notes = plan.unseen_values(&data.table)?;
        Arc::make_mut(&mut data.origin).notes.extend(notes);
        Ok(data)
    }

    /// What [`Self::encode`] returns, whatever the data.
    pub fn shape(&self) -> Shape {
        let plan = &self.0;
        let dense = (BlockKind::Numeric, plan.scaling.dense_width(), false);
        let sparse = (BlockKind::Numeric, plan.numeric_width() - dense.1, true);
        let one_hot = (BlockKind::OneHot, one_hot_width(&plan.categories), true);
        let texts = plan.texts.iter().map(|vocabulary| (BlockKind::Text, vocabulary.len(), true));
        let characters =
            plan.characters.iter().map(|ngrams| (BlockKind::Characters, ngrams.len(), true));
        let blocks = ([dense, sparse, one_hot].into_iter().chain(texts).chain(characters))
            .map(|(kind, cols, sparse)| BlockShape { kind, cols, sparse })
            .filter(|shape| shape.cols > 0)
            .collect();
        let mentions = plan.label_names.as_ref().map_or(0, LabelNames::len);
        Shape { blocks, columns: plan.column_count(), mentions, name_cosines: 0 }
    }

    /// A name for each feature, in order: `age`, `colour=red`, `subject: log in`.
    pub fn feature_names(&self) -> Vec<String> {
        let plan = &self.0;
        let numeric = plan.scaling.order(plan.numeric_width());
        let mut names: Vec<String> = numeric.map(|col| plan.numeric_name(col)).collect();
        for levels in &plan.categories {
            names.extend((0..levels.values.len()).map(|at| levels.feature_name(at)));
        }
        for vocabulary in &plan.texts {
            names.extend(vocabulary.terms().map(|term| format!("{}: {term}", vocabulary.column)));
        }
        for (Vocabulary { column, .. }, ngrams) in plan.texts.iter().zip(&plan.characters) {
            names.extend(ngrams.terms().iter().map(|term| format!("{column}: [{term}]")));
        }
        names
    }

    /// What each column became, or why it is not used.
    pub fn describe(&self) -> Vec<ColumnGroup> {
        let plan = &self.0;
        let (mut dense, mut sparse) = (Vec::new(), Vec::new());
        for (feature, col) in plan.scaling.order(plan.numeric_width()).enumerate() {
            let block = if feature < plan.scaling.dense_width() { &mut dense } else { &mut sparse };
            block.extend((col < plan.numbers.len()).then_some(col));
        }
        let numbers =
            [("standardised numbers", dense), ("sparse numbers", sparse)].map(|(kind, cols)| {
                ColumnGroup::new(kind, cols.into_iter().map(|col| plan.numbers.get(col)))
            });
        let two_valued = plan.two_valued.iter().map(|levels| ("0/1".to_owned(), &*levels.column));
        let categories = plan.categories.iter().map(|levels| {
            (format!("one-hot, {}", counted(levels.values.len(), "value")), &*levels.column)
        });
        let texts = plan.texts.iter().map(|vocabulary| {
            (format!("TF-IDF, {}", counted(vocabulary.len(), "term")), &*vocabulary.column)
        });
        (numbers.into_iter().flatten())
            .chain(ColumnGroup::by_kind(two_valued.chain(categories).chain(texts)))
            .chain(ColumnGroup::unused(&plan.unused))
            .collect()
    }
}
