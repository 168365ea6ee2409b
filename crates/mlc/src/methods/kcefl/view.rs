//! Ways to look at the features. Each scales every block by itself, to a chosen share of the distance.

use mlc_data::{Block, BlockKind, Features};
use mlc_linear::Points;
use mlc_matrix::{Dense, Rows};
use rayon::prelude::*;

use super::truth::Truth;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;

/// Standardised values are cut off here, so that one wild cell does not isolate its row.
const WIDEST: f32 = 10.0;

/// Training values kept per dense column to estimate ranks from.
const KNOTS: usize = 65;

/// How columns are weighed.
#[derive(Clone, Copy)]
pub(super) enum Lens<'a> {
    /// All alike.
    Plain,
    /// Evened out: a dense column by its ranks, and a sparse one by its inverse document frequency.
    Balanced,
    /// By how strongly each goes with these labels.
    Relevant(&'a Truth<'a>),
}

/// A fitted map from features to points.
#[derive(Clone)]
pub(super) struct View {
    blocks: Vec<Scaling>,
    /// Per block, the last factor. A block with 0 is left out.
    gains: Vec<f32>,
}

#[derive(Clone)]
struct Scaling {
    /// `columns × knots` quantiles, with no knots unless values become ranks.
    knots: Dense,
    scales: Vec<f32>,
}

impl View {
    /// A view in which each block that varies has a mean squared distance of 1.
    pub(super) fn fit(features: &Features, lens: Lens<'_>) -> Self {
        let fit_block = |block: &Block| {
            let scaling = Scaling::fit(block, lens);
            let spread = 2.0 * scaling.apply(&block.rows).column_moments().1.iter().sum::<f64>();
            (scaling, if spread > 1e-12 { spread.sqrt().recip() as f32 } else { 1.0 })
        };
        let (blocks, gains) = features.blocks.par_iter().map(fit_block).unzip();
        Self { blocks, gains }
    }

    /// Gives each block a share of the distance in proportion to its weight, of which one is positive.
    pub(super) fn weighted(mut self, weights: &[f32]) -> Self {
        let total: f32 = weights.iter().sum();
        self.gains
            .iter_mut()
            .zip(weights)
            .for_each(|(gain, weight)| *gain *= (weight / total).sqrt());
        self
    }

    /// The indices of the blocks that are not left out.
    pub(super) fn used_blocks(&self) -> impl Iterator<Item = usize> {
        (0..self.gains.len()).filter(|&block| self.gains[block] != 0.0)
    }

    pub(super) fn points(&self, features: &Features) -> Result<Points, Error> {
        let part = |block: usize| {
            let scaled = self.blocks[block].apply(&features.blocks[block].rows);
            scaled.map_stored(|_, _, value| value * self.gains[block])
        };
        Points::new(self.used_blocks().map(part).collect()).map_err(Error::solver)
    }

    /// The points as one matrix.
    pub(super) fn joined(&self, features: &Features) -> Result<Rows, Error> {
        let points = self.points(features)?;
        let parts = points.parts();
        Ok(parts[1..].iter().fold(parts[0].clone(), |left, right| left.beside(right)))
    }

    pub(super) fn save(&self, archive: &mut Writer, name: &str) {
        archive.vector(&format!("{name}.gains"), &self.gains);
        for (index, Scaling { knots, scales }) in self.blocks.iter().enumerate() {
            archive.dense(&format!("{name}.knots{index}"), knots);
            archive.vector(&format!("{name}.scales{index}"), scales);
        }
    }

    pub(super) fn load(
        archive: &Reader<'_>,
        name: &str,
        shape: &ModelShape,
    ) -> Result<Self, Error> {
        let blocks = shape.blocks.iter().enumerate().map(|(index, block)| {
            Ok(Scaling {
                knots: archive.dense(&format!("{name}.knots{index}"), block.cols, None)?,
                scales: archive.vector(&format!("{name}.scales{index}"), block.cols)?,
            })
        });
        let gains = archive.vector(&format!("{name}.gains"), shape.blocks.len())?;
        Ok(Self { blocks: blocks.collect::<Result<_, Error>>()?, gains })
    }
}

impl Scaling {
    fn fit(Block { kind, rows }: &Block, lens: Lens<'_>) -> Self {
        let mut scaling =
            Self { knots: Dense::zeros(rows.cols(), 0), scales: vec![1.0; rows.cols()] };
        match (rows, kind, lens) {
            (Rows::Dense(x), _, Lens::Balanced | Lens::Relevant(_)) => scaling.knots = quantiles(x),
            (_, BlockKind::Numeric, Lens::Balanced) => scaling.scales = inverse_frequencies(rows),
            // Text has the root of that weight already, from the encoder.
            (_, BlockKind::Text, Lens::Balanced) => {
                scaling.scales = inverse_frequencies(rows).into_iter().map(f32::sqrt).collect();
            }
            _ => {}
        }
        if let Lens::Relevant(truth) = lens {
            let relevances = relevances(&scaling.scale_columns(rows), truth);
            scaling.scales.iter_mut().zip(relevances).for_each(|(scale, factor)| *scale *= factor);
        }
        scaling
    }

    fn scale_columns(&self, rows: &Rows) -> Rows {
        rows.map_stored(|_, col, value| match self.knots.row(col) {
            // The root keeps a word that is repeated from drowning the rest of its row.
            [] if rows.is_sparse() => {
                self.scales[col] * value.abs().min(1e12).sqrt().copysign(value)
            }
            [] => self.scales[col] * value.clamp(-WIDEST, WIDEST),
            knots => self.scales[col] * (rank(knots, value) - 0.5),
        })
    }

    fn apply(&self, rows: &Rows) -> Rows {
        let scaled = self.scale_columns(rows);
        if rows.is_sparse() { scaled.unit_rows() } else { scaled }
    }
}

fn quantiles(x: &Dense) -> Dense {
    let rows: Vec<usize> = (0..x.rows()).step_by(x.rows().div_ceil(4096)).collect();
    let mut columns = x.select_rows(&rows).transposed();
    columns.par_rows_mut().for_each(|column| column.sort_unstable_by(f32::total_cmp));
    let (count, last) = (KNOTS.min(rows.len()), rows.len() - 1);
    Dense::from_fn(x.cols(), count, |col, knot| columns[(col, knot * last / (count - 1).max(1))])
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
fn relevances(rows: &Rows, truth: &Truth<'_>) -> Vec<f32> {
    const MOST_LABELS: usize = 512;
    let truth = truth.select_labels(&truth.most_varied(MOST_LABELS));
    let mut labels = truth.centred();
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
