use mlc_linear::{Error, Variable, accelerated_proximal_gradient, largest_eigenvalue};
use mlc_matrix::{Dense, Rows, simd};

/// A symmetric matrix with the eigenvalues 2 − √2, 2 and 2 + √2.
fn hessian() -> Rows {
    Dense::from_vec(3, 3, vec![2.0, -1.0, 0.0, -1.0, 2.0, -1.0, 0.0, -1.0, 2.0]).unwrap().into()
}

/// Minimises `½ wᵀHw − (3, −1, −2)·w + ‖w‖₁`.
fn lasso(step: f32) -> Result<Vec<f32>, Error> {
    let mut variables = [Variable::uniform(Dense::zeros(3, 1), step, 1.0)];
    accelerated_proximal_gradient(&mut variables, 100, |_, at, gradient| {
        *gradient = hessian().times(&at[0].values);
        simd::axpy(gradient.as_mut_slice(), -1.0, &[3.0, -1.0, -2.0]);
    })?;
    Ok(variables[0].values.as_slice().to_vec())
}

#[test]
fn a_lasso_reaches_its_known_solution() {
    let weights = lasso(0.25).unwrap();
    assert!((weights[0] - 1.0).abs() < 1e-5 && (weights[2] + 0.5).abs() < 1e-5, "{weights:?}");
    assert_eq!(weights[1], 0.0);
}

#[test]
fn divergence_is_an_error() {
    assert_eq!(lasso(5.0), Err(Error::NotFinite));
}

#[test]
fn power_iteration_finds_the_dominant_eigenvalue() {
    let found = largest_eigenvalue(3, |v| hessian().times(v).map(|value| -value));
    assert!((found - 2.0 - 2_f32.sqrt()).abs() < 1e-3, "{found}");
    assert_eq!(largest_eigenvalue(3, |_| Dense::zeros(3, 1)), 0.0);
}
