//! Prints every metric of four rows of predictions, then each label's counts.

use mlc_eval_metrics::{Error, evaluate};

fn main() -> Result<(), Error> {
    let names = ["billing", "login", "urgent"];
    let (yes, no) = (Some(true), Some(false));
    let truth = [[yes, no, yes], [no, yes, None], [yes, no, no], [no, yes, yes]].concat();
    let scores = [[0.9, 0.1, 0.4], [0.2, 0.8, 0.7], [0.6, 0.7, 0.1], [0.1, 0.9, 0.8]].concat();
    let predicted: Vec<bool> = scores.iter().map(|&score| score > 0.5).collect();

    let report = evaluate(&truth, &predicted, Some(&scores), names.len())?;
    for (metric, value) in report.values() {
        println!("{:<18} {value:.3}", metric.title());
    }
    for (name, counts) in names.iter().zip(&report.sets.per_label) {
        println!("{name}: found {} of {}", counts.true_positives, counts.support());
    }
    Ok(())
}
