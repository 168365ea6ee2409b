//! ML-kNN (Zhang and Zhou, 2007): Bayes' rule on how many of a row's neighbours carry each label.

use mlc_data::{Features, Labels};
use mlc_matrix::neighbours::{self, Neighbour};
use mlc_matrix::{Dense, Rows};
use serde::{Deserialize, Serialize};

use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::{require_count, require_positive};
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task, sparse_positives};
use crate::prediction::Scored;
use crate::{Error, MethodInfo, Origin};

pub(super) const ML_KNN: Entry<MlKnnParams> = Entry {
    info: MethodInfo {
        name: "ml-knn",
        title: "ML-kNN",
        summary: "Bayes' rule on how many of a row's nearest neighbours carry each label.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: true,
    },
    defaults: MlKnnParams::default,
};

/// Settings of ML-kNN. The model holds the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MlKnnParams {
    /// The `k`, or all other rows if there are fewer. Default 10.
    pub neighbours: usize,
    /// Added to every count. Default 1.
    pub smoothing: f32,
}

impl Default for MlKnnParams {
    fn default() -> Self {
        Self { neighbours: 10, smoothing: 1.0 }
    }
}

impl Learner for MlKnnParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[("neighbours", "nearest rows that are counted"), ("smoothing", "added to every count")]
    }

    fn validate(&self) -> Result<(), Error> {
        require_count("neighbours", self.neighbours)?;
        require_positive("smoothing", self.smoothing)
    }

    fn cost(&self, size: &Size) -> Cost {
        let k = size.rows.min(self.neighbours as f64);
        let density = size.stored / (size.rows * size.features);
        // A sparse product meets only shared columns, but has no SIMD.
        let per_pair = 20.0 + size.stored / size.rows * (100.0 * density).min(2.0);
        Cost {
            bytes: 12.0 * size.stored + 16.0 * k * (size.rows + size.labels),
            operations: size.rows * (size.rows * per_pair + 10.0 * k * k),
        }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (rows, positives) =
            (task.features.joined().into_owned(), sparse_positives(task.labels));
        let near = neighbours::nearest_others_with(&rows, self.neighbours, task.cancel)
            .ok_or(Error::Cancelled)?;
        let posteriors = self.posteriors(task.labels, &positives, &near);
        Ok(Fitted::new(MlKnn { rows, positives, posteriors }, Rule::threshold(0.5)))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        let rows = archive.training_rows("rows", shape.features)?;
        let positives = archive.rows("positives", rows.rows(), shape.labels)?;
        let counts = self.neighbours.min(rows.rows() - 1) + 1;
        let posteriors = archive.dense("posteriors", counts, shape.labels)?;
        Ok(Box::new(MlKnn { rows, positives, posteriors }))
    }
}

impl MlKnnParams {
    /// `P(label | that many neighbours carry it)`, from the rows where the label is known.
    fn posteriors(&self, labels: &Labels, positives: &Rows, near: &Dense<Neighbour>) -> Dense {
        let outcomes = near.cols() + 1;
        // Rows without and with the label, by the count among their neighbours.
        let mut tallies = Dense::filled(outcomes, labels.cols(), [0_u32; 2]);
        let mut totals = vec![[0_u32; 2]; labels.cols()];
        let mut counts = vec![0; labels.cols()];
        for (cells, near) in labels.to_dense().iter_rows().zip(near.iter_rows()) {
            count_labels(positives, near, &mut counts);
            for (label, (&cell, &count)) in cells.iter().zip(&counts).enumerate() {
                if let Some(yes) = cell {
                    tallies[(count, label)][usize::from(yes)] += 1;
                    totals[label][usize::from(yes)] += 1;
                }
            }
        }
        let smoothing = f64::from(self.smoothing);
        Dense::from_fn(outcomes, labels.cols(), |count, label| {
            let [no, yes] = [0, 1].map(|answer| {
                let (tally, total) = (tallies[(count, label)][answer], totals[label][answer]);
                let (tally, total) = (f64::from(tally), f64::from(total));
                (smoothing + total) * (smoothing + tally) / (smoothing * outcomes as f64 + total)
            });
            (yes / (yes + no)) as f32
        })
    }
}

/// For each label, how many of the `near` rows carry it.
fn count_labels(positives: &Rows, near: &[Neighbour], counts: &mut [usize]) {
    counts.fill(0);
    for near in near {
        positives.for_each_in_row(near.row, |label, yes| counts[label] += usize::from(yes > 0.0));
    }
}

struct MlKnn {
    rows: Rows,
    positives: Rows,
    /// `(k + 1) × labels`.
    posteriors: Dense,
}

impl Scorer for MlKnn {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let near = neighbours::nearest(&self.rows, &features.joined(), self.posteriors.rows() - 1);
        let mut scores = Dense::zeros(near.rows(), self.posteriors.cols());
        let mut counts = vec![0; scores.cols()];
        for (scores, near) in scores.iter_rows_mut().zip(near.iter_rows()) {
            count_labels(&self.positives, near, &mut counts);
            for (label, (score, &count)) in scores.iter_mut().zip(&counts).enumerate() {
                *score = self.posteriors[(count, label)];
            }
        }
        Ok(scores.into())
    }

    fn stores_rows(&self) -> bool {
        true
    }

    fn save(&self, archive: &mut Writer) {
        archive.rows("rows", &self.rows);
        archive.rows("positives", &self.positives);
        archive.dense("posteriors", &self.posteriors);
    }
}
