//! Gradient-boosted trees on a table's columns, as a method and as an expert of kCeFL.

use std::cmp::Reverse;
use std::ops::Range;

use mlc_data::{Block, BlockKind, EncoderOptions, Features};
use mlc_matrix::Dense;
use mlc_splits::Split;
use mlc_trees::{Arrays, BoostParams, Fit, Forest, Training};
use serde::{Deserialize, Serialize};

use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::require;
use crate::folds::held_out_scores;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::prediction::Scored;
use crate::sample::evenly;
use crate::{Error, MethodInfo, Origin};

pub(super) const TREES: Entry<TreesParams> = Entry {
    info: MethodInfo {
        name: "trees",
        title: "Trees",
        summary: "Gradient-boosted trees, for tables with thresholds, gaps and codes.",
        origin: Origin::Ours,
        transductive: false,
        uses_unknown: true,
    },
    defaults: TreesParams::default,
};

/// The most cells that words and other features of blocks may add to the table.
const MOST_TERM_CELLS: usize = 1 << 26;

/// Settings of the boosted trees. [`BoostParams`] has the mathematics.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreesParams {
    /// The most trees for a label in one fold; held-out rows stop it sooner. Default 1,000.
    pub rounds: usize,
    /// The share of each Newton step that is taken; above 0 and at most 1. Default 0.15.
    pub learning_rate: f32,
    /// The most leaves of a tree, from 2 to 256. Default 32.
    pub leaves: usize,
    /// The penalty on a leaf's value; finite and positive. Default 0.2.
    pub ridge: f32,
    /// The model is the mean of this many, each stopped by the rows it left out; at least 2. Default 5.
    pub folds: usize,
    /// The most words, sparse features and vector components that join the table's columns, the
    /// commonest first. Default 2,000.
    pub terms: usize,
}

impl Default for TreesParams {
    fn default() -> Self {
        let BoostParams { rounds, learning_rate, leaves, ridge, .. } = BoostParams::default();
        Self { rounds, learning_rate, leaves, ridge, folds: 5, terms: 2000 }
    }
}

impl TreesParams {
    fn boosting(&self, seed: u64) -> BoostParams {
        let Self { rounds, learning_rate, leaves, ridge, .. } = *self;
        BoostParams { rounds, learning_rate, leaves, ridge, seed, ..BoostParams::default() }
    }

    /// A model, and each row's probabilities from the split that tests it. A row in no test part
    /// gets the labels' frequencies.
    ///
    /// The model is the mean of the splits' models, unless some row is in none of their training parts.
    pub(crate) fn fit_on(
        &self,
        task: &Task<'_>,
        splits: &[Split],
    ) -> Result<(Trees, Dense), Error> {
        let (rows, labels) = (task.labels.rows(), task.labels.to_dense());
        let terms = commonest_terms(task.features, self.terms);
        let mut is_trained_on = vec![false; rows];
        splits.iter().flat_map(|split| &split.train).for_each(|&row| is_trained_on[row] = true);
        let (values, categorical) = table(task.features, &terms, 0..rows);
        let training = Training {
            splits,
            refit: is_trained_on.contains(&false),
            ..Training::new(&values, &categorical, &labels)
        };
        let Fit { forest, held_out, .. } = boost(&self.boosting(task.seed), task, training)?;

        let frequencies: Vec<f32> = task.labels.counts().iter().map(|n| n.frequency()).collect();
        let held_out = held_out_scores(splits, rows, &frequencies, |split| {
            Ok::<_, Error>(
                held_out[splits.element_offset(split).expect("it is one of the splits")].clone(),
            )
        })?;
        Ok((Trees { terms, forest }, held_out))
    }

