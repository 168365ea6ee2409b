//! The settings.

use serde::{Deserialize, Serialize};

use crate::methods::logistic::LogisticSettings;

/// Settings of our reconstruction of LCFM, which may differ from its authors' method.
///
/// The weights of binary relevance give the global correlations `C` and the local ones `S`. From
/// there, with `c` the cost, it minimises
///
/// ```text
/// Σ cross-entropy(XW + b, T) + lasso·‖W‖₁/√c
///     + (ridge·‖W‖² + global·‖W − WC‖² + local·Σ_{p<q} S_pq ‖w_p − w_q‖²) / 2c
/// ```
///
/// where `T` is 1 for a label that is present, and else `fill` times `Y(C + S)/2`, cut to `[0, 1]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LcfmParams {
    /// Default 0.1.
    pub lasso: f32,
    /// Default 0.25.
    pub ridge: f32,
    /// Default 0.5.
    pub global: f32,
    /// Default 0.25.
    pub local: f32,
    /// The most similar labels that each label is tied to in `S`. Default 3.
    pub neighbours: usize,
    /// From 0 to 1. Default 0.5.
    pub fill: f32,
    /// Accelerated proximal steps. Default 30.
    pub iterations: usize,
    /// The learner of the first weights. Its cost is also the `c` above.
    #[serde(flatten)]
    pub logistic: LogisticSettings,
}

impl Default for LcfmParams {
    fn default() -> Self {
        Self {
            lasso: 0.1,
            ridge: 0.25,
            global: 0.5,
            local: 0.25,
            neighbours: 3,
            fill: 0.5,
            iterations: 30,
            logistic: LogisticSettings::default(),
        }
    }
}
