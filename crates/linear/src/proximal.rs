//! Accelerated proximal gradient descent on a smooth function plus lasso penalties.

use std::f64::consts::GOLDEN_RATIO;

use mlc_matrix::{Dense, simd};

use crate::Error;
use crate::error::check_size;

/// A matrix of unknowns, with a step size and a lasso penalty for each of its rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The starting point, and afterwards the result.
    pub values: Dense,
    /// Safe at `1 / L`, where `L` bounds the curvature of the smooth part.
    pub steps: Vec<f32>,
    /// The weight of the row's L1 norm in the objective.
    pub lasso: Vec<f32>,
}

impl Variable {
    /// A variable with the same step size and penalty in every row.
    pub fn uniform(values: Dense, step: f32, lasso: f32) -> Self {
        Self { steps: vec![step; values.rows()], lasso: vec![lasso; values.rows()], values }
    }
}

/// Takes `iterations` steps of FISTA, in each variable by turns.
///
/// `gradient(index, variables, out)` must overwrite `out` with the gradient of the smooth part in
/// `variables[index]`, which at that moment holds its extrapolated values.
///
/// # Errors
/// [`Error::NotFinite`] if the values diverge, as they do when the steps are too long or the
/// objective has no minimum.
pub fn accelerated_proximal_gradient(
    variables: &mut [Variable],
    iterations: usize,
    mut gradient: impl FnMut(usize, &[Variable], &mut Dense),
) -> Result<(), Error> {
    for variable in &*variables {
        check_size("step sizes", variable.steps.len(), variable.values.rows())?;
        check_size("lasso penalties", variable.lasso.len(), variable.values.rows())?;
    }
    let mut previous: Vec<Dense> = variables.iter().map(|v| v.values.clone()).collect();
    let mut gradients = previous.clone();
    let (mut last_pace, mut pace) = (1.0_f32, 1.0_f32);
    for _ in 0..iterations {
        let momentum = (last_pace - 1.0) / pace;
        for (index, (previous, slopes)) in previous.iter_mut().zip(&mut gradients).enumerate() {
            let values = &mut variables[index].values;
            std::mem::swap(values, previous);
            let extrapolate = |old, new| new + momentum * (new - old);
            simd::update(values.as_mut_slice(), previous.as_slice(), extrapolate);
            gradient(index, variables, slopes);

            let Variable { values, steps, lasso } = &mut variables[index];
            for (row, (&step, &lasso)) in steps.iter().zip(&*lasso).enumerate() {
                simd::update(values.row_mut(row), slopes.row(row), |value, slope| {
                    shrink(value - step * slope, step * lasso)
                });
            }
        }
        (last_pace, pace) = (pace, (1.0 + (1.0 + 4.0 * pace * pace).sqrt()) / 2.0);
    }
    let is_finite = variables.iter().flat_map(|v| v.values.as_slice()).all(|v| v.is_finite());
    if is_finite { Ok(()) } else { Err(Error::NotFinite) }
}

/// Moves `value` towards zero by at most `amount`. A NaN stays one.
#[inline(always)]
fn shrink(value: f32, amount: f32) -> f32 {
    if value.abs() <= amount { 0.0 } else { value - amount.copysign(value) }
}

/// The magnitude of the dominant eigenvalue of a symmetric `size × size` matrix, which sets a safe
/// step size. It is found by power iteration, from below.
///
/// `times` multiplies the matrix with a `size × 1` column.
pub fn largest_eigenvalue(size: usize, mut times: impl FnMut(&Dense) -> Dense) -> f32 {
    let length = |v: &Dense| v.as_slice().iter().map(|&v| f64::from(v).powi(2)).sum::<f64>().sqrt();
    // Irregular, so that no symmetry of the matrix makes it orthogonal to the eigenvector.
    let mut vector = Dense::from_fn(size, 1, |i, _| (GOLDEN_RATIO * (i + 1) as f64).fract() as f32);
    let (mut last, mut estimate) = (0.0, length(&vector));
    for count in 0..200 {
        if estimate == 0.0 || (count > 1 && (estimate - last).abs() <= 1e-5 * estimate) {
            break;
        }
        vector = times(&vector.map(|value| value / estimate as f32));
        (last, estimate) = (estimate, length(&vector));
    }
    estimate as f32
}
