//! What is kept of each text, and the vectors that are made from it.

use std::sync::Arc;

use half::f16;
use half::slice::HalfFloatSliceExt;
use mlc_matrix::{Dense, simd};
use rayon::prelude::*;

use crate::bert::Pooled;
use crate::config::{Config, SentencePooling};

/// The vectors of some texts, in four poolings. Each method returns a row for each text.
///
/// They are held in 16 bits, as in the cache, so a cached vector equals a fresh one.
#[derive(Clone, Debug)]
pub struct Vectors {
    /// For each distinct text, the parts of [`record`].
    pub(crate) records: Arc<Dense<f16>>,
    /// The record of each text.
    pub(crate) positions: Vec<usize>,
    pub(crate) config: Config,
}

impl Vectors {
    /// The model's own vector, pooled and scaled as sentence-transformers does it.
    pub fn sentence(&self) -> Dense {
        let part = match self.config.pooling {
            SentencePooling::Mean => self.config.layers,
            SentencePooling::Max => self.config.layers + 1,
            SentencePooling::First => self.config.layers + 2,
        };
        self.parts(part, 1, self.config.normalise)
    }

    /// The last layer's mean over the tokens.
    pub fn mean(&self) -> Dense {
        self.parts(self.config.layers, 1, false)
    }

    /// The means of the input embeddings and of every layer, each of length 1, side by side.
    pub fn layers(&self) -> Dense {
        self.parts(0, self.config.layers + 1, true)
    }

    /// The last layer's maximum over the tokens.
    pub fn max(&self) -> Dense {
        self.parts(self.config.layers + 1, 1, false)
    }

    /// The vectors of the given texts, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let positions = rows.iter().map(|&row| self.positions[row]).collect();
        Self { records: Arc::clone(&self.records), positions, config: self.config.clone() }
    }

    fn parts(&self, first: usize, count: usize, normalise: bool) -> Dense {
        let width = self.config.width;
        let mut rows = Dense::zeros(self.positions.len(), count * width);
        rows.par_rows_mut().zip(&self.positions).for_each(|(row, &position)| {
            self.records.row(position)[first * width..][..row.len()].convert_to_f32_slice(row);
            if normalise {
                row.chunks_exact_mut(width).for_each(|part| {
                    let length = simd::dot(part, part).sqrt().max(1e-12);
                    simd::map(part, |value| value / length);
                });
            }
        });
        rows
    }
}

pub(crate) fn record_len(config: &Config) -> usize {
    (config.layers + 2 + usize::from(config.pooling == SentencePooling::First)) * config.width
}

/// Joins a text's windows: each layer's mean and the last one's maximum over all their tokens,
/// then, if the model pools so, the mean of their first tokens.
pub(crate) fn record(windows: &[Pooled], record: &mut [f16]) {
    let mut whole = windows[0].clone();
    for window in &windows[1..] {
        whole.tokens += window.tokens;
        simd::axpy(&mut whole.sums, 1.0, &window.sums);
        simd::update(&mut whole.max, &window.max, f32::max);
        simd::axpy(&mut whole.first, 1.0, &window.first);
    }
    let Pooled { tokens, mut sums, max, mut first } = whole;
    simd::map(&mut sums, |sum| sum / tokens as f32);
    simd::map(&mut first, |sum| sum / windows.len() as f32);
    record.convert_from_f32_slice(&[sums, max, first].concat()[..record.len()]);
}
