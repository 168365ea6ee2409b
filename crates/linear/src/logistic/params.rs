//! The settings, and how the solver fared.

/// For each label, minimises `½‖w‖² + ½·intercept_penalty·b² + cost·Σᵢ ln(1 + exp(−yᵢ(xᵢ·w + b)))`
/// over the rows where that label is known, with `y = ±1`.
///
/// The solver is Newton's method with preconditioned conjugate gradients. Sixteen labels share each
/// pass over the rows, one to a SIMD lane. The result does not depend on the number of threads.
#[derive(Clone, Debug, PartialEq)]
pub struct LogisticParams {
    /// The weight of the loss, often called `C`; positive. Default 1.
    pub cost: f32,
    /// Positive; 1 gives LIBLINEAR's objective with `-B 1`. The default, 0.01, leaves the intercept
    /// almost free, yet keeps it finite for a label that is never or always present.
    pub intercept_penalty: f32,
    /// A label is done once a step lowers its objective by no more than this fraction. The steps
    /// shrink fast, so what is left is usually far less. Default 0.001.
    pub tolerance: f32,
    /// The most Newton steps. Default 100.
    pub max_iterations: usize,
}

impl Default for LogisticParams {
    fn default() -> Self {
        Self { cost: 1.0, intercept_penalty: 0.01, tolerance: 1e-3, max_iterations: 100 }
    }
}

/// How the solver fared on one label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelReport {
    /// The objective at the end.
    pub objective: f32,
    /// The Newton steps taken.
    pub iterations: usize,
    /// Why it stopped.
    pub stop: Stop,
}

/// Why the solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The last step gained no more than the tolerance.
    Converged,
    /// The steps ran out first.
    MaxIterations,
}
