//! An ensemble of classifier chains: each label is learned from the features and the labels before it.

use mlc_data::Features;
use mlc_linear::LinearModel;
use mlc_matrix::{Dense, simd};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::logistic::{self, LogisticSettings, help_with_logistic};
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::require_count;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::prediction::Scored;
use crate::{Error, MethodInfo, Origin};

pub(super) const CHAINS: Entry<ChainsParams> = Entry {
    info: MethodInfo {
        name: "chains",
        title: "ECC",
        summary: "An ensemble of classifier chains, where each label also sees those before it.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: true,
    },
    defaults: ChainsParams::default,
};

/// Settings of an ensemble of classifier chains. A score is the mean of the chains' probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChainsParams {
    /// How many chains, each in its own random order. Default 10.
    pub chains: usize,
    /// The learner of each link.
    #[serde(flatten)]
    pub logistic: LogisticSettings,
}

impl Default for ChainsParams {
    fn default() -> Self {
        Self { chains: 10, logistic: LogisticSettings::default() }
    }
}

impl Learner for ChainsParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        help_with_logistic![("chains", "chains, each in its own random order")]
    }

    fn validate(&self) -> Result<(), Error> {
        require_count("chains", self.chains)?;
        self.logistic.validate()
    }

    fn cost(&self, size: &Size) -> Cost {
        logistic::cost_on_labels(self.chains as f64 * size.labels, size)
    }

    /// Every link trains on true labels, so all links of all chains are fitted at once.
    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (rows, labels) = (task.features.joined(), task.labels.cols());
        let mut orders: Vec<usize> = (0..labels).cycle().take(self.chains * labels).collect();
        let targets = task.labels.select_cols(&orders);
        let (mut rng, mut places) = (ChaCha8Rng::seed_from_u64(task.seed), vec![0; orders.len()]);
        for (order, places) in orders.chunks_mut(labels).zip(places.chunks_mut(labels)) {
            order.shuffle(&mut rng);
            order.iter().enumerate().for_each(|(place, &label)| places[label] = place);
        }
        let is_earlier = |label, link: usize| places[link - link % labels + label] < places[link];

        let mut trainer = self.logistic.trainer(&rows, task.labels, task)?;
        let (model, links) = trainer.fit_on_labels((&rows, task.labels), &targets, is_earlier)?;
        Ok(trainer.finish(Chains { orders, model, links }, Rule::threshold(0.5)))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        let models = self.chains.saturating_mul(shape.labels);
        Ok(Box::new(Chains {
            orders: archive.indices("orders", models, shape.labels)?,
            model: logistic::load_linear(archive, "chains", shape.features, models)?,
            links: archive.dense("links", shape.labels, models)?,
        }))
    }
}

/// Column `chain × labels + label` of the weights belongs to that label's link in that chain.
struct Chains {
    /// Each chain's labels in the order that it decides them, chain after chain.
    orders: Vec<usize>,
    model: LinearModel,
    /// What a chosen label adds to the margins: nothing to its own, or to those before it.
    links: Dense,
}

impl Scorer for Chains {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let labels = self.links.rows();
        let chains = self.orders.len() / labels;
        let score = |margins: &mut [f32], scores: &mut [f32]| {
            for (chain, margins) in margins.chunks_mut(labels).enumerate() {
                let span = chain * labels..(chain + 1) * labels;
                for &label in &self.orders[span.clone()] {
                    if margins[label] >= 0.0 {
                        simd::axpy(margins, 1.0, &self.links.row(label)[span.clone()]);
                    }
                }
            }
            simd::sigmoid(margins);
            margins.chunks(labels).for_each(|chain| simd::axpy(scores, 1.0, chain));
            scores.iter_mut().for_each(|score| *score /= chains as f32);
        };
        Ok(logistic::score_rows(&self.model, &features.joined(), labels, score).into())
    }

    fn save(&self, archive: &mut Writer) {
        archive.indices("orders", &self.orders);
        logistic::save_linear(archive, "chains", &self.model);
        archive.dense("links", &self.links);
    }
}
