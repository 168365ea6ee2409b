//! The extended Rosenbrock function, which each optimiser runs down to 10⁻¹⁰ per variable.

pub(crate) const MEMORY: usize = 10;

pub(crate) fn start(variables: usize) -> Vec<f64> {
    [-1.2, 1.0].repeat(variables / 2)
}

pub(crate) fn target(variables: usize) -> f64 {
    1e-10 * variables as f64
}

/// The value and the gradient of one pair of variables.
#[inline]
pub(crate) fn valley(&[x, y]: &[f64; 2]) -> (f64, [f64; 2]) {
    let (depth, offset) = (y - x * x, 1.0 - x);
    (100.0 * depth * depth + offset * offset, [-400.0 * x * depth - 2.0 * offset, 200.0 * depth])
}

pub(crate) fn describe(value: f64, iterations: u64) -> String {
    format!("value {value:.1e} after {iterations} iterations")
}
