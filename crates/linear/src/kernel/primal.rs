//! The system with one unknown for each centre and column, whose cost is linear in the rows.
//!
//! With `Φ` the rows' features and `P` the penalty, it solves `(ΦᵀΦ + ridge·P) β = ΦᵀY`. That
//! squares the condition number, so `Φ` is centred and its `f32` products are summed in `f64`.

use std::borrow::Cow;
use std::ops::Range;

use mlc_matrix::linalg::{self, Cholesky, Write};
use mlc_matrix::{Dense, simd};
use rayon::prelude::*;

use super::model::KernelModel;
use super::points::{Distances, Points, for_each_band};
use super::similarity::{CENTRE_JITTER, Kernel};
use crate::error::check_cancel;
use crate::{Cancel, Error};

/// Rows whose products are summed in `f32`.
const SLAB_ROWS: usize = 4096;

/// Features are kept up to this many cells, and computed anew for each pass beyond.
const MOST_KEPT: usize = 1 << 25;

/// What is added to the diagonal, as a share of its mean, until it outweighs the rounding errors.
const JITTERS: [f64; 4] = [2e-6, 1e-4, 1e-2, 1.0];

#[derive(Debug)]
pub(super) struct Primal {
    basis: Basis,
    factor: Cholesky<f64>,
}

/// The features: the centred similarity to each centre, the columns if they are used, and a 1.
#[derive(Debug)]
struct Basis {
    kernel: Kernel,
    centres: Points,
    means: Vec<f32>,
    columns: usize,
    /// The features of each slab, or nothing.
    kept: Vec<Dense>,
}

fn slabs(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(SLAB_ROWS).map(move |first| first..rows.min(first + SLAB_ROWS))
}

impl Basis {
    fn width(&self) -> usize {
        self.means.len() + self.columns + 1
    }

    fn compute(&self, points: &Points, rows: Range<usize>) -> Dense {
        let (distances, count) = (Distances::to(&self.centres, rows.len()), self.means.len());
        let mut features = Dense::zeros(rows.len(), self.width());
        for_each_band(&mut features, |band, cells, similarities| {
            let band = rows.start + band.start..rows.start + band.end;
            similarities.resize(band.len() * count, 0.0);
            distances.from(points, band.clone(), similarities);
            self.kernel.apply(similarities);
            for ((at, row), cells) in band.enumerate().zip(cells.chunks_exact_mut(self.width())) {
                let (own, mut rest) = cells.split_at_mut(count);
                own.copy_from_slice(&similarities[at * count..][..count]);
                simd::axpy(own, -1.0, &self.means);
                for part in points.parts().iter().filter(|_| self.columns > 0) {
                    part.for_each_in_row(row, |col, value| rest[col] = value);
                    rest = &mut rest[part.cols()..];
                }
                rest[0] = 1.0;
            }
        });
        features
    }

    fn slab(&self, points: &Points, rows: Range<usize>) -> Cow<'_, Dense> {
        let kept = self.kept.get(rows.start / SLAB_ROWS);
        kept.map_or_else(|| Cow::Owned(self.compute(points, rows)), Cow::Borrowed)
    }

    fn select(&self, points: &Points, rows: &[usize]) -> Dense {
        if self.kept.is_empty() {
            return self.compute(&points.select_rows(rows), 0..rows.len());
        }
        let mut features = Dense::zeros(rows.len(), self.width());
        for (cells, row) in features.iter_rows_mut().zip(rows) {
            cells.copy_from_slice(self.kept[row / SLAB_ROWS].row(row % SLAB_ROWS));
        }
        features
    }
}

