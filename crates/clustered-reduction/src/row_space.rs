//! With more features than rows, the fit is made in the span of the rows, and loses nothing.

use mlc_matrix::{Dense, linalg};

use crate::Error;
use crate::features::Centred;

/// An orthonormal basis of the centred rows.
pub(crate) struct RowSpace {
    /// The rows in that basis.
    pub(crate) coordinates: Dense<f64>,
    /// Each basis vector, a column, as weights on the rows.
    weights: Dense<f64>,
}

impl RowSpace {
    pub(crate) fn of(features: &Centred<'_>) -> Result<Self, Error> {
        let eigen = linalg::symmetric_eigen(features.row_gram().view());
        let linalg::Eigen { values, vectors } = eigen.map_err(|_| Error::IllConditioned)?;
        let floor = (1e-12 * values[0]).max(f64::MIN_POSITIVE);
        // Identical rows span nothing, and keep one idle dimension.
        let rank = values.iter().take_while(|&&value| value > floor).count().max(1);
        let scaled = |power: i32| {
            let scale = |&value: &f64| if value > floor { value.sqrt().powi(power) } else { 0.0 };
            let scales: Vec<f64> = values.iter().map(scale).collect();
            Dense::from_fn(features.rows(), rank, |row, k| vectors[(k, row)] * scales[k])
        };
        Ok(Self { coordinates: scaled(1), weights: scaled(-1) })
    }

    /// Turns columns in this basis into columns over the features.
    pub(crate) fn lift(&self, features: &Centred<'_>, columns: &Dense<f64>) -> Dense<f64> {
        features.transposed_times(&linalg::product(self.weights.view(), columns.view()))
    }
}
