//! Points whose coordinates come in dense and sparse parts.

use std::ops::Range;

use mlc_matrix::{Dense, Dots, Rows, chunk_len, simd};
use rayon::prelude::*;

use crate::Error;
use crate::error::check_size;

/// Rows in several parts, side by side. Each keeps its own storage, and squared distances add up.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    parts: Vec<Rows>,
    squared_norms: Vec<f32>,
}

impl Points {
    /// Joins the parts. Dense ones should be roughly centred, for the precision of distances.
    ///
    /// # Errors
    /// [`Error::Shape`] unless there are parts, all with the same number of rows.
    pub fn new(parts: Vec<Rows>) -> Result<Self, Error> {
        let first = parts.first().ok_or(Error::Shape { what: "parts", got: 0, want: 1 })?;
        let mut squared_norms = vec![0.0; first.rows()];
        for part in &parts {
            check_size("rows in a part", part.rows(), first.rows())?;
            simd::axpy(&mut squared_norms, 1.0, &part.squared_norms());
        }
        Ok(Self { parts, squared_norms })
    }

    /// The number of points.
    pub fn rows(&self) -> usize {
        self.squared_norms.len()
    }

    /// The number of coordinates in all parts.
    pub fn cols(&self) -> usize {
        self.parts.iter().map(Rows::cols).sum()
    }

    /// The squared distance of each point to each of `targets`, which have the same parts.
    pub fn squared_distances(&self, targets: &Self) -> Dense {
        let (distances, mut out) =
            (Distances::to(targets, self.rows()), Dense::zeros(self.rows(), targets.rows()));
        for_each_band(&mut out, |rows, cells, _| distances.from(self, rows, cells));
        out
    }

    /// The parts, as given.
    pub fn parts(&self) -> &[Rows] {
        &self.parts
    }

    /// The given points, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            parts: self.parts.iter().map(|part| part.select_rows(rows)).collect(),
            squared_norms: rows.iter().map(|&row| self.squared_norms[row]).collect(),
        }
    }
}

impl From<Rows> for Points {
    fn from(rows: Rows) -> Self {
        Self { squared_norms: rows.squared_norms(), parts: vec![rows] }
    }
}

/// Points laid out for measuring the distance of others from them.
pub(super) struct Distances<'a> {
    parts: Vec<Dots<'a>>,
    squared_norms: &'a [f32],
}

impl<'a> Distances<'a> {
    pub(super) fn to(targets: &'a Points, queries: usize) -> Self {
        let parts = targets.parts.iter().map(|part| Dots::for_queries(part, queries)).collect();
        Self { parts, squared_norms: &targets.squared_norms }
    }

    /// Writes the squared distances of `queries[rows]` to every target, row-major.
    pub(super) fn from(&self, queries: &Points, rows: Range<usize>, out: &mut [f32]) {
        assert_eq!(self.parts.len(), queries.parts.len(), "the points have different parts");
        if out.is_empty() {
            return;
        }
        out.fill(0.0);
        for (dots, part) in self.parts.iter().zip(&queries.parts) {
            dots.add(part, rows.clone(), out);
        }
        let lines = out.chunks_exact_mut(self.squared_norms.len());
        for (line, &own) in lines.zip(&queries.squared_norms[rows]) {
            simd::dots_to_squared_distances(line, own, self.squared_norms);
        }
    }
}

/// Calls `f(rows, their cells, a buffer to reuse)` on bands of `matrix`, in parallel.
pub(super) fn for_each_band(
    matrix: &mut Dense,
    f: impl Fn(Range<usize>, &mut [f32], &mut Vec<f32>) + Sync,
) {
    let height = if matrix.rows() <= 16 { 16 } else { chunk_len(matrix.rows(), 128) };
    let width = matrix.cols().max(1);
    let bands = matrix.as_mut_slice().par_chunks_mut(height * width).enumerate();
    bands.for_each_init(Vec::new, |buffer, (index, cells)| {
        f(index * height..index * height + cells.len() / width, cells, buffer);
    });
}
