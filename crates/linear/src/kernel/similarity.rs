//! The kernels.

use mlc_matrix::{Dense, simd};

use super::points::{Distances, Points, for_each_band};

/// Added to the diagonal of the centres' similarities, so that two centres may coincide.
pub(super) const CENTRE_JITTER: f32 = 1e-3;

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

    /// How fast the similarity falls at `D = 1`.
    pub fn slope(self) -> f32 {
        let gamma = self.gamma();
        match self {
            Self::Gaussian(_) => gamma * (-gamma).exp(),
            Self::Laplace(_) => gamma.sqrt() / 2.0 * (-gamma.sqrt()).exp(),
        }
    }

    /// Turns squared distances into similarities.
    pub(super) fn apply(self, cells: &mut [f32]) {
        // Smaller similarities change no sum, but their products become subnormal, which is slow.
        const FARTHEST: f32 = 20.0;
        match self {
            Self::Gaussian(gamma) => simd::map(cells, |d| -(gamma * d).min(FARTHEST)),
            Self::Laplace(gamma) => simd::map(cells, |d| -(gamma * d + 1e-3).sqrt().min(FARTHEST)),
        }
        simd::exp(cells);
    }

    /// The similarity of every query to every target.
    pub(super) fn between(self, queries: &Points, targets: &Points) -> Dense {
        let distances = Distances::to(targets, queries.rows());
        let mut similarities = Dense::zeros(queries.rows(), targets.rows());
        for_each_band(&mut similarities, |rows, cells, _| {
            distances.from(queries, rows, cells);
            self.apply(cells);
        });
        similarities
    }
}
