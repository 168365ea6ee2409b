//! The logistic loss of a block of labels, and its derivatives: every pass over the rows.

use std::convert::identity;
use std::ops::Range;

use mlc_matrix::simd::{self, vectorised};
use mlc_matrix::{Dense, Rows};
use rayon::prelude::*;

use super::products::{gather, scatter};
use crate::lanes::{Lanes, WIDTH};

/// Rows handled together, few enough that their intermediate values stay in the nearest cache.
const TILE: usize = 48;

/// `Σᵢ ln(1 + exp(−yᵢ zᵢ))` over the known cells, at margins `z` that it keeps up to date.
///
/// Below, `D` is the diagonal matrix of the loss's second derivatives in `z`.
pub(super) struct Loss<'a> {
    features: &'a Rows,
    shards: Vec<Shard>,
}

/// Per-column sums at the current margins.
pub(super) struct ColumnSums<'a> {
    /// The gradient in the weights.
    pub gradient: &'a [Lanes],
    /// `XᵀD1`.
    pub values: &'a [Lanes],
    /// The diagonal of `XᵀDX`.
    pub squares: &'a [Lanes],
}

/// A run of rows that one thread handles, with sums of its own.
struct Shard {
    first: usize,
    /// `y`: +1 for yes, −1 for no and 0 for unknown.
    signs: Vec<[i8; WIDTH]>,
    margins: Vec<Lanes>,
    /// `D` after [`Loss::differentiate`]; the margins' direction of travel after [`Loss::aim`].
    scratch: Vec<Lanes>,
    sums: [Vec<Lanes>; 3],
}

impl<'a> Loss<'a> {
    /// The loss at zero margins, for the label columns in `block`, with the rows in `shards` runs.
    pub(super) fn new(
        features: &'a Rows,
        labels: &Dense<Option<bool>>,
        block: &[usize],
        shards: usize,
    ) -> Self {
        let signs = |row| {
            let mut signs = [0; WIDTH];
            for (sign, &label) in signs.iter_mut().zip(block) {
                *sign = labels[(row, label)].map_or(0, |yes| if yes { 1 } else { -1 });
            }
            signs
        };
        let shard = |index| {
            let rows = features.rows() * index / shards..features.rows() * (index + 1) / shards;
            Shard {
                first: rows.start,
                margins: vec![Lanes::ZERO; rows.len()],
                scratch: vec![Lanes::ZERO; rows.len()],
                signs: rows.map(signs).collect(),
                sums: std::array::from_fn(|_| vec![Lanes::ZERO; features.cols()]),
            }
        };
        Self { features, shards: (0..shards).into_par_iter().map(shard).collect() }
    }

    /// Sets the direction of travel to that of a change in the weights and the intercept.
    pub(super) fn aim(&mut self, weights: &[Lanes], intercept: Lanes) {
        let features = self.features;
        self.shards.par_iter_mut().for_each(|shard| {
            gather(features, shard.first, weights, intercept, &mut shard.scratch);
        });
    }

    /// The first and second derivative along the direction of travel, at `distance` from here.
    pub(super) fn slopes(&mut self, distance: Lanes) -> [Lanes; 2] {
        self.sweep(
            0,
            #[inline(always)]
            |shard, tile| {
                let doubts = shard.transform(tile.clone(), distance, simd::sigmoid);
                let [mut slope, mut curvature] = [Lanes::ZERO; 2];
                for (row, doubt) in tile.zip(doubts) {
                    let (first, second) = derivatives(shard.sign(row), Lanes(doubt));
                    let change = shard.scratch[row];
                    slope += first * change;
                    curvature += second * change * change;
                }
                [slope, curvature]
            },
        )
    }

    /// Travels `distance`, and returns the loss there.
    pub(super) fn advance(&mut self, distance: Lanes) -> Lanes {
        let [loss] = self.sweep(
            0,
            #[inline(always)]
            |shard, tile| {
                let losses = shard.transform(tile.clone(), distance, simd::softplus);
                let mut sum = Lanes::ZERO;
                for (row, loss) in tile.zip(losses) {
                    shard.margins[row] += shard.scratch[row] * distance;
                    sum += shard.sign(row).map(f32::abs) * Lanes(loss);
                }
                [sum]
            },
        );
        loss
    }

