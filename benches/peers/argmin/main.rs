//! `argmin-peer VARIABLES` times argmin's L-BFGS. It runs on ndarray, whose dot product is unrolled
//! where that of argmin's `Vec` backend is not.

#[path = "../../src/rosenbrock.rs"]
mod rosenbrock;
#[path = "../../src/timing.rs"]
mod timing;

use anyhow::{Context, Result};
use argmin::core::{CostFunction, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use ndarray::Array1;

use rosenbrock::{MEMORY, describe, start, target, valley};
use timing::{Outcome, best_time};

struct Rosenbrock;

fn pairs(x: &Array1<f64>) -> &[[f64; 2]] {
    x.as_slice().expect("an owned vector is contiguous").as_chunks().0
}

impl CostFunction for Rosenbrock {
    type Param = Array1<f64>;
    type Output = f64;

    fn cost(&self, x: &Array1<f64>) -> Result<f64> {
        Ok(pairs(x).iter().map(|pair| valley(pair).0).sum())
    }
}

impl Gradient for Rosenbrock {
    type Param = Array1<f64>;
    type Gradient = Array1<f64>;

    fn gradient(&self, x: &Array1<f64>) -> Result<Array1<f64>> {
        let slopes: Vec<[f64; 2]> = pairs(x).iter().map(|pair| valley(pair).1).collect();
        Ok(slopes.into_flattened().into())
    }
}

fn main() -> Result<()> {
    let variables = std::env::args().nth(1).context("usage: argmin-peer VARIABLES")?.parse()?;
    let (time, run) = best_time(|| {
        Executor::new(Rosenbrock, LBFGS::new(MoreThuenteLineSearch::new(), MEMORY))
            .configure(|state| {
                state.param(start(variables).into()).target_cost(target(variables)).max_iters(1000)
            })
            .run()
    })?;
    Outcome { time, result: describe(run.state.get_best_cost(), run.state.get_iter()) }.print();
    Ok(())
}
