//! The settings.

use crate::Error;

/// How a score `f` is charged against a label `y` of −1 or +1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Loss {
    /// `(f − y)²`.
    #[default]
    LeastSquares,
    /// `max(0, 1 − y f)`.
    Hinge,
    /// `max(0, 1 − y f)²`.
    SquaredHinge,
}

/// How the least-squares objective is minimised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Solver {
    /// Each group's `Q` and `W` in closed form, and a local search over the partition.
    #[default]
    Exact,
    /// The steps of Ikuta et al.: one random start, and `QᵀQ = I` as an exterior penalty.
    Penalty,
}

/// Settings for minimising `Σₜ Σ_{l ∈ Tₜ} (Σᵢ loss(wₗᵀ Qₜᵀ xᵢ + bₗ, yᵢₗ) + μ ‖wₗ‖²)` over a
/// partition `T` of the labels, orthonormal `Qₜ`, and `W`.
///
/// Whichever of `groups`, `rank` and `ridge` is `None` is chosen by five-fold cross-validation.
#[derive(Clone, Debug, PartialEq)]
pub struct ReductionParams {
    /// The number of label groups `g`, from 1 to the number of labels. 1 is Ji and Ye's method.
    pub groups: Option<usize>,
    /// The dimensions `r` that each group keeps, from 1 to the number of features.
    pub rank: Option<usize>,
    /// The penalty `μ`; finite and positive.
    pub ridge: Option<f64>,
    /// Default least squares. The hinge losses start from the least-squares fit.
    pub loss: Loss,
    /// Default exact.
    pub solver: Solver,
    /// Starting partitions that the exact solver tries; at least 1. Default 20.
    pub starts: usize,
    /// The most sweeps over `Q`, `W` and the partition; at least 1. Default 50.
    pub max_iterations: usize,
    /// Stop when a sweep gains at most this fraction of the objective. Default 10⁻⁶.
    pub tolerance: f64,
    /// Fixes the starts and the folds. Default 0.
    pub seed: u64,
    /// A number for each row. Cross-validation holds out rows of one number together.
    /// By default every row stands alone.
    pub row_groups: Option<Vec<u32>>,
}

impl Default for ReductionParams {
    fn default() -> Self {
        Self {
            groups: None,
            rank: None,
            ridge: None,
            loss: Loss::default(),
            solver: Solver::default(),
            starts: 20,
            max_iterations: 50,
            tolerance: 1e-6,
            seed: 0,
            row_groups: None,
        }
    }
}

impl ReductionParams {
    /// Checks what can be checked without data, as [`fit`](Self::fit) does first.
    ///
    /// # Errors
    /// [`Error::Param`] or [`Error::PenaltyNeedsLeastSquares`].
    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |name, got, want| Err(Error::Param { name, got, want });
        for (name, count) in [
            ("groups", self.groups),
            ("rank", self.rank),
            ("starts", Some(self.starts)),
            ("max_iterations", Some(self.max_iterations)),
        ] {
            if count == Some(0) {
                return refuse(name, 0.0, "at least 1");
            }
        }
        if let Some(ridge) = self.ridge.filter(|ridge| !(ridge.is_finite() && *ridge > 0.0)) {
            return refuse("ridge", ridge, "finite and positive");
        }
        if !(self.tolerance.is_finite() && self.tolerance >= 0.0) {
            return refuse("tolerance", self.tolerance, "finite and not negative");
        }
        if self.solver == Solver::Penalty && self.loss != Loss::LeastSquares {
            return Err(Error::PenaltyNeedsLeastSquares);
        }
        Ok(())
    }
}
