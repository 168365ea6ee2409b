//! A reconstruction of LCFM (Yu et al., 2024) from its abstract: logistic regression that fills in
//! missing labels, and ties its weights together, by label correlations read from those weights.

mod correlations;
mod objective;

use serde::{Deserialize, Serialize};

use self::correlations::Correlations;
use self::objective::Objective;
use super::br::Independent;
use super::logistic::{self, LogisticSettings, help_with_logistic};
use crate::archive::Reader;
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::{require, require_count, require_non_negative, require_positive};
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::{Error, MethodInfo, Origin};

pub(super) const LCFM: Entry<LcfmParams> = Entry {
    info: MethodInfo {
        name: "lcfm",
        title: "LCFM",
        summary: "Lasso logistic regression that fills in missing labels from global and local label correlations.",
        origin: Origin::Reconstruction,
        transductive: false,
        uses_unknown: true,
    },
    defaults: LcfmParams::default,
};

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

impl Learner for LcfmParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        help_with_logistic![
            ("lasso", "L1 penalty on the weights"),
            ("ridge", "L2 penalty on the weights"),
            ("global", "penalty on weights that the other labels' weights do not explain"),
            ("local", "penalty on differences between similar labels' weights"),
            ("neighbours", "similar labels that each label is tied to"),
            ("fill", "how far an absent label moves towards what the present ones suggest"),
            ("iterations", "accelerated proximal steps"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        require_non_negative("lasso", self.lasso)?;
        require_positive("ridge", self.ridge)?;
        require_non_negative("global", self.global)?;
        require_non_negative("local", self.local)?;
        require((0.0..=1.0).contains(&self.fill), "fill", self.fill, "from 0 to 1")?;
        require_count("iterations", self.iterations)?;
        self.logistic.validate()
    }

    fn cost(&self, size: &Size) -> Cost {
        let Size { rows, features, stored, labels, .. } = *size;
        let first = logistic::cost_of(labels, size);
        let step = labels * (12.0 * stored + 80.0 * rows + features * (2.0 * labels + 100.0));
        Cost {
            bytes: first.bytes + labels * (8.0 * rows + 16.0 * features + 40.0 * labels),
            operations: first.operations + 8.0 * labels.powi(3) + self.iterations as f64 * step,
        }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let rows = task.features.joined();
        let mut trainer = self.logistic.trainer(&rows, task.labels, task)?;
        let first = trainer.fit(&rows, task.labels)?;
        let correlations = Correlations::of(&first.weights, self.neighbours)?;
        let objective =
            Objective::new(self, trainer.params.cost, &rows, task.labels, &correlations);
        let model = objective.minimize(&first, self.iterations, task.progress, task.cancel)?;
        Ok(trainer.finish(Independent(model), Rule::threshold(0.5)))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Ok(Box::new(Independent::load(archive, shape)?))
    }
}
