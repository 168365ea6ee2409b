//! Features from a pretrained sentence encoder, for each row's text columns together.

mod embedder;
mod identity;
#[cfg_attr(not(feature = "embed"), path = "unavailable.rs")]
mod pretrained;

use mlc_matrix::{Dense, Rows, simd};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::embedder::row_texts;
use self::pretrained::Vectors;
use super::arrays::Visit;
use super::features::{BlockKind, Features, Pooling};
use super::mentions::words_of;
use super::vectors::LEAST_TO_CENTRE;
use crate::Error;
use crate::typed_table::TypedTable;

pub use self::embedder::Embedder;
pub use self::identity::{EmbedderIdentity, EmbedderProgress};

/// The cosines are dense, so with more labels than this their names are left out.
const MOST_NAMES: usize = 4096;

/// What an encoder knows of its sentence vectors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Embedding {
    pub(super) identity: EmbedderIdentity,
    /// [`Pooling::Mean`] comes first.
    centres: Vec<Centre>,
    /// The mean vector of each label's name, of length 1.
    #[serde(with = "crate::packed")]
    names: Vec<f32>,
    #[serde(skip)]
    pub(super) embedder: Embedder,
}

/// The mean of one pooling over the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Centre {
    pooling: Pooling,
    #[serde(with = "crate::packed")]
    mean: Vec<f32>,
}

/// The features of some rows.
#[derive(Default)]
pub(super) struct Embedded {
    /// As [`Embedding::blocks`] lists them.
    pub(super) blocks: Vec<Rows>,
    pub(super) name_cosines: Option<Dense>,
}

impl Embedded {
    pub(super) fn among(features: &Features, rows: &[usize]) -> Self {
        let blocks = features.blocks.iter().filter(|b| matches!(b.kind, BlockKind::Embedding(_)));
        let blocks = blocks.map(|block| block.rows.select_rows(rows)).collect();
        let name_cosines = features.name_cosines.as_ref().map(|all| all.select_rows(rows));
        Self { blocks, name_cosines }
    }
}

impl Embedding {
    /// Also returns the features of `table`, which cost nearly all of the time.
    #[cfg_attr(
        not(feature = "embed"),
        allow(unused, reason = "there are no vectors to go on with")
    )]
    pub(super) fn fit(
        table: &TypedTable,
        embedder: &Embedder,
        poolings: &[Pooling],
        label_names: &[String],
        cancel: &(dyn Fn() -> bool + Sync),
    ) -> Result<(Self, Embedded), Error> {
        let texts = row_texts(table)?;
        let (embedder, identity, vectors) = embedder.settled(&texts, cancel)?;
        let mut names = Dense::default();
        if (1..=MOST_NAMES).contains(&label_names.len()) {
            let spelled: Vec<_> = label_names.iter().map(|name| words_of(name).join(" ")).collect();
            names = embedder.embed(&identity, &spelled, cancel)?.pooled(Pooling::Mean);
            names.iter_rows_mut().for_each(scale_to_unit_length);
        }
        let written: Vec<usize> = (0..texts.len()).filter(|&row| !texts[row].is_empty()).collect();
        let sample =
            vectors.select_rows(if written.len() < LEAST_TO_CENTRE { &[] } else { &written });
        let centre = |&pooling: &Pooling| {
            let means = sample.pooled(pooling).column_means();
            Centre { pooling, mean: means.into_iter().map(|mean| mean as f32).collect() }
        };
        let centres = poolings.iter().map(centre).collect();
        let embedding = Self { identity, centres, names: names.into_vec(), embedder };
        let embedded = embedding.features(&texts, &vectors)?;
        Ok((embedding, embedded))
    }

    pub(super) fn encode(&self, table: &TypedTable) -> Result<Embedded, Error> {
        let texts = row_texts(table)?;
        self.features(&texts, &self.embedder.embed(&self.identity, &texts, &|| false)?)
    }

    /// Each row is centred and then of length 1. A row with no text is all zeros.
    fn features(&self, texts: &[String], vectors: &Vectors) -> Result<Embedded, Error> {
        let mut embedded = Embedded::default();
        for Centre { pooling, mean } in &self.centres {
            let mut rows = vectors.pooled(*pooling);
            if rows.cols() != mean.len() {
                return Err(Error::Invalid("the model does not fit its sentence encoder".into()));
            }
            if *pooling == Pooling::Mean && !self.names.is_empty() {
                embedded.name_cosines = Some(self.name_cosines(texts, &rows));
            }
            rows.par_rows_mut().zip(texts).for_each(|(row, text)| match text.is_empty() {
                true => row.fill(0.0),
                false => {
                    simd::axpy(row, -1.0, mean);
                    scale_to_unit_length(row);
                }
            });
            embedded.blocks.push(rows.into());
        }
        Ok(embedded)
    }

    fn name_cosines(&self, texts: &[String], means: &Dense) -> Dense {
        let mut cosines = Dense::zeros(texts.len(), self.name_count());
        let rows = cosines.par_rows_mut().enumerate();
        rows.filter(|&(row, _)| !texts[row].is_empty()).for_each(|(row, cosines)| {
            let mut mean = means.row(row).to_vec();
            scale_to_unit_length(&mut mean);
            for (cosine, name) in cosines.iter_mut().zip(self.names.chunks_exact(mean.len())) {
                *cosine = simd::dot(&mean, name);
            }
        });
        cosines
    }

    /// The pooling and width of each block.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (Pooling, usize)> {
        self.centres.iter().map(|centre| (centre.pooling, centre.mean.len()))
    }

    pub(super) fn name_count(&self) -> usize {
        self.names.len() / self.centres[0].mean.len()
    }

    pub(super) fn is_consistent(&self) -> bool {
        // Vectors come in 16 bits.
        let is_in_range = |values: &[f32]| values.iter().all(|value| value.abs() < 65536.0);
        self.centres.iter().all(|centre| !centre.mean.is_empty() && is_in_range(&centre.mean))
            && is_in_range(&self.names)
            && self.blocks().next().is_some_and(|(pooling, width)| {
                pooling == Pooling::Mean && self.names.len().is_multiple_of(width)
            })
    }

    pub(super) fn visit(&mut self, visit: &mut Visit<'_>) {
        visit("embedding.names".to_owned(), &mut self.names);
        for Centre { pooling, mean } in &mut self.centres {
            visit(format!("embedding.centre.{pooling}"), mean);
        }
    }
}

/// Where the encoder is loaded from makes no difference.
impl PartialEq for Embedding {
    fn eq(&self, other: &Self) -> bool {
        (&self.identity, &self.centres, &self.names)
            == (&other.identity, &other.centres, &other.names)
    }
}

/// A vector that is zero but for rounding stays so.
fn scale_to_unit_length(vector: &mut [f32]) {
    let length = simd::dot(vector, vector).sqrt().max(1e-3);
    simd::map(vector, move |value| value / length);
}
