//! What a run tells its caller.

use std::fmt;

/// The state after an accepted step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a, T> {
    /// Steps taken, counting this one.
    pub iteration: usize,
    /// The point reached.
    pub x: &'a [T],
    /// The objective there.
    pub value: f64,
    /// The gradient's Euclidean norm there.
    pub gradient_norm: f64,
}

/// The outcome of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The objective at the final point.
    pub value: f64,
    /// The gradient's Euclidean norm there.
    pub gradient_norm: f64,
    /// Steps taken.
    pub iterations: usize,
    /// Calls of the objective.
    pub evaluations: usize,
    /// Why the run ended.
    pub stop: Stop,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The gradient's norm reached `gradient_tolerance`.
    SmallGradient,
    /// A step gained no more than `value_tolerance`.
    SmallDecrease,
    /// `max_iterations` steps were taken.
    MaxIterations,
    /// The callback asked to stop.
    Callback,
    /// No step lowers the value, not even down the gradient: either rounding hides any further
    /// gain, or the gradient is wrong.
    NoDescent,
    /// The objective was NaN or infinite at every step tried from the final point.
    NotFinite,
}

impl Stop {
    /// Whether one of the two tolerances was met.
    pub fn converged(self) -> bool {
        matches!(self, Self::SmallGradient | Self::SmallDecrease)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SmallGradient => "the gradient is within its tolerance",
            Self::SmallDecrease => "the value has stopped falling",
            Self::MaxIterations => "the iteration limit was reached",
            Self::Callback => "the callback asked to stop",
            Self::NoDescent => "no step lowers the value",
            Self::NotFinite => "the objective is not finite at any step tried",
        })
    }
}
