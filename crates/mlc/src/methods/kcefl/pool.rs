//! One score from the experts' scores, with shares that suit each label.
//!
//! With `m` the label's mean and `pₑ` the experts' scores, it is `m + Σₑ wₑ (pₑ − m)`. The shares
//! `w ≥ 0` minimise the squared error plus `κ ‖w − w̄‖²`. For all labels together `w̄` is even, and
//! for each label it is the result of that.

use mlc_matrix::{Dense, simd};

use super::targets::Targets;
use crate::Error;
use crate::archive::{Reader, Writer};

/// `κ` for all labels together, and for each.
const COMMON_PENALTY: f32 = 5.0;
const LABEL_PENALTY: f32 = 10.0;

const SWEEPS: usize = 40;

pub(super) struct Pool {
    /// `experts × labels`.
    shares: Dense,
    offsets: Vec<f32>,
}

/// For each label, the products of the experts' centred scores with each other and with the cells.
#[derive(Clone)]
pub(super) struct Moments {
    experts: usize,
    /// Row `e · (experts + 1) + f` has the products of `e` and `f`, where the last `f` is the cells.
    sums: Dense,
}

impl Moments {
    pub(super) fn zero(experts: usize, labels: usize) -> Self {
        Self { experts, sums: Dense::zeros(experts * (experts + 1), labels) }
    }

    pub(super) fn of(scores: &[&Dense], targets: &Targets, rows: &[usize], means: &[f32]) -> Self {
        let (experts, labels) = (scores.len(), means.len());
        let (mut moments, mut centred) =
            (Self::zero(experts, labels), Dense::zeros(experts + 1, labels));
        let (mut known, mut product) = (vec![0.0; labels], vec![0.0; labels]);
        for &row in rows {
            for ((cell, known), y) in
                targets.cells.row(row).iter().zip(&mut known).zip(centred.row_mut(experts))
            {
                (*known, *y) = (cell.is_some().into(), (*cell == Some(true)).into());
            }
            scores
                .iter()
                .enumerate()
                .for_each(|(e, s)| centred.row_mut(e).copy_from_slice(s.row(row)));
            for values in centred.iter_rows_mut() {
                simd::update(values, means, |value, mean| bounded(value) - mean);
                simd::update(values, &known, |value, known| value * known);
            }
            for (pair, sums) in moments.sums.iter_rows_mut().enumerate() {
                product.copy_from_slice(centred.row(pair / (experts + 1)));
                simd::update(&mut product, centred.row(pair % (experts + 1)), |a, b| a * b);
                simd::axpy(sums, 1.0, &product);
            }
        }
        moments
    }

    pub(super) fn and(mut self, more: &Self) -> Self {
        simd::axpy(self.sums.as_mut_slice(), 1.0, more.sums.as_slice());
        self
    }

    /// The shares for one set of `sums`, by coordinate descent.
    fn shares(&self, sums: &[f32], prior: &[f32], penalty: f32) -> Vec<f32> {
        let mut shares = prior.to_vec();
        for expert in (0..self.experts).cycle().take(SWEEPS * self.experts) {
            let (products, with_cells) = sums[expert * (self.experts + 1)..].split_at(self.experts);
            let pull = with_cells[0] - simd::dot(products, &shares)
                + penalty * (prior[expert] - shares[expert]);
            shares[expert] = (shares[expert] + pull / (products[expert] + penalty)).max(0.0);
        }
        shares
    }
}

/// Scores far outside `[0, 1]` are no surer than those at its edge.
#[inline(always)]
fn bounded(score: f32) -> f32 {
    score.clamp(-0.1, 1.1)
}

impl Pool {
    pub(super) fn fit(moments: &Moments, means: &[f32]) -> Self {
        let even = vec![(moments.experts as f32).recip(); moments.experts];
        let totals: Vec<f32> = moments.sums.iter_rows().map(simd::sum).collect();
        let common = moments.shares(&totals, &even, COMMON_PENALTY);
        let by_label = moments.sums.transposed();
        let shares: Vec<_> =
            by_label.iter_rows().map(|sums| moments.shares(sums, &common, LABEL_PENALTY)).collect();
        Self {
            offsets: shares
                .iter()
                .zip(means)
                .map(|(w, mean)| mean * (1.0 - simd::sum(w)))
                .collect(),
            shares: Dense::from_fn(moments.experts, means.len(), |expert, label| {
                shares[label][expert]
            }),
        }
    }

    /// Writes one row's pooled scores.
    pub(super) fn write(&self, scores: &[&Dense], row: usize, out: &mut [f32]) {
        out.copy_from_slice(&self.offsets);
        for (scores, shares) in scores.iter().zip(self.shares.iter_rows()) {
            simd::vectorised(
                #[inline(always)]
                || {
                    let terms = scores.row(row).iter().zip(shares);
                    out.iter_mut().zip(terms).for_each(|(sum, (&s, w))| *sum += w * bounded(s));
                },
            );
        }
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        archive.dense("pool.shares", &self.shares);
        archive.vector("pool.offsets", &self.offsets);
    }

    /// A format-1 model has none, and takes the experts' mean.
    pub(super) fn load(
        archive: &Reader<'_>,
        experts: usize,
        labels: usize,
    ) -> Result<Option<Self>, Error> {
        let load = || {
            let shares = archive.dense("pool.shares", experts, labels)?;
            Ok(Self { shares, offsets: archive.vector("pool.offsets", labels)? })
        };
        archive.has("pool.shares").then(load).transpose()
    }
}
