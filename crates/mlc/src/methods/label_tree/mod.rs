//! Label trees for very many labels, and a blend of each row's candidates with other evidence.
//! `docs/many-labels.md` has the mathematics.

mod association;
mod ballot;
mod blend;
mod evidence;
mod input;

use mlc_data::{EncoderOptions, Features, Labels};
use mlc_label_tree::TreeParams;
use mlc_matrix::Dense;
use serde::{Deserialize, Serialize};

use self::ballot::Ranker;
use self::blend::Blend;
use self::evidence::Evidence;
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::{require, require_count};
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::prediction::Scored;
use crate::{Error, MethodInfo, Origin};

pub(super) const LABEL_TREE: Entry<LabelTreeParams> = Entry {
    info: MethodInfo {
        name: "label-tree",
        title: "Label tree",
        summary: "Trees of linear classifiers that find a row's best among very many labels.",
        origin: Origin::Ours,
        transductive: false,
        uses_unknown: false,
    },
    defaults: LabelTreeParams::default,
};

const WIDTH: &str = "label_tree.candidates";

/// Settings of the label trees. [`TreeParams`] has the mathematics.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelTreeParams {
    /// Trees, each with its own clusters of labels. Default 2.
    pub trees: usize,
    /// The nodes of each level that a search follows. Default 8.
    pub beam: usize,
    /// The labels that are scored for each row. By default 32, or four times the labels that a row
    /// has on average if that is more.
    pub candidates: Option<usize>,
    /// The weight of the loss against that of the penalty; finite and positive. Default 1.
    pub cost: f32,
    /// Smaller weights are dropped; finite and not negative. Default 0.2.
    pub least_weight: f32,
    /// Whether a weight may rest on a single training row, which can then be read from the model.
    /// Default false.
    pub keep_rows: bool,
}

impl Default for LabelTreeParams {
    fn default() -> Self {
        let TreeParams { trees, cost, least_weight, single_rows, .. } = TreeParams::default();
        Self { trees, beam: 8, candidates: None, cost, least_weight, keep_rows: single_rows }
    }
}

impl LabelTreeParams {
    /// Whether `archive` holds a model of this method.
    pub(super) fn wrote(archive: &Reader<'_>) -> bool {
        archive.has(WIDTH)
    }

    fn tree_params(&self, seed: u64) -> TreeParams {
        let Self { trees, cost, least_weight, keep_rows, .. } = *self;
        TreeParams { trees, cost, least_weight, single_rows: keep_rows, seed }
    }

    fn width(&self, labels: &Labels) -> usize {
        let usual = (4 * labels.positive_cells() / labels.rows()).max(32);
        self.candidates.unwrap_or(usual).min(labels.cols())
    }
}

impl Learner for LabelTreeParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("trees", "trees, each with its own clusters of labels"),
            ("beam", "nodes of each level that a search follows"),
            ("candidates", "labels that are scored for each row"),
            ("cost", "weight of the loss against the penalty"),
            ("least_weight", "smaller weights are dropped"),
            ("keep_rows", "let a weight rest on one training row, which the model then shows"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        require_count("beam", self.beam)?;
        require_count("candidates", self.candidates.unwrap_or(1))?;
        self.tree_params(0).validate().map_err(evidence::translate)
    }

    fn cost(&self, size: &Size) -> Cost {
        let Size { rows, stored, positives, .. } = *size;
        let visits = self.trees as f64 * (1.0 + 2.0 * (positives / rows).sqrt());
        Cost { bytes: 30.0 * stored + 1000.0 * rows, operations: 2e4 * visits * stored }
    }

    fn encoding(&self) -> EncoderOptions {
        EncoderOptions { characters: true, label_names: true, ..EncoderOptions::default() }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (params, width) = (self.tree_params(task.seed), self.width(task.labels));
        let splits = blend::splits(task, width);
        let fits = (splits.len() + 1) as f64;
        let learn = |fit: usize, rows: &[usize]| {
            let progress = &|done: f64| (task.progress)((fit as f64 + done) / fits);
            let evidence = Evidence::fit(&params, &Task { progress, ..*task }, rows)?;
            Ok::<_, Error>(Ranker { evidence, beam: self.beam, width })
        };
        let rankers = splits.iter().enumerate().map(|(fit, split)| learn(fit, &split.train));
        let rankers: Vec<Ranker> = rankers.collect::<Result<_, _>>()?;
        let all = Vec::from_iter(0..task.labels.rows());
        let (blended, ranker) =
            rayon::join(|| Blend::fit(task, &splits, &rankers), || learn(splits.len(), &all));
        let ((blend, held_out), ranker) = (blended?, ranker?);
        Ok(Fitted { held_out, ..Fitted::new(LabelTree { ranker, blend }, Rule::threshold(0.5)) })
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        let width = archive.indices(WIDTH, 1, shape.labels + 1)?[0];
        require(width > 0, "candidates", width, "at least 1").map_err(Error::damaged)?;
        let (evidence, blend) =
            rayon::join(|| Evidence::load(archive, shape), || Blend::load(archive));
        let ranker = Ranker { evidence: evidence?, beam: self.beam, width };
        Ok(Box::new(LabelTree { ranker, blend: blend? }))
    }
}

struct LabelTree {
    ranker: Ranker,
    blend: Blend,
}

impl Scorer for LabelTree {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let rows = Vec::from_iter(0..features.rows());
        let (candidates, scores) =
            self.ranker.rank(features, &rows, |terms| self.blend.scores(&terms));
        let shaped = "each row has as many candidates";
        let (rows, width) = (rows.len(), self.ranker.width);
        let candidates = Dense::from_vec(rows, width, candidates).expect(shaped);
        Ok(Scored {
            scores: Dense::from_vec(rows, width, scores).expect(shaped),
            sets: None,
            candidates: (width < self.ranker.evidence.counts.rows()).then_some(candidates),
        })
    }

    fn candidates(&self) -> Option<usize> {
        Some(self.ranker.width)
    }

    fn save(&self, archive: &mut Writer) {
        archive.indices(WIDTH, &[self.ranker.width]);
        self.ranker.evidence.save(archive);
        self.blend.save(archive);
    }
}
