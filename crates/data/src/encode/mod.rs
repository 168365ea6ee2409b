//! Turning a table's columns into features, the same way in training and in prediction.

mod arrays;
mod category;
mod cells;
mod characters;
mod corpus;
mod dates;
mod describe;
mod embedding;
mod features;
mod lexicon;
mod mentions;
mod numeric;
mod outliers;
mod plan;
mod scaling;
mod support;
mod text;
mod tf_idf;
mod tokens;
mod vectors;
mod version_1;
mod words;

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};

use self::embedding::{Embedded, Embedding};
use self::plan::Plan;
use self::version_1::PlanV1;
use crate::schema::Schema;
use crate::typed_table::TypedTable;
use crate::{ColumnGroup, Dataset, Error, ReadOptions};

pub use self::arrays::Array;
pub(crate) use self::category::merged_levels;
pub use self::embedding::{Embedder, EmbedderIdentity, EmbedderProgress};
pub use self::features::{
    Block, BlockKind, BlockShape, Columns, EncoderOptions, Features, Pooling, Shape,
};
pub(crate) use self::tokens::is_unspaced;

/// How columns become features, fitted on training rows.
///
/// - Numbers, two-valued columns and dates form one dense block, in which columns other than 0/1
///   are standardised. If under a quarter of their cells are non-zero they stay sparse instead, and
///   are divided down to at most 1; any measurements among them, such as a year, still get a dense
///   block. A gap takes the mean and sets a feature of its own. Outliers are clipped to the range
///   of the rest.
/// - Other categories are one-hot, and so are a date's month and weekday. A value that training
///   never saw sets no feature.
/// - A column of vectors is centred, and scaled as a whole.
/// - Each text column becomes TF-IDF of words and word pairs, in rows of unit length.
///
/// From 50 rows on, a term or category that only one row has is not kept.
///
/// Deserialising checks that the parts fit together, so a damaged encoder is refused there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Plan")]
pub struct Encoder(Plan);

/// An [`Encoder`] without its [`Array`]s.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EncoderOutline(Plan);

impl TryFrom<Plan> for Encoder {
    type Error = Error;

    fn try_from(plan: Plan) -> Result<Self, Error> {
        let misfit =
            || Error::Invalid("the parts of the feature encoder do not fit together".into());
        plan.is_consistent().then_some(Self(plan)).ok_or_else(misfit)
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
        if data.rows() == 0 {
            return Err(Error::Invalid("there are no rows to learn from".to_owned()));
        }
        let encoder = Self(Plan::fit(data.schema(), &data.table, options)?);
        if encoder.shape().blocks.is_empty() {
            let unused: String =
                encoder.describe().iter().map(|group| format!(" ({group})")).collect();
            return Err(Error::Invalid(format!("there is no column to learn from{unused}")));
        }
        Ok(encoder)
    }

    /// The features of every row of `data`. Columns are matched by name, and spare ones ignored.
    ///
    /// # Errors
    /// If a column is missing, or a numeric one holds something else.
    pub fn encode(&self, data: &Dataset) -> Result<Features, Error> {
        self.0.encode(&*self.schema().align(data)?, None)
    }

    /// The features of an aligned table, with the sentence embeddings of `rows` of `features`.
    pub(crate) fn encode_copies(
        &self,
        table: &TypedTable,
        features: &Features,
        rows: &[usize],
    ) -> Result<Features, Error> {
        self.0.encode(table, Some(Embedded::among(features, rows)))
    }

