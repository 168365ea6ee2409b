//! The settings of boosting.

use crate::Error;

/// Gradient boosting of the logistic loss (Friedman, 2001), with Newton steps.
///
/// With `G` and `H` the sums of the loss's first and second derivatives over a leaf's rows, the
/// leaf adds `−learning_rate · G / (H + ridge)` to their log odds, and is worth `G² / (H + ridge)`.
/// A tree keeps making the split that adds most worth, beyond what chance would add.
#[derive(Clone, Debug, PartialEq)]
pub struct BoostParams {
    /// The most trees for a label in one split; held-out rows stop it sooner. Default 1,000.
    pub rounds: usize,
    /// The share of each Newton step that is taken; above 0 and at most 1. Default 0.15.
    pub learning_rate: f32,
    /// The most leaves of a tree, from 2 to 256. Default 32.
    pub leaves: usize,
    /// The fewest rows in a leaf or a bin; at least 1. Default 5.
    pub least_rows: usize,
    /// The penalty on a leaf's value; finite and positive. Default 0.2.
    pub ridge: f32,
    /// Fixes the samples of rows and columns. Default 0.
    pub seed: u64,
}

impl Default for BoostParams {
    fn default() -> Self {
        Self { rounds: 1000, learning_rate: 0.15, leaves: 32, least_rows: 5, ridge: 0.2, seed: 0 }
    }
}

impl BoostParams {
    /// Checks the settings, as [`Self::fit`] does first.
    ///
    /// # Errors
    /// [`Error::Param`] for the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let require = |holds: bool, name, got, want| {
            if holds { Ok(()) } else { Err(Error::Param { name, got, want }) }
        };
        let Self { rounds, learning_rate: rate, leaves, least_rows, ridge, .. } = *self;
        require(rounds > 0, "rounds", rounds as f64, "at least 1")?;
        require(rate > 0.0 && rate <= 1.0, "learning_rate", rate.into(), "above 0 and at most 1")?;
        require((2..=256).contains(&leaves), "leaves", leaves as f64, "from 2 to 256")?;
        require(least_rows > 0, "least_rows", least_rows as f64, "at least 1")?;
        require(ridge.is_finite() && ridge > 0.0, "ridge", ridge.into(), "finite and positive")
    }
}
