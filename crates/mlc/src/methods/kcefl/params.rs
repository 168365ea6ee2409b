//! The settings of kCeFL.

use serde::{Deserialize, Serialize};

/// Settings of kCeFL, the default method. Which experts are used, their kernels and penalties, and
/// the weights of feature blocks are chosen on held-out training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KceflParams {
    /// Up to this many rows there is a kernel for each view, and `keep_rows` makes them exact at a
    /// cost of `rows³`. Above it there is one kernel, always on centres. Default 10,000.
    pub exact_rows: usize,
    /// The most centres that a kernel is built on. Each averages five rows. By default 2,048.
    pub landmarks: Option<usize>,
    /// Folds for the parts that have no exact held-out score; at least 2. Default 5.
    pub folds: usize,
    /// Views of the features, from 1 to 3: balanced, plain, and weighed by the labels. Default 3.
    pub views: usize,
    /// Whether labels also learn from each other's scores. Default true.
    pub second_stage: bool,
    /// The share of true tags that the training rows lack, from 0 to 0.9. It lowers the threshold
    /// that is tuned for an F1. By default 0.2, or 0 if hardly any row has two tags.
    pub missing: Option<f32>,
    /// Whether kernels are built on the training rows themselves, which the model then holds.
    /// Default false.
    #[serde(default = "kept_by_format_1")]
    pub keep_rows: bool,
}

fn kept_by_format_1() -> bool {
    true
}

impl Default for KceflParams {
    fn default() -> Self {
        Self {
            exact_rows: 10_000,
            landmarks: None,
            folds: 5,
            views: 3,
            second_stage: true,
            missing: None,
            keep_rows: false,
        }
    }
}
