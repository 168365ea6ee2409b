//! TRAM (Kong, Ng and Zhou): label sets spread over a graph of training and new rows.

use mlc_data::Features;
use mlc_matrix::neighbours::{Neighbour, nearest, nearest_others, nearest_others_with};
use mlc_matrix::{Dense, Rows, linalg, simd};
use serde::{Deserialize, Serialize};

use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::require_count;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task, sparse_positives};
use crate::prediction::Scored;
use crate::prediction::choose_best;
use crate::{Error, MethodInfo, Origin};

pub(super) const TRAM: Entry<TramParams> = Entry {
    info: MethodInfo {
        name: "tram",
        title: "TRAM",
        summary: "Spreads labels, and their number, over a neighbour graph of training and new rows.",
        origin: Origin::Paper,
        transductive: true,
        uses_unknown: false,
    },
    defaults: TramParams::default,
};

/// Eigenvalues below this share of the largest are rounding error.
const RANK_CUTOFF: f64 = 1e-12;
const MAX_SWEEPS: usize = 1000;
/// Spreading ends when a sweep moves no value by more than this.
const SETTLED: f32 = 1e-6;

/// Settings of TRAM. The model holds a projection of the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TramParams {
    /// The nearest rows that each row is joined to. Default 10.
    pub neighbours: usize,
}

impl Default for TramParams {
    fn default() -> Self {
        Self { neighbours: 10 }
    }
}

impl Learner for TramParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[("neighbours", "nearest rows that each row is joined to")]
    }

    fn validate(&self) -> Result<(), Error> {
        require_count("neighbours", self.neighbours)
    }

    fn cost(&self, size: &Size) -> Cost {
        let (rank, k) = (size.labels.min(size.features), size.rows.min(self.neighbours as f64));
        let cells = size.features * size.labels;
        let search = size.rows * (size.rows * (20.0 + 2.0 * rank) + 10.0 * k * k);
        Cost {
            bytes: 28.0 * cells + 48.0 * rank * rank + size.rows * (8.0 * rank + 20.0 * k),
            operations: 6.0 * cells * rank + 20.0 * rank.powi(3) + search,
        }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (rows, positives) = (task.features.joined(), sparse_positives(task.labels));
        let projection = dependent_subspace(&rows, &positives)?;
        task.cancelled()?;
        let points = Rows::from(rows.times(&projection));
        let near = nearest_others_with(&points, self.neighbours, task.cancel);
        let distances = near.ok_or(Error::Cancelled)?.map(|near| near.squared_distance);
        let tram = Tram { neighbours: self.neighbours, projection, points, distances, positives };
        Ok(Fitted::new(tram, Rule::Own))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        let projection = archive.dense("projection", shape.features, None)?;
        let points = archive.training_rows("points", projection.cols())?;
        let (rows, neighbours) = (points.rows(), self.neighbours);
        let distances = archive.dense("distances", rows, neighbours.min(rows - 1))?;
        let positives = archive.rows("positives", rows, shape.labels)?;
        Ok(Box::new(Tram { neighbours, projection, points, distances, positives }))
    }
}

/// The left singular vectors of `Xᵀ(Y − mean)`, as columns: the subspace that MDDM keeps.
fn dependent_subspace(rows: &Rows, positives: &Rows) -> Result<Dense, Error> {
    let ((feature_means, _), (label_means, _)) =
        (rows.column_moments(), positives.column_moments());
    let mut cross = Dense::from_fn(positives.cols(), rows.cols(), |label, col| {
        -(rows.rows() as f64) * label_means[label] * feature_means[col]
    });
    for row in 0..rows.rows() {
        positives.for_each_in_row(row, |label, _| {
            let sums = cross.row_mut(label);
            rows.for_each_in_row(row, |col, value| sums[col] += f64::from(value));
        });
    }
    let is_wide = cross.rows() < cross.cols();
    let gram = linalg::gram(if is_wide { cross.view() } else { cross.view().transpose() });
    let eigen = linalg::symmetric_eigen(gram.view()).map_err(Error::solver)?;
    let rank = eigen.values.partition_point(|&value| value > RANK_CUTOFF * eigen.values[0].abs());
    let leading = eigen.vectors.view().subrows(0, rank);
    let basis =
        if is_wide { linalg::product(leading, cross.view()) } else { Dense::from_view(leading) };
    let lengths: Vec<f64> =
        basis.iter_rows().map(|vector| vector.iter().map(|v| v * v).sum::<f64>().sqrt()).collect();
    Ok(Dense::from_fn(rows.cols(), rank, |col, axis| (basis[(axis, col)] / lengths[axis]) as f32))
}

struct Tram {
    neighbours: usize,
    projection: Dense,
    points: Rows,
    /// The squared distances from each training row to its nearest other ones, rising.
    distances: Dense,
    positives: Rows,
}

/// The edges of the new rows, which are numbered after the training rows.
struct Graph {
    edges: Vec<Vec<Neighbour>>,
    /// `σ²`, the mean squared distance from a row to the neighbours that it chose.
    variance: f32,
}

