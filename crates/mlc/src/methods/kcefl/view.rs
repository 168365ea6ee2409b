//! Ways to look at the features. Each scales every block by itself, to a chosen share of the distance.

use mlc_data::{Block, BlockKind, Features};
use mlc_linear::Points;
use mlc_matrix::{Dense, Rows, simd};
use rayon::prelude::*;

use super::centres::CLUSTER_ROWS;
use super::targets::Targets;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;

/// Standardised values are cut off here, so that one wild cell does not isolate its row.
const WIDEST: f32 = 10.0;

/// The most quantiles kept per dense column to estimate ranks from.
const KNOTS: usize = 65;

/// How numeric columns are weighed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weighting {
    /// All alike.
    Plain,
    /// Evened out: a dense column by its ranks, and a sparse one by its inverse document frequency.
    Balanced,
}

/// A fitted map from some of the feature blocks to points.
#[derive(Clone)]
pub(super) struct View {
    parts: Vec<Part>,
    /// The number of blocks, used or not.
    blocks: usize,
}

/// The map of one block: each value is reshaped, then scaled.
#[derive(Clone)]
struct Part {
    block: usize,
    /// `columns × knots` quantiles, with no knots unless values become ranks.
    knots: Dense,
    scales: Vec<f32>,
    /// The last factor, after sparse rows are brought to length 1.
    gain: f32,
}

impl View {
    /// A view in which each of the given blocks has a mean squared distance of 1, if it varies.
    pub(super) fn fit(features: &Features, blocks: &[usize], weighting: Weighting) -> Self {
        let fit_part = |&block: &usize| {
            let Block { kind, rows } = &features.blocks[block];
            let (knots, scales) = (Dense::zeros(rows.cols(), 0), vec![1.0; rows.cols()]);
            let mut part = Part { block, knots, scales, gain: 1.0 };
            match rows {
                _ if (*kind, weighting) != (BlockKind::Numeric, Weighting::Balanced) => {}
                Rows::Dense(values) => part.knots = quantiles(values),
                Rows::Sparse(_) => part.scales = inverse_frequencies(rows),
            }
            let reshaped = part.reshape(rows);
            part.normalised(&reshaped)
        };
        Self { parts: blocks.par_iter().map(fit_part).collect(), blocks: features.blocks.len() }
    }

    /// This view with columns weighed by how strongly each goes with the labels of some rows, given
    /// as [`Self::reshape`] leaves them. A vector's coordinates mean nothing alone, and stay alike.
    pub(super) fn relevant(&self, features: &Features, rows: &[Rows], targets: &Targets) -> Self {
        let fit_part = |(part, rows): (&Part, &Rows)| match features.blocks[part.block].kind {
            BlockKind::Vector => part.clone(),
            _ => Part { scales: relevances(rows, targets), ..part.clone() }.normalised(rows),
        };
        Self { parts: self.parts.iter().zip(rows).map(fit_part).collect(), blocks: self.blocks }
    }

    /// Gives each block a share of the distance in proportion to its weight, of which one is positive.
    pub(super) fn weighted(mut self, weights: &[f32]) -> Self {
        let total: f32 = weights.iter().sum();
        self.parts.iter_mut().zip(weights).for_each(|(part, w)| part.gain *= (w / total).sqrt());
        self.parts.retain(|part| part.gain != 0.0);
        self
    }

    /// The width of each of the points' parts.
    pub(super) fn widths(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.scales.len()).collect()
    }

    pub(super) fn points(&self, features: &Features) -> Result<Points, Error> {
        self.scale(&self.reshape(features))
    }

    /// [`Self::points`] of one row from each run that this view sees as equal, and each row's run.
    pub(super) fn points_of_runs(
        &self,
        features: &Features,
    ) -> Result<(Points, Vec<usize>), Error> {
        let blocks = || self.parts.iter().map(|part| &features.blocks[part.block].rows);
        let (mut firsts, mut runs) = (Vec::new(), Vec::new());
        for row in 0..features.rows() {
            if row == 0 || !blocks().all(|rows| are_equal(rows, row - 1, row)) {
                firsts.push(row);
            }
            runs.push(firsts.len() - 1);
        }
        if firsts.len() == runs.len() {
            return Ok((self.points(features)?, runs));
        }
        let parts = self.parts.iter().zip(blocks());
        let reshaped = parts.map(|(part, rows)| part.reshape(&rows.select_rows(&firsts)));
        Ok((self.scale(&Vec::from_iter(reshaped))?, runs))
    }

    /// The first half of [`Self::points`], which owes nothing to the labels.
    pub(super) fn reshape(&self, features: &Features) -> Vec<Rows> {
        self.parts.iter().map(|part| part.reshape(&features.blocks[part.block].rows)).collect()
    }

    /// The second half of [`Self::points`].
    pub(super) fn scale(&self, reshaped: &[Rows]) -> Result<Points, Error> {
        let parts = self.parts.iter().zip(reshaped).map(|(part, rows)| part.scale(rows));
        Points::new(parts.collect()).map_err(Error::solver)
    }

    pub(super) fn save(&self, archive: &mut Writer, name: &str) {
        let mut gains = vec![0.0; self.blocks];
        for Part { block, knots, scales, gain } in &self.parts {
            gains[*block] = *gain;
            archive.dense(&format!("{name}.knots{block}"), knots);
            archive.vector(&format!("{name}.scales{block}"), scales);
        }
        archive.vector(&format!("{name}.gains"), &gains);
    }

    pub(super) fn load(
        archive: &Reader<'_>,
        name: &str,
        shape: &ModelShape,
    ) -> Result<Self, Error> {
        let gains = archive.vector(&format!("{name}.gains"), shape.blocks.len())?;
        let load_part = |(block, &gain): (usize, &f32)| {
            let cols = shape.blocks[block].cols;
            let knots = archive.dense(&format!("{name}.knots{block}"), cols, None)?;
            let scales = archive.vector(&format!("{name}.scales{block}"), cols)?;
            Ok(Part { block, knots, scales, gain })
        };
        let used = gains.iter().enumerate().filter(|&(_, &gain)| gain != 0.0);
        Ok(Self { parts: used.map(load_part).collect::<Result<_, Error>>()?, blocks: gains.len() })
    }
}

