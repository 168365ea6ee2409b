//! The subspace through the origin that lies closest to some points.

use mlc_matrix::Dense;
use mlc_matrix::linalg::{self, Eigen};

use crate::Error;

pub(crate) struct Subspace {
    /// Orthonormal rows, strongest first.
    pub(crate) directions: Dense<f64>,
    /// The points' sum of squares along each direction.
    pub(crate) strengths: Vec<f64>,
}

impl Subspace {
    /// Fits the rows of `points`, with fewer than `rank` directions if they span fewer.
    pub(crate) fn fit(points: &Dense<f64>, rank: usize) -> Result<Self, Error> {
        let few_points = points.rows() <= points.cols();
        let smaller_side = if few_points { points.view() } else { points.view().transpose() };
        let eigen = linalg::symmetric_eigen(linalg::gram(smaller_side).view());
        let Eigen { values: mut strengths, vectors } = eigen.map_err(|_| Error::IllConditioned)?;

        let floor = strengths.first().map_or(0.0, |top| (1e-12 * top).max(f64::MIN_POSITIVE));
        strengths.truncate(rank);
        strengths.retain(|&strength| strength > floor);
        let leading = vectors.view().subrows(0, strengths.len());
        if !few_points {
            return Ok(Self { directions: Dense::from_view(leading), strengths });
        }
        let mut directions = linalg::product(leading, points.view());
        for (direction, strength) in directions.iter_rows_mut().zip(&strengths) {
            let scale = strength.sqrt().recip();
            direction.iter_mut().for_each(|value| *value *= scale);
        }
        Ok(Self { directions, strengths })
    }

    /// The coordinates of each point's projection.
    pub(crate) fn coordinates(&self, points: &Dense<f64>) -> Dense<f64> {
        linalg::product(points.view(), self.directions.view().transpose())
    }
}