    /// The first and second derivative in the intercept, and the sums for the weights.
    pub(super) fn differentiate(&mut self) -> ([Lanes; 2], ColumnSums<'_>) {
        let features = self.features;
        let totals = self.sweep(
            3,
            #[inline(always)]
            |shard, tile| {
                let doubts = shard.transform(tile.clone(), Lanes::ZERO, simd::sigmoid);
                let mut residuals = [Lanes::ZERO; TILE];
                let [mut slope, mut curvature] = [Lanes::ZERO; 2];
                for ((row, doubt), residual) in tile.clone().zip(doubts).zip(&mut residuals) {
                    (*residual, shard.scratch[row]) = derivatives(shard.sign(row), Lanes(doubt));
                    slope += *residual;
                    curvature += shard.scratch[row];
                }
                let (first, [gradient, values, squares]) =
                    (shard.first + tile.start, &mut shard.sums);
                scatter(features, first, &residuals[..tile.len()], identity, gradient);
                scatter(features, first, &shard.scratch[tile.clone()], identity, values);
                scatter(features, first, &shard.scratch[tile], |x| x * x, squares);
                [slope, curvature]
            },
        );
        let [gradient, values, squares] = &self.shards[0].sums;
        (totals, ColumnSums { gradient, values, squares })
    }

    /// `XᵀD(X · weights + intercept)`, with `D` from the last [`Self::differentiate`].
    pub(super) fn hessian_times(&mut self, weights: &[Lanes], intercept: Lanes) -> &[Lanes] {
        let features = self.features;
        self.sweep(
            1,
            #[inline(always)]
            |shard, tile| {
                let first = shard.first + tile.start;
                let factors = &mut [Lanes::ZERO; TILE][..tile.len()];
                gather(features, first, weights, intercept, factors);
                for (factor, &second) in factors.iter_mut().zip(&shard.scratch[tile]) {
                    *factor = *factor * second;
                }
                scatter(features, first, factors, identity, &mut shard.sums[0]);
                []
            },
        );
        &self.shards[0].sums[0]
    }

    /// Visits every tile and adds up what `visit` returns, always in the same order.
    ///
    /// The first `sums` of each shard's sums start at zero, and end added into the first shard's.
    fn sweep<const N: usize>(
        &mut self,
        sums: usize,
        visit: impl Fn(&mut Shard, Range<usize>) -> [Lanes; N] + Sync,
    ) -> [Lanes; N] {
        let add = |a: [Lanes; N], b: [Lanes; N]| std::array::from_fn(|i| a[i] + b[i]);
        let sweep_shard = |shard: &mut Shard| {
            shard.sums[..sums].iter_mut().for_each(|sum| sum.fill(Lanes::ZERO));
            let rows = shard.signs.len();
            let tiles = (0..rows).step_by(TILE).map(|start| start..rows.min(start + TILE));
            let totals = tiles.map(|tile| {
                vectorised(
                    #[inline(always)]
                    || visit(shard, tile),
                )
            });
            totals.fold([Lanes::ZERO; N], add)
        };
        let totals: Vec<_> = self.shards.par_iter_mut().map(sweep_shard).collect();
        let (first, others) = self.shards.split_at_mut(1);
        for other in others {
            for (sum, part) in first[0].sums[..sums].iter_mut().zip(&other.sums) {
                sum.iter_mut().zip(part).for_each(|(sum, &part)| *sum += part);
            }
        }
        totals.into_iter().fold([Lanes::ZERO; N], add)
    }
}

impl Shard {
    #[inline(always)]
    fn sign(&self, row: usize) -> Lanes {
        let signs = self.signs[row];
        Lanes::from_fn(|lane| f32::from(signs[lane]))
    }

    /// `f(−y z)` for each row of the tile, at `distance` along the direction of travel.
    #[inline(always)]
    fn transform(
        &self,
        tile: Range<usize>,
        distance: Lanes,
        f: fn(&mut [f32]),
    ) -> [[f32; WIDTH]; TILE] {
        let mut values = [[0.0; WIDTH]; TILE];
        for (row, value) in tile.zip(&mut values) {
            *value = (-self.sign(row) * (self.margins[row] + self.scratch[row] * distance)).0;
        }
        f(values.as_flattened_mut());
        values
    }
}

/// One row's first and second derivative in its margin, from the probability of the wrong answer.
#[inline(always)]
fn derivatives(sign: Lanes, doubt: Lanes) -> (Lanes, Lanes) {
    (-sign * doubt, sign.map(f32::abs) * (doubt - doubt * doubt))
}