impl Part {
    fn normalised(mut self, reshaped: &Rows) -> Self {
        self.gain = 1.0;
        let spread = 2.0 * self.scale(reshaped).column_moments().1.iter().sum::<f64>();
        Self { gain: if spread > 1e-12 { spread.sqrt().recip() as f32 } else { 1.0 }, ..self }
    }

    fn reshape(&self, rows: &Rows) -> Rows {
        let Rows::Dense(values) = rows else {
            // The root keeps a word that is repeated from drowning the rest of its row.
            return rows.map_stored(|_, _, value| value.abs().min(1e12).sqrt().copysign(value));
        };
        let mut values = values.clone();
        values.par_rows_mut().for_each(|row| match self.knots.cols() {
            0 => simd::map(row, |value| value.clamp(-WIDEST, WIDEST)),
            _ => {
                row.iter_mut()
                    .zip(self.knots.iter_rows())
                    .for_each(|(v, k)| *v = rank(k, *v) - 0.5);
            }
        });
        values.into()
    }

    fn scale(&self, reshaped: &Rows) -> Rows {
        let Rows::Dense(values) = reshaped else {
            let unit = reshaped.scale_columns(&self.scales).unit_rows();
            return unit.map_stored(|_, _, value| value * self.gain);
        };
        let mut values = values.clone();
        values
            .iter_rows_mut()
            .for_each(|row| simd::update(row, &self.scales, |v, s| v * s * self.gain));
        values.into()
    }
}

fn are_equal(rows: &Rows, a: usize, b: usize) -> bool {
    match rows {
        Rows::Dense(rows) => rows.row(a) == rows.row(b),
        Rows::Sparse(rows) => rows.row(a) == rows.row(b),
    }
}

/// Each is the mean of five neighbouring values, so that none is a row's own.
fn quantiles(x: &Dense) -> Dense {
    let rows: Vec<usize> = (0..x.rows()).step_by(x.rows().div_ceil(4096)).collect();
    let count = KNOTS.min(rows.len() / CLUSTER_ROWS);
    if count < 2 {
        return Dense::zeros(x.cols(), 0);
    }
    let mut columns = x.select_rows(&rows).transposed();
    columns.par_rows_mut().for_each(|column| column.sort_unstable_by(f32::total_cmp));
    Dense::from_fn(x.cols(), count, |col, knot| {
        let run =
            &columns.row(col)[knot * (rows.len() - CLUSTER_ROWS) / (count - 1)..][..CLUSTER_ROWS];
        (run.iter().copied().map(f64::from).sum::<f64>() / CLUSTER_ROWS as f64) as f32
    })
}

/// Where `value` lies among the knots, from 0 to 1. Equal knots share their middle place.
fn rank(knots: &[f32], value: f32) -> f32 {
    let below = knots.partition_point(|&knot| knot < value);
    let place = match knots.get(below) {
        None => (below - 1) as f32,
        Some(&next) if next == value => {
            below as f32 + (knots[below + 1..].partition_point(|&knot| knot <= value)) as f32 / 2.0
        }
        Some(_) if below == 0 => 0.0,
        Some(&next) => below as f32 - (next - value) / (next - knots[below - 1]),
    };
    place / (knots.len() - 1).max(1) as f32
}

fn inverse_frequencies(rows: &Rows) -> Vec<f32> {
    let mut counts = vec![1.0_f32; rows.cols()];
    (0..rows.rows()).for_each(|row| rows.for_each_in_row(row, |col, _| counts[col] += 1.0));
    counts.into_iter().map(|count| 1.0 + ((rows.rows() + 1) as f32 / count).ln()).collect()
}

/// For each column, the root of its squared covariances with the labels, in units of its own spread.
///
/// Chance alone gives each label's term a mean of that label's variance. Four times that is taken
/// off, so that the noise of many unrelated labels does not drown the one that a keyword decides.
fn relevances(rows: &Rows, targets: &Targets) -> Vec<f32> {
    const MOST_LABELS: usize = 512;
    let mut labels = targets.select_labels(&targets.most_varied(MOST_LABELS)).centred();
    let shifts = labels.column_means();
    for row in labels.iter_rows_mut() {
        row.iter_mut().zip(&shifts).for_each(|(y, &shift)| *y -= shift as f32);
    }
    let noise: Vec<f32> = labels.map(|y| y * y).column_means().iter().map(|&v| v as f32).collect();
    let floor = 0.1 * noise.iter().sum::<f32>() + 1e-6;
    let (products, (_, variances)) = (rows.transposed_times(&labels), rows.column_moments());
    let relevance = |(products, variance): (&[f32], f64)| {
        let squares = (variance * rows.rows() as f64) as f32;
        let signal = products.iter().zip(&noise).map(|(p, v)| (p * p / squares - 4.0 * v).max(0.0));
        if squares > 1e-12 { (floor + signal.sum::<f32>()).sqrt() } else { 0.0 }
    };
    products.iter_rows().zip(variances).map(relevance).collect()
}
