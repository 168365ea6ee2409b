//! The trained model: the experts, and their blend.

use mlc_data::Features;
use mlc_matrix::Dense;

use super::blend::Blend;
use super::experts::{Expert, KINDS, Trained};
use super::problem::{Problem, Tested};
use super::terms::Evidence;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::{ModelShape, Scorer};
use crate::prediction::Scored;

pub(super) struct Ensemble {
    experts: Vec<(&'static str, Box<dyn Expert>)>,
    blend: Blend,
    keep_rows: bool,
}

impl Ensemble {
    pub(super) fn fit(problem: &Problem<'_>) -> Result<Tested<Self>, Error> {
        let mut trained: Vec<Trained> = Vec::new();
        for (done, kind) in KINDS.iter().enumerate() {
            (problem.task.progress)(done as f64 / KINDS.len() as f64);
            trained.extend((kind.fit)(problem, &trained)?);
        }
        let scores: Vec<&Dense> = trained.iter().map(|trained| &trained.held_out).collect();
        let (blend, held_out) = Blend::fit(problem, &scores)?;
        (problem.task.progress)(1.0);
        let experts = trained.into_iter().map(|trained| (trained.name, trained.expert)).collect();
        Ok((Self { experts, blend, keep_rows: problem.params.keep_rows }, held_out))
    }

    pub(super) fn load(
        archive: &Reader<'_>,
        shape: &ModelShape,
        keep_rows: bool,
    ) -> Result<Self, Error> {
        let mut experts = Vec::new();
        for kind in &KINDS {
            for &name in kind.names.iter().filter(|name| archive.has_part(name)) {
                experts.push((name, (kind.load)(archive, name, shape)?));
            }
        }
        Ok(Self { blend: Blend::load(archive, experts.len(), shape)?, experts, keep_rows })
    }
}

impl Scorer for Ensemble {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let mut scores = Vec::new();
        for (_, expert) in &self.experts {
            scores.push(expert.score(features, &scores)?);
        }
        let scores: Vec<&Dense> = scores.iter().collect();
        Ok(self.blend.probabilities(Evidence { features, scores: &scores }).into())
    }

    fn save(&self, archive: &mut Writer) {
        self.experts.iter().for_each(|(name, expert)| expert.save(archive, name));
        self.blend.save(archive);
    }

    fn stores_rows(&self) -> bool {
        self.keep_rows && self.experts.iter().any(|(_, expert)| expert.has_kernel())
    }
}
