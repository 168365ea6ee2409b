//! Results and baselines of format 1 still open, with all that they held.

use mlc::metrics::Metric;
use mlc_experiment::{Baseline, Results, Rules};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1");

#[test]
fn stored_results_match_the_baseline_that_was_made_from_them() {
    let results = Results::read(FOLDER).unwrap();
    let case = results.case("tickets", 0.0, "ml-knn neighbours=3").unwrap();
    assert!((case.score(Metric::MicroF1).unwrap().mean - 0.465126).abs() < 1e-6);

    let baseline = Baseline::load(format!("{FOLDER}/baseline.json")).unwrap();
    assert_eq!((results.protocol.rules, baseline.rules()), (Rules::Paper, Rules::Paper));
    let check = baseline.check(&results).unwrap();
    assert_eq!(check.to_string(), "2 scores compared with the baseline: 0 worse, 0 better");
}