impl Tram {
    /// Joins every row to its nearest, and keeps an edge that either end chose.
    ///
    /// `anchors` holds each new row's nearest training rows.
    fn graph(&self, new: &Rows, anchors: &Dense<Neighbour>) -> Graph {
        let (known, k) = (self.points.rows(), self.neighbours);
        let (new_to_new, known_to_new) = (nearest_others(new, k), nearest(new, &self.points, k));
        let mut edges = vec![Vec::new(); new.rows()];
        let (mut total, mut count, mut chosen) = (0.0, 0.0, Vec::new());
        for row in 0..known + new.rows() {
            let new_ones = if row < known {
                // Edges between training rows count only towards `σ²`, so their ends are not kept.
                let unnamed = |&squared_distance| Neighbour { row, squared_distance };
                chosen.extend(self.distances.row(row).iter().map(unnamed));
                known_to_new.row(row)
            } else {
                chosen.extend(anchors.row(row - known));
                new_to_new.row(row - known)
            };
            chosen.extend(new_ones.iter().map(|&near| Neighbour { row: known + near.row, ..near }));
            chosen.sort_by(|a, b| a.squared_distance.total_cmp(&b.squared_distance));
            for near in chosen.drain(..).take(k) {
                total += f64::from(near.squared_distance);
                count += 1.0;
                for (from, to) in [(row, near.row), (near.row, row)] {
                    if let Some(from) = from.checked_sub(known) {
                        edges[from].push(Neighbour { row: to, ..near });
                    }
                }
            }
        }
        for edges in &mut edges {
            edges.sort_by_key(|near| near.row);
            edges.dedup_by_key(|near| near.row);
        }
        Graph { edges, variance: (total / count) as f32 }
    }

    /// Adds a training row's share of each label, and in the last place its number of labels.
    fn add_training_row(&self, row: usize, weight: f32, values: &mut [f32]) {
        let count: f32 = self.positives.row_values(row).iter().sum();
        let share = weight / count.max(1.0);
        self.positives.for_each_in_row(row, |label, yes| values[label] += share * yes);
        values[self.positives.cols()] += weight * count;
    }

    /// Makes each new row the weighted mean of its neighbours, by Gauss–Seidel sweeps.
    ///
    /// A row starts from its `anchors`, so one with no path to a training row still gets an answer.
    fn spread(&self, graph: &Graph, anchors: &Dense<Neighbour>) -> Dense {
        let (known, width) = (self.points.rows(), self.positives.cols() + 1);
        let mut values = Dense::zeros(anchors.rows(), width);
        for (values, anchors) in values.iter_rows_mut().zip(anchors.iter_rows()) {
            for (row, weight) in graph.weigh(anchors) {
                self.add_training_row(row, weight, values);
            }
        }
        let weights: Vec<_> = graph.edges.iter().map(|edges| graph.weigh(edges)).collect();
        let mut mean = vec![0.0; width];
        for _ in 0..MAX_SWEEPS {
            let mut has_moved = false;
            for (row, weights) in weights.iter().enumerate() {
                mean.fill(0.0);
                for &(other, weight) in weights {
                    match other.checked_sub(known) {
                        Some(other) => simd::axpy(&mut mean, weight, values.row(other)),
                        None => self.add_training_row(other, weight, &mut mean),
                    }
                }
                let scale = mean[width - 1].max(1.0);
                has_moved |=
                    simd::squared_distance(&mean, values.row(row)).sqrt() > SETTLED * scale;
                values.row_mut(row).copy_from_slice(&mean);
            }
            if !has_moved {
                break;
            }
        }
        values
    }
}

impl Graph {
    /// The weights `exp(−d² / 2σ²)`, scaled to add up to 1.
    fn weigh(&self, edges: &[Neighbour]) -> Vec<(usize, f32)> {
        // Measuring from the nearest keeps an outlier's weights from all rounding to zero.
        let least = edges.iter().map(|near| near.squared_distance).fold(f32::INFINITY, f32::min);
        let width = 2.0 * self.variance.max(f32::MIN_POSITIVE);
        let weight = |near: &Neighbour| ((least - near.squared_distance) / width).exp();
        let total: f32 = edges.iter().map(weight).sum();
        edges.iter().map(|near| (near.row, weight(near) / total)).collect()
    }
}

impl Scorer for Tram {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let new = Rows::from(features.joined().times(&self.projection));
        let anchors = nearest(&self.points, &new, self.neighbours);
        let values = self.spread(&self.graph(&new, &anchors), &anchors);

        let labels = self.positives.cols();
        let scores = Dense::from_view(values.view().subcols(0, labels));
        let mut sets = Dense::zeros(scores.rows(), labels);
        for (values, chosen) in values.iter_rows().zip(sets.iter_rows_mut()) {
            choose_best(&values[..labels], values[labels].round() as usize, chosen);
        }
        Ok(Scored { scores, sets: Some(sets), candidates: None })
    }

    fn stores_rows(&self) -> bool {
        true
    }

    fn save(&self, archive: &mut Writer) {
        archive.dense("projection", &self.projection);
        archive.rows("points", &self.points);
        archive.dense("distances", &self.distances);
        archive.rows("positives", &self.positives);
    }
}
