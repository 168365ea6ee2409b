//! Kernel ridge regression with exact leave-one-out predictions, on all rows or on landmarks.

mod landmarks;
mod points;
mod ridge;

use std::ops::Range;

use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, MatMut, MatRef, chunk_len, simd};
use rayon::prelude::*;

use self::points::Distances;
pub use self::points::Points;
pub use self::ridge::{KernelRidge, KernelRidgeParams};

/// Similarity as a function of the squared distance `D` between two points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// `exp(−γ D)`.
    Gaussian(f32),
    /// `exp(−√(γ D + 10⁻³))`. The constant stops the root from magnifying rounding errors near 0.
    Laplace(f32),
}

impl Kernel {
    /// The factor `γ` on the squared distance.
    pub fn gamma(self) -> f32 {
        let (Self::Gaussian(gamma) | Self::Laplace(gamma)) = self;
        gamma
    }

    /// Turns squared distances into similarities.
    fn apply(self, cells: &mut [f32]) {
        // Smaller similarities change no sum, but their products become subnormal, which is slow.
        const FARTHEST: f32 = 20.0;
        match self {
            Self::Gaussian(gamma) => simd::map(cells, |d| -(gamma * d).min(FARTHEST)),
            Self::Laplace(gamma) => simd::map(cells, |d| -(gamma * d + 1e-3).sqrt().min(FARTHEST)),
        }
        simd::exp(cells);
    }
}

/// `f(x) = intercepts + Σᵢ kernel(x, centresᵢ) · coefficientsᵢ`.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelModel {
    /// The similarity.
    pub kernel: Kernel,
    /// The training rows or landmarks.
    pub centres: Points,
    /// `centres × outputs`.
    pub coefficients: Dense,
    /// One for each output.
    pub intercepts: Vec<f32>,
}

impl KernelModel {
    /// `f` of every query, `rows × outputs`.
    ///
    /// # Panics
    /// If the queries' parts have other widths than the centres', or the fields disagree in shape.
    pub fn predict(&self, queries: &Points) -> Dense {
        let (distances, outputs) = (Distances::to(&self.centres), self.intercepts.len());
        let mut out = Dense::from_fn(queries.rows(), outputs, |_, output| self.intercepts[output]);
        for_each_band(&mut out, |rows, out, similarities| {
            similarities.resize(rows.len() * self.centres.rows(), 0.0);
            distances.from(queries, rows.clone(), similarities);
            self.kernel.apply(similarities);
            linalg::matmul_serial(
                MatMut::from_row_major_slice_mut(out, rows.len(), outputs),
                Write::Add,
                MatRef::from_row_major_slice(similarities, rows.len(), self.centres.rows()),
                self.coefficients.view(),
            );
        });
        out
    }
}

/// Calls `f(rows, their cells, a buffer to reuse)` on bands of `matrix`, in parallel.
fn for_each_band(matrix: &mut Dense, f: impl Fn(Range<usize>, &mut [f32], &mut Vec<f32>) + Sync) {
    let (height, width) = (chunk_len(matrix.rows(), 128), matrix.cols().max(1));
    let bands = matrix.as_mut_slice().par_chunks_mut(height * width).enumerate();
    bands.for_each_init(Vec::new, |buffer, (index, cells)| {
        f(index * height..index * height + cells.len() / width, cells, buffer);
    });
}
