//! Dependent binary relevance: each label is learned from the features and all other labels.

use mlc_data::Features;
use mlc_linear::LinearModel;
use mlc_matrix::{Dense, simd};
use serde::{Deserialize, Serialize};

use super::br::Independent;
use super::feedback::add_label_effects;
use super::logistic::{self, LogisticSettings, help_with_logistic};
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::prediction::Scored;
use crate::{Error, MethodInfo, Origin};

pub(super) const DBR: Entry<DbrParams> = Entry {
    info: MethodInfo {
        name: "dbr",
        title: "DBR",
        summary: "Dependent binary relevance: revises each label given a first guess at all the others.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: true,
    },
    defaults: DbrParams::default,
};

/// Settings of dependent binary relevance.
///
/// The second stage trains on the true labels, and predicts from those of binary relevance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DbrParams {
    /// The learner of each label, in both stages.
    #[serde(flatten)]
    pub logistic: LogisticSettings,
}

impl Learner for DbrParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        help_with_logistic![]
    }

    fn validate(&self) -> Result<(), Error> {
        self.logistic.validate()
    }

    fn cost(&self, size: &Size) -> Cost {
        logistic::cost_on_labels(2.0 * size.labels, size)
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (rows, labels) = (task.features.joined(), task.labels);
        let mut trainer = self.logistic.trainer(&rows, labels, task)?;
        let first = Independent(trainer.fit(&rows, labels)?);
        (task.progress)(0.5);
        let (second, links) =
            trainer.fit_on_labels((&rows, labels), labels, |input, target| input != target)?;
        Ok(trainer.finish(Dbr { first, second, links }, Rule::threshold(0.5)))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Ok(Box::new(Dbr {
            first: Independent::load(archive, shape)?,
            second: logistic::load_linear(archive, "second", shape.features, shape.labels)?,
            links: archive.dense("links", shape.labels, shape.labels)?,
        }))
    }
}

struct Dbr {
    first: Independent,
    second: LinearModel,
    /// What each guessed label adds to the second stage's margins.
    links: Dense,
}

impl Scorer for Dbr {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let rows = features.joined();
        let guesses = self.first.0.margins(&rows);
        let mut scores = add_label_effects(self.second.margins(&rows), &guesses, 0.0, &self.links);
        simd::sigmoid(scores.as_mut_slice());
        Ok(scores.into())
    }

    fn save(&self, archive: &mut Writer) {
        self.first.save(archive);
        logistic::save_linear(archive, "second", &self.second);
        archive.dense("links", &self.links);
    }
}