impl Primal {
    pub(super) fn new(
        (kernel, ridge): (Kernel, f32),
        points: &Points,
        centres: Points,
        linear: f32,
        cancel: Cancel<'_>,
    ) -> Result<Self, Error> {
        let (count, own) = (centres.rows(), kernel.between(&centres, &centres));
        let means = own.column_means().into_iter().map(|mean| mean as f32).collect();
        let columns = if linear > 0.0 { points.cols() } else { 0 };
        let mut basis = Basis { kernel, centres, means, columns, kept: Vec::new() };
        let width = basis.width();

        let penalty = |i: usize, j: usize| match i.max(j) {
            last if last < count => own[(i, j)] + f32::from(i == j) * CENTRE_JITTER,
            last if i == j && last < count + columns => linear.recip(),
            _ => 0.0,
        };
        let mut system = Dense::from_fn(width, width, |i, j| f64::from(ridge * penalty(i, j)));
        let mut part = Dense::zeros(width, width);
        for rows in slabs(points.rows()) {
            check_cancel(cancel)?;
            let features = basis.compute(points, rows);
            let upper = part.view_mut().transpose_mut();
            linalg::lower_gram(upper, Write::Replace, features.view().transpose());
            add_into(&mut system, &part);
            if points.rows() * width <= MOST_KEPT {
                basis.kept.push(features);
            }
        }

        let scale = (0..width - 1).map(|i| system[(i, i)]).sum::<f64>() / width as f64;
        let factor = JITTERS.iter().find_map(|jitter| {
            let mut shifted = system.clone();
            (0..width).for_each(|i| shifted[(i, i)] += jitter * scale.max(1.0));
            Cholesky::new(shifted).ok()
        });
        Ok(Self { basis, factor: factor.ok_or(Error::NotFinite)? })
    }

    /// `β`, features × outputs.
    pub(super) fn solve(
        &self,
        points: &Points,
        targets: &Dense,
        cancel: Cancel<'_>,
    ) -> Result<Dense, Error> {
        let mut moments = Dense::zeros(self.basis.width(), targets.cols());
        for rows in slabs(points.rows()) {
            check_cancel(cancel)?;
            let targets = targets.view().subrows(rows.start, rows.len());
            let features = self.basis.slab(points, rows);
            add_into(&mut moments, &linalg::product(features.view().transpose(), targets));
        }
        Ok(self.factor.solve(&moments).map(|value| value as f32))
    }

    /// `Y − Φβ`.
    pub(super) fn residuals(
        &self,
        points: &Points,
        targets: &Dense,
        solution: &Dense,
        cancel: Cancel<'_>,
    ) -> Result<Dense, Error> {
        let mut residuals = targets.clone();
        for rows in slabs(points.rows()) {
            check_cancel(cancel)?;
            let out = residuals.view_mut().subrows_mut(rows.start, rows.len());
            linalg::matmul(
                out,
                Write::Subtract,
                self.basis.slab(points, rows).view(),
                solution.view(),
            );
        }
        Ok(residuals)
    }

    pub(super) fn model(&self, solution: &Dense) -> KernelModel {
        let Basis { kernel, centres, means, columns, .. } = &self.basis;
        let mut next = 0;
        let mut take = |count: usize| {
            next += count;
            Dense::from_view(solution.view().subrows(next - count, count))
        };
        let coefficients = take(means.len());
        let parts = centres.parts().iter().filter(|_| *columns > 0);
        let slopes = parts.map(|part| take(part.cols())).collect();
        let mut intercepts = take(1).into_vec();
        for (row, &mean) in coefficients.iter_rows().zip(means) {
            simd::axpy(&mut intercepts, -mean, row);
        }
        KernelModel { kernel: *kernel, centres: centres.clone(), coefficients, slopes, intercepts }
    }

    /// A function that gives rows' `L⁻¹φ`, whose dot products are their leverages on each other.
    pub(super) fn whitener(&self, points: &Points) -> impl Fn(&[usize]) -> Dense + Sync {
        let factor = self.factor.to_f32();
        move |rows| {
            let mut features = self.basis.select(points, rows);
            factor.solve_lower(features.view_mut().transpose_mut());
            features
        }
    }
}

fn add_into(sum: &mut Dense<f64>, part: &Dense) {
    sum.par_rows_mut().enumerate().for_each(|(row, sum)| {
        sum.iter_mut().zip(part.row(row)).for_each(|(sum, &part)| *sum += f64::from(part));
    });
}
