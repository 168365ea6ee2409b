//! The similarity of every pair of groups, from low-rank factors of their covariances.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use mlc_matrix::Dense;
use mlc_matrix::linalg::{self, Write};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::factor::Factor;
use crate::manifold::cosine;
use crate::samples::Centred;
use crate::{Error, Samples};

/// The matrix `M` that stands for a covariance `C` when two are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    /// `M = log(I + C/ε)`: the log-Euclidean map taken at `εI`, which a singular `C` also has.
    LogEuclidean {
        /// `ε` as a share of the columns' mean population variance over all rows. Default 10⁻³.
        epsilon: f64,
    },
    /// `M = C`, which gives one minus the correlation matrix distance.
    CorrelationMatrix,
}

impl Default for Metric {
    fn default() -> Self {
        Self::LogEuclidean { epsilon: 1e-3 }
    }
}

/// The matrix of `⟨M_p, M_q⟩ / (‖M_p‖ ‖M_q‖)`, where `M_p` stands for the sample covariance of the
/// rows listed in `groups[p]`.
///
/// The diagonal is 1. A group with under two distinct rows resembles no other. A group of `n_p` rows
/// that differ in `d_p` columns costs one eigendecomposition of size `min(n_p, d_p)`.
///
/// # Errors
/// If a value is not finite, a row does not exist, or `epsilon` is not positive.
pub fn group_similarity<'a>(
    samples: impl Into<Samples<'a>>,
    groups: &[Vec<usize>],
    metric: Metric,
) -> Result<DMatrix<f64>, Error> {
    let samples = samples.into();
    let (rows, cols) = samples.shape();
    for (group, members) in groups.iter().enumerate() {
        if let Some(&row) = members.iter().find(|&&row| row >= rows) {
            return Err(Error::NoSuchRow { group, row, rows });
        }
    }
    let variance = samples.mean_variance();
    if !variance.is_finite() {
        return Err(Error::NotFinite);
    }
    if let Metric::LogEuclidean { epsilon } = metric
        && !(epsilon.is_finite() && epsilon > 0.0)
    {
        return Err(Error::Epsilon(epsilon));
    }
    let map = |eigenvalue: f64| match metric {
        Metric::LogEuclidean { epsilon } => (eigenvalue / (epsilon * variance)).ln_1p(),
        Metric::CorrelationMatrix => eigenvalue / variance,
    };
    let factor = |group: &Vec<usize>| Factor::new(Centred::new(samples, group), group.len(), map);
    let factors: Vec<Factor> =
        groups.par_iter().with_max_len(1).map(factor).collect::<Result<_, _>>()?;

    let total_rank: usize = factors.iter().map(Factor::rank).sum();
    let mean_rank = total_rank as f64 / groups.len() as f64;
    // For each pair and column, one way costs the product of the ranks, and the other half the width.
    let inner = if 2.0 * mean_rank * mean_rank < cols as f64 {
        by_pairs(&factors)
    } else {
        by_bands(&factors, cols)
    };
    Ok(DMatrix::from_fn(groups.len(), groups.len(), |p, q| {
        let (p, q) = (p.max(q), p.min(q));
        if p == q { 1.0 } else { cosine(inner[(p, q)], inner[(p, p)], inner[(q, q)]) }
    }))
}

/// The lower triangle of inner products, each as `‖F_pᵀ F_q‖²` over the columns that both use.
fn by_pairs(factors: &[Factor]) -> Dense<f64> {
    let mut inner = Dense::zeros(factors.len(), factors.len());
    let rows = inner.as_mut_slice().par_chunks_mut(factors.len().max(1)).with_max_len(1);
    rows.zip(factors).enumerate().for_each(|(p, (row, a))| {
        for (cell, b) in row[..=p].iter_mut().zip(factors) {
            let places = a.columns.iter().map(|col| b.columns.binary_search(col));
            let (in_a, in_b): (Vec<usize>, Vec<usize>) =
                places.enumerate().filter_map(|(i, j)| Some((i, j.ok()?))).unzip();
            let (a, b) = (a.cells.select_rows(&in_a), b.cells.select_rows(&in_b));
            let overlap = linalg::product(a.view().transpose(), b.view());
            *cell = overlap.as_slice().iter().map(|value| value * value).sum();
        }
    });
    inner
}

/// The lower triangle of inner products, summed over a few rows of every `M_p` at a time.
fn by_bands(factors: &[Factor], cols: usize) -> Dense<f64> {
    const SHARES: usize = 4;
    // Taller bands multiply faster, while all groups' rows stay within a few megabytes.
    let band = ((1 << 21) / (factors.len() * cols).max(1)).min(cols / 16).clamp(4, 64);
    let share = |share: usize| {
        let (mut inner, mut buffer) = (Dense::zeros(factors.len(), factors.len()), Vec::new());
        for first in (share * band..cols).step_by(SHARES * band) {
            add_band(factors, first..cols.min(first + band), &mut buffer, &mut inner);
        }
        inner
    };
    let shares: Vec<Dense<f64>> = (0..SHARES).into_par_iter().map(share).collect();
    Dense::from_fn(factors.len(), factors.len(), |p, q| shares.iter().map(|s| s[(p, q)]).sum())
}

/// Adds the products over the cells of each `M_p` that lie in the rows `band` or mirror those.
fn add_band(factors: &[Factor], band: Range<usize>, buffer: &mut Vec<f64>, inner: &mut Dense<f64>) {
    let place = |factor: &Factor, col| factor.columns.partition_point(|&used| used < col);
    let spans = factors.iter().map(|factor| place(factor, band.start)..place(factor, band.end));
    let active: Vec<_> = spans.enumerate().filter(|(_, span)| !span.is_empty()).collect();

    let len = band.len() * band.end;
    buffer.clear();
    buffer.resize(active.len() * len, 0.0);
    for ((p, span), flat) in active.iter().zip(buffer.chunks_exact_mut(len)) {
        let Factor { columns, cells } = &factors[*p];
        let (lhs, rhs) = (cells.view().get(span.clone(), ..), cells.view().get(..span.end, ..));
        let part = linalg::product(lhs, rhs.transpose());
        for (&row, values) in columns[span.clone()].iter().zip(part.iter_rows()) {
            let flat = &mut flat[(row - band.start) * band.end..];
            for (&col, value) in columns.iter().zip(values) {
                flat[col] = if col < band.start { SQRT_2 * value } else { *value };
            }
        }
    }
    let mut products = Dense::zeros(active.len(), active.len());
    let flattened = mlc_matrix::MatRef::from_row_major_slice(buffer, active.len(), len);
    linalg::lower_gram(products.view_mut(), Write::Replace, flattened);
    for (i, (p, _)) in active.iter().enumerate() {
        for (j, (q, _)) in active[..=i].iter().enumerate() {
            inner[(*p, *q)] += products[(i, j)];
        }
    }
}
