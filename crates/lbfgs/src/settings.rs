//! The settings.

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
