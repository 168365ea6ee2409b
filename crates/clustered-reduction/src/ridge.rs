//! The exact step: a group's best `Q` and `W` are a reduced-rank ridge regression.
//!
//! With `L Lᵀ = XᵀX + μI`, label `l` is the point `zₗ = L⁻¹Xᵀyₗ`, and coefficients `β` cost it
//! `‖yₗ‖² − ‖zₗ‖² + ‖Lᵀβ − zₗ‖²`. So a group's best coefficients of rank `r` are its points
//! projected on their closest `r`-dimensional subspace.

use mlc_matrix::Dense;
use mlc_matrix::linalg::Cholesky;

use crate::Error;
use crate::moments::Scatter;
use crate::solution::GroupFit;
use crate::subspace::Subspace;

pub(crate) struct Ridge {
    factor: Cholesky<f64>,
    /// A row for each label.
    pub(crate) points: Dense<f64>,
}

impl Ridge {
    pub(crate) fn new(scatter: Scatter, ridge: f64) -> Result<Self, Error> {
        let Scatter { xx: mut gram, yx: mut points } = scatter;
        (0..gram.rows()).for_each(|i| gram[(i, i)] += ridge);
        let factor = Cholesky::new(gram).map_err(|_| Error::IllConditioned)?;
        factor.solve_lower(points.view_mut().transpose_mut());
        Ok(Self { factor, points })
    }

    /// The coefficients of plain ridge regression, a row for each label.
    pub(crate) fn into_coefficients(mut self) -> Dense<f64> {
        self.factor.solve_upper(self.points.view_mut().transpose_mut());
        self.points
    }

    /// The best fit of these labels. Its leading columns are the best fit of each lower rank.
    pub(crate) fn fit(&self, labels: Vec<usize>, rank: usize) -> Result<GroupFit, Error> {
        let points = self.points.select_rows(&labels);
        let subspace = Subspace::fit(&points, rank)?;
        let mut basis = subspace.directions.transposed();
        self.factor.solve_upper(basis.view_mut());
        Ok(GroupFit { labels, basis, weights: subspace.coordinates(&points) })
    }
}
