//! Fits two labels along a path of costs, each fit starting from the last.

use mlc_linear::{Error, LogisticOptions, LogisticParams};
use mlc_matrix::{Dense, Rows};

fn main() -> Result<(), Error> {
    // Points on a circle. Label `j` says that coordinate `j` is positive; a fifth are unknown.
    let points = Dense::from_fn(200, 2, |i, j| (i as f32 + 1.57 * j as f32).sin());
    let labels = Dense::from_fn(200, 2, |i, j| (i % 5 != j).then_some(points[(i, j)] > 0.0));
    let features = Rows::from(points);

    let mut last = None;
    for cost in [0.01, 0.1, 1.0, 10.0] {
        let options = LogisticOptions { start: last.as_ref(), ..Default::default() };
        let params = LogisticParams { cost, ..Default::default() };
        let fit = params.fit_with(&features, &labels, &options)?;
        println!("cost {cost:5}: weights {:.2?}", fit.model.weights.as_slice());
        println!("            {:?}", fit.reports[0]);
        last = Some(fit.model);
    }
    Ok(())
}
