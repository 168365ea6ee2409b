//! Dual coordinate descent for one block of labels.
//!
//! With `w = v ∘ Σᵢ βᵢ xᵢ` and `d = 1/(2·cost)`, a step on row `i` sets
//! `βᵢ ← βᵢ + (yᵢ − f(xᵢ) − d·βᵢ) / (Σⱼ vⱼ xᵢⱼ² + d)`, or 0 if that has not the sign of `yᵢ`.

use std::ops::Range;

use mlc_matrix::simd::vectorised;
use mlc_matrix::{Dense, Sparse};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{SvmParams, relevance};
use crate::error::check_cancel;
use crate::lanes::{Lanes, WIDTH};
use crate::{Cancel, Error};

/// The variance of the prior on the intercept.
const INTERCEPT_VARIANCE: f32 = 0.25;

/// A row that is no support vector, and this far beyond every margin, is not visited again.
const SAFE_DISTANCE: f32 = 0.15;

pub(super) struct Descent<'a> {
    params: &'a SvmParams,
    features: &'a Sparse,
    labels: usize,
    weights: Vec<Lanes>,
    variances: Vec<Lanes>,
    intercept: Lanes,
    rows: Vec<Row>,
}

#[derive(Clone, Copy)]
struct Row {
    /// `±1`, or 0 for an unknown cell.
    signs: Lanes,
    duals: Lanes,
    /// The step's divisor, or 0 until it is first needed.
    curvature: Lanes,
    index: usize,
}

impl<'a> Descent<'a> {
    pub(super) fn new(
        params: &'a SvmParams,
        features: &'a Sparse,
        labels: &Dense<Option<bool>>,
        block: Range<usize>,
        rows: &[usize],
        frequencies: &[f32],
    ) -> Self {
        let row = |&index: &usize| {
            let cells = &labels.row(index)[block.clone()];
            let sign = |cell: bool| if cell { 1.0 } else { -1.0 };
            let signs = Lanes::from_fn(|lane| cells.get(lane).copied().flatten().map_or(0.0, sign));
            Row { signs, duals: Lanes::ZERO, curvature: Lanes::ZERO, index }
        };
        let rows: Vec<Row> = rows.iter().map(row).collect();
        let total =
            |f: fn(f32) -> f32| rows.iter().fold(Lanes::ZERO, |sum, r| sum + r.signs.map(f));
        let (yes, known) = (total(|sign| sign.max(0.0)), total(f32::abs));
        let signs = rows.iter().map(|row| (row.index, row.signs));
        let variances =
            relevance::variances(params.relevance, features, signs, frequencies, (yes, known));
        Self {
            params,
            features,
            labels: block.len(),
            weights: vec![Lanes::ZERO; features.cols()],
            variances,
            intercept: yes * 2.0 / known.map(|count| count.max(1.0)) - 1.0,
            rows,
        }
    }

    pub(super) fn minimise(&mut self, cancel: Cancel<'_>) -> Result<(), Error> {
        let (mut rows, mut rng) = (std::mem::take(&mut self.rows), ChaCha8Rng::seed_from_u64(0));
        for pass in 0..self.params.max_passes {
            // Descent crawls if every pass takes the same order.
            rows.shuffle(&mut rng);
            let (mut squares, mut moved, mut kept) = (Lanes::ZERO, Lanes::ZERO, 0);
            for at in 0..rows.len() {
                if at % 4096 == 0 {
                    check_cancel(cancel)?;
                }
                let mut row = rows[at];
                let may_move = vectorised(
                    #[inline(always)]
                    || self.step(&mut row, &mut squares, &mut moved),
                );
                if may_move || pass == 0 {
                    rows[kept] = row;
                    kept += 1;
                }
            }
            rows.truncate(kept);
            let (squares, moved) = (squares.0.iter().sum::<f32>(), moved.0.iter().sum::<f32>());
            if !squares.is_finite() {
                return Err(Error::NotFinite);
            }
            if squares <= self.params.tolerance.powi(2) * moved {
                break;
            }
        }
        Ok(())
    }

    /// Solves for one row's duals, and says whether they may have to move again.
    #[inline(always)]
    fn step(&mut self, row: &mut Row, squares: &mut Lanes, moved: &mut Lanes) -> bool {
        let (damping, (cols, values)) = (0.5 / self.params.cost, self.features.row(row.index));
        // How far each cell falls short of its margin, and what its dual already answers for.
        let shortfall = (row.signs - self.margin(row.index)) * row.signs;
        let held = row.duals * row.signs;
        if !any(shortfall.zip(held, f32::max), |most| most > 0.0) {
            return any(shortfall - row.signs.map(|sign| 1.0 - sign.abs()), |s| s > -SAFE_DISTANCE);
        }
        if row.curvature.0[0] == 0.0 {
            let mut sum = Lanes::ZERO + (damping + INTERCEPT_VARIANCE);
            for (&col, &value) in cols.iter().zip(values) {
                sum += self.variances[col as usize] * (value * value);
            }
            row.curvature = sum;
        }
        let next = (held + (shortfall - held * damping) / row.curvature).map(|dual| dual.max(0.0));
        let change = (next - held) * row.signs;
        row.duals += change;
        self.intercept += change * INTERCEPT_VARIANCE;
        for (&col, &value) in cols.iter().zip(values) {
            self.weights[col as usize] += self.variances[col as usize] * change * value;
        }
        let gradient = change * row.curvature;
        *squares += gradient * gradient;
        *moved += change.map(|change| f32::from(change != 0.0));
        true
    }

    #[inline(always)]
    fn margin(&self, row: usize) -> Lanes {
        let (cols, values) = self.features.row(row);
        let ((col_pairs, last_col), (value_pairs, last_value)) =
            (cols.as_chunks::<2>(), values.as_chunks::<2>());
        // Two sums, so that an addition need not wait for the one before.
        let (mut even, mut odd) = (self.intercept, Lanes::ZERO);
        for (&[a, b], &[x, y]) in col_pairs.iter().zip(value_pairs) {
            even += self.weights[a as usize] * x;
            odd += self.weights[b as usize] * y;
        }
        for (&col, &value) in last_col.iter().zip(last_value) {
            even += self.weights[col as usize] * value;
        }
        even + odd
    }

    pub(super) fn margins(&self, rows: &[usize]) -> Vec<Lanes> {
        let margin = |&row: &usize| {
            vectorised(
                #[inline(always)]
                || self.margin(row),
            )
        };
        rows.iter().map(margin).collect()
    }

    /// For each label, its `(feature, weight)` pairs.
    pub(super) fn nonzero_weights(&self) -> Vec<Vec<(u32, f32)>> {
        let mut by_label = vec![Vec::new(); self.labels];
        for (feature, weights) in (0..).zip(&self.weights) {
            for (entries, weight) in by_label.iter_mut().zip(weights.0).filter(|(_, w)| *w != 0.0) {
                entries.push((feature, weight));
            }
        }
        by_label
    }

    pub(super) fn intercepts(&self) -> Vec<f32> {
        self.intercept.0[..self.labels].to_vec()
    }
}

#[inline(always)]
fn any(lanes: Lanes, holds: impl Fn(f32) -> bool) -> bool {
    (0..WIDTH).fold(false, |found, lane| found | holds(lanes.0[lane]))
}
