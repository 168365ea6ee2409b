//! One factorisation, and any number of targets solved on it.

use std::borrow::Cow;
use std::sync::OnceLock;

use mlc_matrix::Dense;
use mlc_matrix::linalg::Cholesky;

use super::dual::{self, Reduced};
use super::leave_out::{LeaveOut, Slack};
use super::model::KernelModel;
use super::points::Points;
use super::primal::Primal;
use super::similarity::Kernel;
use crate::error::check_positive;
use crate::error::check_size;
use crate::{Cancel, Error};

/// Minimises `Σᵢ ‖f(xᵢ) − yᵢ‖² + ridge · ‖f‖²` in the kernel's function space.
///
/// The intercept is penalised by at most `ridge · b²`, which many rows outweigh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelRidgeParams {
    /// The similarity; its `γ` is positive.
    pub kernel: Kernel,
    /// Positive. In `f32`, values from 0.01 up keep duplicate rows harmless.
    pub ridge: f32,
}

/// The optional inputs of [`KernelRidgeParams::factorise_with`].
#[derive(Clone, Default)]
pub struct KernelRidgeOptions<'a> {
    /// Builds `f` on these points instead of on every row (Nyström's method). With `w` centres and
    /// columns of the linear term, that costs `rows · w²` or `rows³`, whichever is less.
    pub centres: Option<Points>,
    /// Beside centres, adds `linear · x·z` to the kernel. Default 0.
    pub linear: f32,
    /// A number for each row. Rows that share one are held out together; by default none do.
    pub groups: Option<&'a [u32]>,
    /// Stops the work early.
    pub cancel: Cancel<'a>,
}

impl KernelRidgeParams {
    /// Checks that every setting is in range.
    pub fn validate(&self) -> Result<(), Error> {
        check_positive("gamma", self.kernel.gamma())?;
        check_positive("ridge", self.ridge)
    }

    /// Factorises the exact problem, in `n²` floats and `n³/3` operations.
    ///
    /// # Errors
    /// If a setting is out of range, or rounding leaves the kernel matrix indefinite.
    pub fn factorise<'a>(&self, points: &'a Points) -> Result<KernelRidge<'a>, Error> {
        self.factorise_with(points, KernelRidgeOptions::default())
    }

    /// [`Self::factorise`] on centres, or with groups of rows.
    ///
    /// # Errors
    /// Also if the groups are not one for each row.
    pub fn factorise_with<'a>(
        &self,
        points: &'a Points,
        KernelRidgeOptions { centres, linear, groups, cancel }: KernelRidgeOptions<'a>,
    ) -> Result<KernelRidge<'a>, Error> {
        self.validate()?;
        let (Self { kernel, ridge }, rows) = (*self, points.rows());
        let groups = groups.map_or_else(|| (0..rows as u32).collect(), Cow::Borrowed);
        check_size("groups", groups.len(), rows)?;
        let columns = if linear > 0.0 { points.cols() } else { 0 };
        let system = match centres {
            None => {
                let distances = points.squared_distances(points);
                System::Dual(dual::factorise_exact(distances, kernel, ridge)?, None)
            }
            // About where the two forms cost the same.
            Some(centres) if 2 * (centres.rows() + columns) > rows => {
                let reduced = Reduced::new(kernel, points, centres, linear)?;
                System::Dual(dual::factorise(reduced.matrix(points), ridge)?, Some(reduced))
            }
            Some(centres) => {
                System::Primal(Primal::new((kernel, ridge), points, centres, linear, cancel)?)
            }
        };
        Ok(KernelRidge { kernel, points, groups, cancel, system, leave_out: OnceLock::new() })
    }

    /// The exact problem's held-out predictions alone, from the rows' squared distances.
    ///
    /// A search for the best settings measures the distances once, and calls this for each trial.
    ///
    /// # Errors
    /// If a setting is out of range, or the sizes disagree.
    pub fn held_out(
        &self,
        distances: Dense,
        groups: &[u32],
        targets: &Dense,
    ) -> Result<Dense, Error> {
        self.validate()?;
        check_size("groups", groups.len(), distances.rows())?;
        check_size("rows of targets", targets.rows(), distances.rows())?;
        let factor = dual::factorise_exact(distances, self.kernel, self.ridge)?;
        Ok(leave_out_dual(&factor, groups, None)?.predictions(targets, &factor.solve(targets)))
    }
}

