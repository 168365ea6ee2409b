//! Trains the default method on synthetic rows, and scores it on others.

use mlc::data::{SyntheticParams, synthetic};
use mlc::{Method, Model, splits};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let data = synthetic(&SyntheticParams::default());
    let split = splits::random_split(data.rows(), 0.25, 0)?;
    let model = Model::fit(&data.select_rows(&split.train), &Method::default())?;
    let evaluation = model.evaluate(&data.select_rows(&split.test))?;
    println!("micro-F1 on new rows: {:.3}", evaluation.report.sets.micro_f1);
    Ok(())
}
