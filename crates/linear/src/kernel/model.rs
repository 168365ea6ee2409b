//! A fitted sum of kernels.

use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, MatMut, MatRef, simd};

use super::points::{Distances, Points, for_each_band};
use super::similarity::Kernel;

/// `f(x) = intercepts + x · slopes + Σᵢ kernel(x, centresᵢ) · coefficientsᵢ`.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelModel {
    /// The similarity.
    pub kernel: Kernel,
    /// The training rows, or the centres that stand for them.
    pub centres: Points,
    /// `centres × outputs`.
    pub coefficients: Dense,
    /// `columns × outputs` for each part of the points, or empty if there is no linear term.
    pub slopes: Vec<Dense>,
    /// One for each output.
    pub intercepts: Vec<f32>,
}

impl KernelModel {
    /// `f` of every query, `rows × outputs`.
    ///
    /// # Panics
    /// If the queries' parts have other widths than the centres', or the fields disagree in shape.
    pub fn predict(&self, queries: &Points) -> Dense {
        let (distances, outputs) =
            (Distances::to(&self.centres, queries.rows()), self.intercepts.len());
        let mut out = Dense::from_fn(queries.rows(), outputs, |_, output| self.intercepts[output]);
        for_each_band(&mut out, |rows, out, buffer| {
            buffer.resize(out.len(), 0.0);
            for (part, slopes) in queries.parts().iter().zip(&self.slopes) {
                part.range_times_into(rows.clone(), slopes.as_slice(), outputs, buffer);
                simd::axpy(out, 1.0, buffer);
            }
            buffer.resize(rows.len() * self.centres.rows(), 0.0);
            distances.from(queries, rows.clone(), buffer);
            self.kernel.apply(buffer);
            linalg::matmul_serial(
                MatMut::from_row_major_slice_mut(out, rows.len(), outputs),
                Write::Add,
                MatRef::from_row_major_slice(buffer, rows.len(), self.centres.rows()),
                self.coefficients.view(),
            );
        });
        out
    }
}