    /// [`Self::fit_with`] and [`Self::encode`] together, with [`BlockKind::Embedding`] blocks if
    /// there is an `embedder`, which then runs once. `cancel` is asked while it does.
    ///
    /// # Errors
    /// Those of [`Self::fit`] and of [`Embedder::prepared`].
    pub fn fit_and_encode(
        data: &Dataset,
        options: &EncoderOptions,
        embedder: Option<&Embedder>,
        cancel: &(dyn Fn() -> bool + Sync),
    ) -> Result<(Self, Features), Error> {
        let Self(mut plan) = Self::fit_with(data, options)?;
        let (poolings, names): (&[_], _) = match options.poolings {
            true => (&[Pooling::Mean, Pooling::Layers, Pooling::Max], data.label_names()),
            false => (&[Pooling::Mean], &[][..]),
        };
        let fit = |embedder| Embedding::fit(&data.table, embedder, poolings, names, cancel);
        let (embedding, embedded) = embedder.map(fit).transpose()?.unzip();
        plan.embedding = embedding;
        let features = plan.encode(&data.table, embedded)?;
        Ok((Self(plan), features))
    }

    /// The sentence encoder that this was fitted with, if any. It loads when rows are first encoded.
    pub fn embedder(&self) -> Option<&EmbedderIdentity> {
        self.0.embedding.as_ref().map(|embedding| &embedding.identity)
    }

    /// Changes where that encoder is loaded from, its use of the cache, and who hears of its
    /// progress. One that names no source loads from where training found it.
    pub fn set_embedder(&mut self, embedder: Embedder) {
        if let Some(embedding) = &mut self.0.embedding {
            embedding.embedder = embedder;
        }
    }

    /// Reads a file as the training file was read: the same column types, id and label columns,
    /// decimal mark, and LIBSVM base and width. It need not have labels.
    ///
    /// Anything set in `options` comes first. The path `-` is standard input.
    ///
    /// # Errors
    /// As [`Dataset::read`], and also if a column that training used is absent.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset, Error> {
        let mut data = self.schema().read(path, options)?;
        data.add_notes(describe::unseen_values(&self.0, &data.table));
        Ok(data)
    }

    /// What each column of the training data was taken for.
    pub fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// What a user should hear of the training rows, a sentence or two each.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// What [`Self::encode`] returns, whatever the data.
    pub fn shape(&self) -> Shape {
        self.0.shape()
    }

    /// A name for each feature of the blocks, in order: `age`, `age is missing`, `colour=red`,
    /// `image[0]`, `subject: log in`, and for characters `subject: [ log]`.
    pub fn feature_names(&self) -> Vec<String> {
        describe::feature_names(&self.0)
    }

    /// The places in [`Features::joined`] of the dates' ages, months and weekdays.
    pub fn date_features(&self) -> Vec<usize> {
        describe::date_features(&self.0)
    }

    /// What each column became, or why it is not used.
    pub fn describe(&self) -> Vec<ColumnGroup> {
        describe::column_groups(&self.0)
    }

    /// The encoder as a small part for serde, and its long lists by name.
    pub fn to_parts(&self) -> (EncoderOutline, Vec<(String, Array)>) {
        let (mut plan, mut arrays) = (self.0.clone(), Vec::new());
        plan.visit(&mut |name, list| arrays.push((name, list.take())));
        (EncoderOutline(plan), arrays)
    }

    /// Puts together what [`Self::to_parts`] gave.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `array` lacks one, or the parts do not fit.
    pub fn from_parts(
        EncoderOutline(mut plan): EncoderOutline,
        mut array: impl FnMut(&str) -> Option<Array>,
    ) -> Result<Self, Error> {
        let mut lacking = None;
        plan.visit(&mut |name, list| {
            if array(&name).and_then(|array| list.restore(array)).is_none() {
                lacking = Some(name);
            }
        });
        match lacking {
            Some(name) => Err(Error::Invalid(format!("the encoder's `{name}` cannot be read"))),
            None => plan.try_into(),
        }
    }

    /// Deserialises an encoder that release 0.1 serialised. It gives the features that it gave then.
    ///
    /// # Errors
    /// If that is not what `from` holds.
    pub fn deserialize_version_1<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Plan::from(PlanV1::deserialize(from)?).try_into().map_err(serde::de::Error::custom)
    }
}
