//! Binary relevance: one logistic regression for each label.

use mlc_data::Features;
use mlc_linear::LinearModel;
use serde::{Deserialize, Serialize};

use super::logistic::{self, LogisticSettings, help_with_logistic};
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::prediction::Scored;
use crate::{Error, MethodInfo, Origin};

pub(super) const BR: Entry<BrParams> = Entry {
    info: MethodInfo {
        name: "br",
        title: "BR",
        summary: "Binary relevance: one logistic regression for each label.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: true,
    },
    defaults: BrParams::default,
};

/// Settings of binary relevance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BrParams {
    /// The learner of each label.
    #[serde(flatten)]
    pub logistic: LogisticSettings,
}

impl Learner for BrParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        help_with_logistic![]
    }

    fn validate(&self) -> Result<(), Error> {
        self.logistic.validate()
    }

    fn cost(&self, size: &Size) -> Cost {
        logistic::cost_of(size.labels, size)
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let rows = task.features.joined();
        let mut trainer = self.logistic.trainer(&rows, task.labels, task)?;
        let model = trainer.fit(&rows, task.labels)?;
        Ok(trainer.finish(Independent(model), Rule::threshold(0.5)))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Ok(Box::new(Independent::load(archive, shape)?))
    }
}

/// Scores each label by its own logistic model.
pub(super) struct Independent(pub(super) LinearModel);

impl Independent {
    pub(super) fn load(archive: &Reader<'_>, shape: &ModelShape) -> Result<Self, Error> {
        logistic::load_linear(archive, "labels", shape.features, shape.labels).map(Self)
    }
}

impl Scorer for Independent {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        Ok(self.0.probabilities(&features.joined()).into())
    }

    fn save(&self, archive: &mut Writer) {
        logistic::save_linear(archive, "labels", &self.0);
    }
}
