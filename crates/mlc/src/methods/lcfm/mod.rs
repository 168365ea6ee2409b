//! A reconstruction of LCFM (Yu et al., 2024) from its abstract: logistic regression that fills in
//! missing labels, and ties its weights together, by label correlations read from those weights.

mod correlations;
mod objective;
mod params;

use self::correlations::Correlations;
use self::objective::Objective;
pub use self::params::LcfmParams;
use super::br::Independent;
use super::logistic::{self, help_with_logistic};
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
