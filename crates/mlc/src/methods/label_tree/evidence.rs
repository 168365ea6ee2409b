//! What is learned of the labels from one set of training rows.

use mlc_label_tree::{LabelTrees, Training, TreeParams};
use mlc_matrix::{Dense, Sparse};

use super::association::{keep_highest, shares};
use super::input::{is_heavy, join};
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::{ModelShape, Task};
use crate::methods::trees::out_of_range;
use crate::sample::evenly;

/// The commonest labels, which fill one node, also learn from heavy blocks, in at most so many rows.
const HEAD_LABELS: usize = 64;
const HEAD_ROWS: usize = 100_000;

const TREES: &str = "label_tree.trees";
const HEAD: &str = "label_tree.head";
const BY_FEATURE: &str = "label_tree.by_feature";
const BY_LABEL: &str = "label_tree.by_label";
const COUNTS: &str = "label_tree.counts";

pub(super) struct Evidence {
    pub(super) trees: LabelTrees,
    /// If there are heavy blocks.
    pub(super) head: Option<LabelTrees>,
    /// `features × labels`, and `labels × labels`: see [`shares`].
    pub(super) by_feature: Sparse,
    pub(super) by_label: Sparse,
    /// For each label: its rows, the mentions of its name, and those in its own rows.
    pub(super) counts: Dense,
}

impl Evidence {
    pub(super) fn fit(params: &TreeParams, task: &Task<'_>, rows: &[usize]) -> Result<Self, Error> {
        let mut counts = Dense::zeros(task.labels.cols(), 3);
        for &row in rows {
            let own = task.labels.positives(row);
            own.iter().for_each(|&label| counts[(label as usize, 0)] += 1.0);
            for (label, share) in task.features.mentions.iter().flat_map(|all| all.entries(row)) {
                let (counts, weight) = (counts.row_mut(label as usize), share.powi(4));
                counts[1] += weight;
                counts[2] += weight * f32::from(own.contains(&label));
            }
        }
        let fit_head = || {
            let mut commonest: Vec<(u32, f32)> = (0..).zip(counts.column(0)).collect();
            keep_highest(&mut commonest, HEAD_LABELS);
            let is_common = |label| commonest.binary_search_by_key(&label, |own| own.0).is_ok();
            let params = TreeParams {
                trees: 1,
                cost: params.cost / 2.0,
                least_weight: params.least_weight / 5.0,
                ..*params
            };
            let quiet = Task { progress: &|_| {}, ..*task };
            Examples::new(task, &evenly(rows, HEAD_ROWS), true, is_common).fit(&params, &quiet)
        };
        let fit_rest = || {
            let all = Examples::new(task, rows, false, |_| true);
            let [by_feature, by_label] =
                [&all.features, &all.labels].map(|items| shares(items, &all.labels, &all.copies));
            (all.fit(params, task), by_feature, by_label)
        };
        let has_head = task.features.blocks.iter().any(|block| is_heavy(block.kind));
        let (head, (trees, by_feature, by_label)) =
            rayon::join(|| has_head.then(fit_head), fit_rest);
        Ok(Self { trees: trees?, head: head.transpose()?, by_feature, by_label, counts })
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        archive.words(TREES, &self.trees.to_words());
        self.head.iter().for_each(|head| archive.words(HEAD, &head.to_words()));
        archive.rows(BY_FEATURE, &self.by_feature.clone().into());
        archive.rows(BY_LABEL, &self.by_label.clone().into());
        archive.dense(COUNTS, &self.counts);
    }

    pub(super) fn load(archive: &Reader<'_>, shape: &ModelShape) -> Result<Self, Error> {
        let labels = shape.labels;
        let trees =
            |name| LabelTrees::from_words(&archive.words(name)?, labels).map_err(Error::damaged);
        Ok(Self {
            trees: trees(TREES)?,
            head: shape
                .blocks
                .iter()
                .any(|block| is_heavy(block.kind))
                .then(|| trees(HEAD))
                .transpose()?,
            by_feature: archive.rows(BY_FEATURE, shape.features, labels)?.to_sparse(),
            by_label: archive.rows(BY_LABEL, labels, labels)?.to_sparse(),
            counts: archive.dense(COUNTS, labels, 3)?,
        })
    }
}

pub(super) fn translate(error: mlc_label_tree::Error) -> Error {
    match error {
        mlc_label_tree::Error::Param { name, got, want } => out_of_range(name, got, want),
        mlc_label_tree::Error::Cancelled => Error::Cancelled,
        other => Error::solver(other),
    }
}

/// Some of a task's rows.
struct Examples {
    features: Sparse,
    labels: Sparse,
    copies: Vec<u32>,
}

impl Examples {
    fn new(task: &Task<'_>, rows: &[usize], heavy: bool, is_kept: impl Fn(u32) -> bool) -> Self {
        let mut labels = Sparse::new(task.labels.cols());
        for own in rows.iter().map(|&row| task.labels.positives(row)) {
            labels.push_row(own.iter().map(|&label| (label, f32::from(is_kept(label)))));
        }
        let copies = rows.iter().map(|&row| task.folds.copies()[row]).collect();
        Self { features: join(task.features, rows, heavy), labels, copies }
    }

    fn fit(&self, params: &TreeParams, task: &Task<'_>) -> Result<LabelTrees, Error> {
        let progress = &|done| task.report(done);
        let Self { features, labels, copies } = self;
        params
            .fit(&Training { features, labels, copies: Some(copies), progress })
            .map_err(translate)
    }
}