    /// A quick look at what trees can do: long steps on at most `most_rows` of the split's training
    /// rows. Gives the probabilities of `labels` for its test rows.
    pub(crate) fn trial(
        &self,
        task: &Task<'_>,
        split: &Split,
        labels: &[usize],
        most_rows: usize,
    ) -> Result<Dense, Error> {
        let sample = evenly(&split.train, most_rows);
        let (count, rows) = (sample.len(), [&sample[..], &split.test].concat());
        let features = task.features.select_rows(&rows);
        let labels = task.labels.select_rows(&rows).select_cols(labels).to_dense();
        let terms = commonest_terms(&features, self.terms);
        let (values, categorical) = table(&features, &terms, 0..rows.len());
        let splits = &[Split { train: (0..count).collect(), test: (count..rows.len()).collect() }];
        let training = Training { splits, ..Training::new(&values, &categorical, &labels) };
        let hasty = Self { learning_rate: self.learning_rate.max(0.3), ..*self };
        let quiet = Task { progress: &|_| {}, ..*task };
        Ok(boost(&hasty.boosting(task.seed), &quiet, training)?.held_out.remove(0))
    }
}

/// Boosts with the task's progress and cancelling.
pub(super) fn boost(
    params: &BoostParams,
    task: &Task<'_>,
    training: Training<'_>,
) -> Result<Fit, Error> {
    params.fit(&Training { progress: &|done| task.report(done), ..training }).map_err(translate)
}

pub(super) fn out_of_range(name: &str, got: f64, want: &str) -> Error {
    Error::Setting {
        name: name.replace('_', "-"),
        got: (got as f32).to_string(),
        want: want.into(),
    }
}

fn translate(error: mlc_trees::Error) -> Error {
    match error {
        mlc_trees::Error::Param { name, got, want } => out_of_range(name, got, want),
        mlc_trees::Error::Cancelled => Error::Cancelled,
        other => Error::solver(other),
    }
}

impl Learner for TreesParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("rounds", "most trees for a label; held-out rows stop it sooner"),
            ("learning_rate", "share of each step that is taken; lower is slower and steadier"),
            ("leaves", "most leaves of a tree"),
            ("ridge", "penalty on a leaf's value"),
            ("folds", "models that are averaged, each stopped by the rows it left out"),
            ("terms", "most words and sparse features that join the table's columns"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        require(self.folds >= 2, "folds", self.folds, "at least 2")?;
        self.boosting(0).validate().map_err(translate)
    }

    fn cost(&self, size: &Size) -> Cost {
        let Size { rows, features, labels, .. } = *size;
        let columns = features.min(self.terms as f64);
        let rounds = (6.0 / f64::from(self.learning_rate)).min(self.rounds as f64);
        let trees = self.folds as f64 * labels * rounds;
        Cost {
            bytes: rows * (13.0 * labels + 5.0 * columns.min(100.0)) + 1000.0 * trees,
            operations: trees * 1000.0 * (rows + 40.0 * (rows * columns).sqrt()),
        }
    }

    fn encoding(&self) -> EncoderOptions {
        EncoderOptions { columns: true, ..EncoderOptions::default() }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (trees, scores) = self.fit_on(task, &task.folds.splits(self.folds))?;
        let held_out = Some(scores.into());
        Ok(Fitted { held_out, ..Fitted::new(trees, Rule::threshold(0.5)) })
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Ok(Box::new(Trees::load(archive, "trees", shape)?))
    }
}

/// A forest on [`Features::columns`], followed by some features of the blocks.
pub(crate) struct Trees {
    /// Those features, numbered through all blocks.
    terms: Vec<usize>,
    forest: Forest,
}

impl Trees {
    pub(crate) fn probabilities(&self, features: &Features) -> Dense {
        let (rows, labels) = (features.rows(), self.forest.labels());
        let batch = (MOST_TERM_CELLS / 4 / self.forest.columns().max(1)).max(1);
        let mut scores = Dense::zeros(rows, labels);
        for (index, scores) in scores.as_mut_slice().chunks_mut(batch * labels).enumerate() {
            let batch = index * batch..rows.min((index + 1) * batch);
            let (values, _) = table(features, &self.terms, batch);
            scores.copy_from_slice(self.forest.probabilities(&values).as_slice());
        }
        scores
    }

