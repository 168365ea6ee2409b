#![doc = include_str!("../README.md")]

mod block;
mod curvature;
mod kernels;
mod line_search;
mod report;
mod solver;

use std::ops::ControlFlow;

pub use report::{Progress, Report, Stop};
pub use solver::Real;

/// Settings of the minimiser (Nocedal and Wright, *Numerical Optimization*, Algorithm 7.5).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lbfgs {
    /// Past steps that shape the direction; from 1 to 1000. Default 10.
    pub memory: usize,
    /// Stop after this many steps. Default 1000.
    pub max_iterations: usize,
    /// Stop when the gradient's Euclidean norm is at most this. Default 10⁻⁶.
    pub gradient_tolerance: f64,
    /// Stop when a step lowers the value by at most this fraction of its magnitude. Default 10⁻¹⁰.
    pub value_tolerance: f64,
}

impl Default for Lbfgs {
    fn default() -> Self {
        Self { memory: 10, max_iterations: 1000, gradient_tolerance: 1e-6, value_tolerance: 1e-10 }
    }
}

impl Lbfgs {
    /// Checks the settings, as [`minimize`](Self::minimize) does first.
    ///
    /// # Errors
    /// [`Error::Param`] names the first setting that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        if !(1..=1000).contains(&self.memory) {
            let got = self.memory as f64;
            return Err(Error::Param { name: "memory", got, want: "from 1 to 1000" });
        }
        for (name, got) in [
            ("gradient_tolerance", self.gradient_tolerance),
            ("value_tolerance", self.value_tolerance),
        ] {
            if !(got.is_finite() && got >= 0.0) {
                return Err(Error::Param { name, got, want: "finite and not negative" });
            }
        }
        Ok(())
    }

    /// Moves `x` from its starting point to a local minimum.
    ///
    /// `objective(x, gradient)` returns the value at `x` and overwrites all of `gradient`. Its last
    /// call may be at a trial point that was refused; `x` ends at the last point accepted.
    ///
    /// # Errors
    /// [`Error::Param`] for a bad setting, and [`Error::NotFiniteAtStart`]. `x` is then unchanged.
    pub fn minimize<T: Real>(
        &self,
        x: &mut [T],
        objective: impl FnMut(&[T], &mut [T]) -> f64,
    ) -> Result<Report, Error> {
        self.minimize_with(x, objective, |_| ControlFlow::Continue(()))
    }

    /// Like [`minimize`](Self::minimize), and calls `callback` after each step. It may end the run.
    ///
    /// # Errors
    /// Those of [`minimize`](Self::minimize).
    pub fn minimize_with<T: Real>(
        &self,
        x: &mut [T],
        mut objective: impl FnMut(&[T], &mut [T]) -> f64,
        mut callback: impl FnMut(Progress<'_, T>) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        self.validate()?;
        T::solve(self, x, &mut objective, &mut callback)
    }
}

/// Why a run could not start.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("`{name}` is {got}, but must be {want}")]
    Param {
        /// The field of [`Lbfgs`].
        name: &'static str,
        /// Its value.
        got: f64,
        /// The values that it may take.
        want: &'static str,
    },
    /// The value or the gradient's norm is NaN or infinite at the starting point.
    #[error(
        "the objective is not finite at the starting point: \
         its value is {value} and its gradient's norm is {gradient_norm}"
    )]
    NotFiniteAtStart {
        /// The value there.
        value: f64,
        /// The gradient's Euclidean norm there.
        gradient_norm: f64,
    },
}
