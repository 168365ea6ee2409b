//! What can go wrong.

/// Why a run could not start.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("`{name}` is {got}, but must be {want}")]
    Param {
        /// The field of [`Lbfgs`](crate::Lbfgs).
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