    pub(crate) fn save_as(&self, archive: &mut Writer, name: &str) {
        archive.indices(&format!("{name}.terms"), &self.terms);
        save_forest(archive, name, &self.forest);
    }

    pub(crate) fn load(
        archive: &Reader<'_>,
        name: &str,
        shape: &ModelShape,
    ) -> Result<Self, Error> {
        let terms = archive.indices(&format!("{name}.terms"), None, shape.features)?;
        let forest = load_forest(archive, name, shape.columns + terms.len(), shape.labels)?;
        Ok(Self { terms, forest })
    }
}

pub(super) fn save_forest(archive: &mut Writer, name: &str, forest: &Forest) {
    let Arrays { structure, numbers } = forest.to_arrays();
    archive.words(&format!("{name}.structure"), &structure);
    archive.vector(&format!("{name}.numbers"), &numbers);
}

pub(super) fn load_forest(
    archive: &Reader<'_>,
    name: &str,
    columns: usize,
    labels: usize,
) -> Result<Forest, Error> {
    let structure = archive.words(&format!("{name}.structure"))?;
    let numbers = archive.vector(&format!("{name}.numbers"), None)?;
    let forest = Forest::from_arrays(&Arrays { structure, numbers }).map_err(Error::damaged)?;
    if (forest.columns(), forest.labels()) != (columns, labels) {
        return Err(Error::damaged("the trees have other columns or labels than the model"));
    }
    Ok(forest)
}

impl Scorer for Trees {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        Ok(self.probabilities(features).into())
    }

    fn save(&self, archive: &mut Writer) {
        self.save_as(archive, "trees");
    }
}

/// The features that [`Features::columns`] lacks and that are in most rows.
///
/// The labels have no say, or held-out scores would flatter. Each label's trees find their own.
fn commonest_terms(features: &Features, most: usize) -> Vec<usize> {
    let adds_terms = |block: &Block| match block.kind {
        BlockKind::Numeric => block.rows.is_sparse() || features.columns.is_none(),
        kind => matches!(kind, BlockKind::Text | BlockKind::Vector | BlockKind::Embedding(_)),
    };
    let (mut counts, mut first) = (vec![0; features.cols()], 0);
    for block in &features.blocks {
        for row in (0..features.rows()).filter(|_| adds_terms(block)) {
            block.rows.for_each_in_row(row, |col, _| counts[first + col] += 1);
        }
        first += block.rows.cols();
    }
    let least = BoostParams::default().least_rows;
    let mut terms: Vec<usize> = (0..counts.len()).filter(|&term| counts[term] >= least).collect();
    terms.sort_by_key(|&term| Reverse(counts[term]));
    terms.truncate(most.min(MOST_TERM_CELLS / features.rows()));
    terms
}

/// The columns and then the `terms` of some rows, and which of those are categories.
fn table(features: &Features, terms: &[usize], rows: Range<usize>) -> (Dense, Vec<bool>) {
    let mut categorical = features.columns.as_ref().map_or(Vec::new(), |c| c.categorical.clone());
    let columns = categorical.len();
    categorical.resize(columns + terms.len(), false);
    let mut places = vec![None; if terms.is_empty() { 0 } else { features.cols() }];
    terms.iter().zip(columns..).for_each(|(&term, place)| places[term] = Some(place));

    let mut values = Dense::zeros(rows.len(), categorical.len());
    if let Some(own) = &features.columns {
        let pairs = values.iter_rows_mut().zip(rows.clone());
        pairs.for_each(|(cells, row)| cells[..columns].copy_from_slice(own.values.row(row)));
    }
    let mut places = &places[..];
    for block in features.blocks.iter().map(|block| &block.rows) {
        let own = places.split_off(..block.cols()).filter(|own| own.iter().any(Option::is_some));
        let Some(own) = own else { continue };
        for (cells, row) in values.iter_rows_mut().zip(rows.clone()) {
            block.for_each_in_row(row, |col, value| {
                if let Some(place) = own[col] {
                    cells[place] = value;
                }
            });
        }
    }
    (values, categorical)
}
