//! Follows Rosenbrock's curved valley to its minimum at (1, 1), printing each step.

use std::ops::ControlFlow;

use mlc_lbfgs::{Error, Lbfgs};

fn rosenbrock(point: &[f64], gradient: &mut [f64]) -> f64 {
    let (x, y) = (point[0], point[1]);
    gradient[0] = -400.0 * x * (y - x * x) - 2.0 * (1.0 - x);
    gradient[1] = 200.0 * (y - x * x);
    100.0 * (y - x * x).powi(2) + (1.0 - x).powi(2)
}

fn main() -> Result<(), Error> {
    let report = Lbfgs::default().minimize_with(&mut [-1.2, 1.0], rosenbrock, |step| {
        println!("{:3}  {:9.3e}  at {:.6?}", step.iteration, step.value, step.x);
        ControlFlow::Continue(())
    })?;
    println!("stopped after {} evaluations: {}", report.evaluations, report.stop);
    Ok(())
}
