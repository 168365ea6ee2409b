//! The settings of training.

use crate::Error;

/// Settings of partitioned label trees (Prabhu et al., 2018).
///
/// Each node has a linear classifier for each child, which says whether a row has a label below
/// that child. It learns from the rows that have a label below the node, and minimises
/// `½‖w‖² + cost · Σᵢ max(0, 1 − yᵢ w·xᵢ)²`. A label's score is the product of
/// `exp(−max(0, 1 − w·x)²)` along its path, averaged over the trees.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeParams {
    /// Trees, each with its own clusters; at least 1. Default 2.
    pub trees: usize,
    /// The weight of the loss; finite and positive. Default 1, which suits rows of length 1.
    pub cost: f32,
    /// Smaller weights are dropped; finite and not negative. Default 0.2.
    pub least_weight: f32,
    /// Whether a weight may rest on a single row. That row's features can then be read from the
    /// model. Otherwise, labels that only one row has are left out. Default false.
    pub single_rows: bool,
    /// Fixes the clusters and the order of the rows. Default 0.
    pub seed: u64,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self { trees: 2, cost: 1.0, least_weight: 0.2, single_rows: false, seed: 0 }
    }
}

impl TreeParams {
    /// Checks the settings, as [`Self::fit`] does first.
    ///
    /// # Errors
    /// [`Error::Param`] for the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let Self { trees, cost, least_weight: least, .. } = *self;
        let (name, got, want) = if trees == 0 {
            ("trees", 0.0, "at least 1")
        } else if !(cost.is_finite() && cost > 0.0) {
            ("cost", cost, "finite and positive")
        } else if !(least.is_finite() && least >= 0.0) {
            ("least_weight", least, "finite and not negative")
        } else {
            return Ok(());
        };
        Err(Error::Param { name, got: got.into(), want })
    }
}
