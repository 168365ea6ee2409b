//! The truth beside one value per cell, checked once and walked in parallel.

use rayon::prelude::*;

use crate::{Error, Score};

/// Enough cells to pay for handing a chunk to another thread.
const CHUNK_CELLS: usize = 1 << 15;
/// Enough rows to pay for a chunk's per-label counters.
const CHUNK_ROWS: usize = 64;

/// Whole rows of truth cells, and as many predictions or scores.
#[derive(Clone, Copy)]
pub(crate) struct Grid<'a, T> {
    truth: &'a [Option<bool>],
    values: &'a [T],
    pub(crate) labels: usize,
}

impl<'a, T: Sync> Grid<'a, T> {
    pub(crate) fn new(
        truth: &'a [Option<bool>],
        values: &'a [T],
        what: &'static str,
        labels: usize,
    ) -> Result<Self, Error> {
        if !truth.len().is_multiple_of(labels) {
            return Err(Error::Ragged { cells: truth.len(), labels });
        }
        if values.len() != truth.len() {
            return Err(Error::Length { what, got: values.len(), want: truth.len() });
        }
        if truth.iter().all(Option::is_none) {
            return Err(Error::NothingKnown);
        }
        Ok(Self { truth, values, labels })
    }

    pub(crate) fn row_count(&self) -> usize {
        self.truth.len() / self.labels
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (&'a [Option<bool>], &'a [T])> + use<'a, T> {
        self.truth.chunks_exact(self.labels).zip(self.values.chunks_exact(self.labels))
    }

    /// Results come in row order, and the chunks do not depend on the thread count, so neither
    /// does a sum over them.
    pub(crate) fn map_chunks<R: Send>(&self, work: impl Fn(Self) -> R + Sync) -> Vec<R> {
        let labels = self.labels;
        let size = CHUNK_ROWS.max(CHUNK_CELLS / labels) * labels;
        let chunks = self.truth.par_chunks(size).zip(self.values.par_chunks(size));
        chunks.map(|(truth, values)| work(Self { truth, values, labels })).collect()
    }
}

impl<'a, T: Score> Grid<'a, T> {
    pub(crate) fn of_scores(
        truth: &'a [Option<bool>],
        scores: &'a [T],
        labels: usize,
    ) -> Result<Self, Error> {
        let grid = Self::new(truth, scores, "scores", labels)?;
        match scores.iter().position(|&score| score.into().is_nan()) {
            Some(cell) => Err(Error::NotANumber { row: cell / labels, label: cell % labels }),
            None => Ok(grid),
        }
    }
}
