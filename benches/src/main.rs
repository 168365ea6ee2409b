//! The Rust side of `cargo xtask bench-peers`: `peer-driver TASK PATH [NUMBER]...` times one
//! library call, and prints the time and its result as JSON.

mod rosenbrock;
mod tasks;
mod timing;

use std::path::Path;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [task, path, numbers @ ..] = &arguments[..] else {
        bail!("usage: peer-driver TASK PATH [NUMBER]...");
    };
    let path = Path::new(path);
    let numbers = numbers.iter().map(|number| number.parse()).collect::<Result<Vec<usize>, _>>()?;
    let outcome = match (task.as_str(), &numbers[..]) {
        ("read", []) => tasks::read(path),
        ("encode", []) => tasks::encode(path),
        ("predict", []) => tasks::predict(path),
        ("embed", &[count, bits]) => tasks::embed(path, count, bits),
        ("similarity", []) => tasks::similarity(path),
        ("ml-knn", []) => tasks::ml_knn(path),
        ("logistic", &[chained]) => tasks::logistic(path, chained == 1),
        ("metrics", &[rows, labels]) => tasks::metrics(rows, labels),
        ("lbfgs", &[variables]) => tasks::lbfgs(variables),
        _ => bail!("there is no task `{task}` that takes {} numbers", numbers.len()),
    }?;
    outcome.print();
    Ok(())
}