/// The dual's solution is the residuals over `ridge`, and its inverse is `I − H` over `ridge`.
fn leave_out_dual(
    factor: &Cholesky,
    groups: &[u32],
    cancel: Cancel<'_>,
) -> Result<LeaveOut, Error> {
    LeaveOut::new(groups, Slack::Products, cancel, |rows| factor.inverse_factors(rows))
}

/// A factorised kernel ridge problem.
pub struct KernelRidge<'a> {
    kernel: Kernel,
    points: &'a Points,
    groups: Cow<'a, [u32]>,
    cancel: Cancel<'a>,
    system: System,
    /// It costs as much as the factor, so it waits until it is needed.
    leave_out: OnceLock<LeaveOut>,
}

enum System {
    Dual(Cholesky, Option<Reduced>),
    Primal(Primal),
}

impl<'a> KernelRidge<'a> {
    /// The same factorisation, with other rows held out together.
    ///
    /// # Errors
    /// [`Error::Shape`] unless there is a group for each point.
    pub fn with_groups(self, groups: &'a [u32]) -> Result<Self, Error> {
        check_size("groups", groups.len(), self.points.rows())?;
        Ok(Self { groups: groups.into(), leave_out: OnceLock::new(), ..self })
    }

    /// The model for `rows × outputs` targets.
    ///
    /// # Errors
    /// [`Error::Shape`] unless the targets have a row for each point.
    pub fn fit(&self, targets: &Dense) -> Result<KernelModel, Error> {
        Ok(self.model(self.solve(targets)?))
    }

    /// [`Self::fit`], and for each row the prediction of the model fitted without the row's group.
    ///
    /// # Errors
    /// Those of [`Self::fit`].
    pub fn fit_and_hold_out(&self, targets: &Dense) -> Result<(KernelModel, Dense), Error> {
        let solution = self.solve(targets)?;
        let residuals = match &self.system {
            System::Dual(..) => Cow::Borrowed(&solution),
            System::Primal(primal) => {
                Cow::Owned(primal.residuals(self.points, targets, &solution, self.cancel)?)
            }
        };
        let predictions = self.leave_out()?.predictions(targets, &residuals);
        Ok((self.model(solution), predictions))
    }

    fn solve(&self, targets: &Dense) -> Result<Dense, Error> {
        check_size("rows of targets", targets.rows(), self.points.rows())?;
        match &self.system {
            System::Dual(factor, _) => Ok(factor.solve(targets)),
            System::Primal(primal) => primal.solve(self.points, targets, self.cancel),
        }
    }

    fn model(&self, solution: Dense) -> KernelModel {
        match &self.system {
            System::Primal(primal) => primal.model(&solution),
            System::Dual(_, Some(reduced)) => reduced.model(self.points, &solution),
            System::Dual(_, None) => KernelModel {
                kernel: self.kernel,
                centres: self.points.clone(),
                intercepts: dual::intercepts(&solution),
                coefficients: solution,
                slopes: Vec::new(),
            },
        }
    }

    // Not `get_or_init` alone: a thread that waits in rayon may pick up a job that comes here again.
    fn leave_out(&self) -> Result<&LeaveOut, Error> {
        if let Some(ready) = self.leave_out.get() {
            return Ok(ready);
        }
        let leave_out = match &self.system {
            System::Dual(factor, _) => leave_out_dual(factor, &self.groups, self.cancel)?,
            System::Primal(primal) => {
                let whiten = primal.whitener(self.points);
                LeaveOut::new(&self.groups, Slack::Complement, self.cancel, whiten)?
            }
        };
        Ok(self.leave_out.get_or_init(|| leave_out))
    }
}
