//! Ridge regression on the similarities to a few landmark rows.
//!
//! With `Φ` those similarities and `K` the landmarks' own, it solves `(ΦᵀΦ + ridge·K) β = ΦᵀY`.
//! That squares the condition number, so `Φ` is centred and its `f32` products are summed in `f64`.

use std::ops::Range;

use mlc_matrix::linalg::{self, Cholesky, Write};
use mlc_matrix::{Dense, MatRef, chunk_len, simd};
use rayon::prelude::*;

use super::{Distances, Kernel, KernelModel, KernelRidgeParams, Points, for_each_band};
use crate::Error;

/// Rows whose products are summed in `f32`.
const SLAB_ROWS: usize = 4096;

/// What is added to the diagonal, as a share of its mean, until it outweighs the rounding errors.
const JITTERS: [f64; 4] = [2e-6, 1e-4, 1e-2, 1.0];

#[derive(Debug)]
pub(super) struct Landmarks {
    basis: Basis,
    factor: Cholesky<f64>,
}

/// The features: the centred similarity to each landmark, and then a constant 1.
#[derive(Debug)]
struct Basis {
    kernel: Kernel,
    centres: Points,
    means: Vec<f32>,
}

impl Basis {
    fn width(&self) -> usize {
        self.means.len() + 1
    }

    fn write(
        &self,
        distances: &Distances<'_>,
        points: &Points,
        rows: Range<usize>,
        out: &mut [f32],
    ) {
        let count = self.means.len();
        distances.from(points, rows.clone(), &mut out[..rows.len() * count]);
        for row in (0..rows.len()).rev() {
            out.copy_within(row * count..(row + 1) * count, row * self.width());
            let features = &mut out[row * self.width()..][..self.width()];
            self.kernel.apply(&mut features[..count]);
            simd::axpy(&mut features[..count], -1.0, &self.means);
            features[count] = 1.0;
        }
    }

    /// Calls `f(rows, their features)` for runs of rows, in order.
    fn for_each_slab(&self, points: &Points, mut f: impl FnMut(Range<usize>, MatRef<'_, f32>)) {
        let (distances, height) = (Distances::to(&self.centres), SLAB_ROWS.min(points.rows()));
        let mut slab = Dense::zeros(height, self.width());
        for first in (0..points.rows()).step_by(height.max(1)) {
            let len = height.min(points.rows() - first);
            for_each_band(&mut slab, |band, cells, _| {
                let rows = first + band.start.min(len)..first + band.end.min(len);
                self.write(&distances, points, rows, cells);
            });
            f(first..first + len, slab.view().subrows(0, len));
        }
    }
}

impl Landmarks {
    pub(super) fn new(
        params: &KernelRidgeParams,
        points: &Points,
        centres: Points,
    ) -> Result<Self, Error> {
        let (count, distances) = (centres.rows(), Distances::to(&centres));
        let mut own = Dense::zeros(count, count);
        for_each_band(&mut own, |rows, cells, _| {
            distances.from(&centres, rows, cells);
            params.kernel.apply(cells);
        });
        let means = own.column_means().into_iter().map(|mean| mean as f32).collect();
        let basis = Basis { kernel: params.kernel, centres, means };

        let penalty = |i, j| if i < count && j < count { params.ridge * own[(i, j)] } else { 0.0 };
        let mut system = Dense::from_fn(count + 1, count + 1, |i, j| f64::from(penalty(i, j)));
        let mut part = Dense::zeros(count + 1, count + 1);
        basis.for_each_slab(points, |_, features| {
            linalg::lower_gram(
                part.view_mut().transpose_mut(),
                Write::Replace,
                features.transpose(),
            );
            add_into(&mut system, &part);
        });

        let scale = (0..count).map(|i| system[(i, i)]).sum::<f64>() / count.max(1) as f64;
        let factor = JITTERS.iter().find_map(|jitter| {
            let mut shifted = system.clone();
            (0..=count).for_each(|i| shifted[(i, i)] += jitter * scale.max(1.0));
            Cholesky::new(shifted).ok()
        });
        Ok(Self { basis, factor: factor.ok_or(Error::NotFinite)? })
    }

    pub(super) fn fit(&self, points: &Points, targets: &Dense) -> KernelModel {
        let Basis { kernel, centres, means } = &self.basis;
        let mut moments = Dense::zeros(self.basis.width(), targets.cols());
        self.basis.for_each_slab(points, |rows, features| {
            let targets = targets.view().subrows(rows.start, rows.len());
            add_into(&mut moments, &linalg::product(features.transpose(), targets));
        });
        let solution = self.factor.solve(&moments);
        let intercept = |output| {
            let shift: f64 =
                means.iter().zip(solution.column(output)).map(|(&m, b)| f64::from(m) * b).sum();
            (solution[(means.len(), output)] - shift) as f32
        };
        KernelModel {
            kernel: *kernel,
            centres: centres.clone(),
            coefficients: Dense::from_fn(means.len(), targets.cols(), |i, j| {
                solution[(i, j)] as f32
            }),
            intercepts: (0..targets.cols()).map(intercept).collect(),
        }
    }

    /// `1 − φᵀ (ΦᵀΦ + ridge·K)⁻¹ φ` for each row's features `φ`.
    pub(super) fn one_minus_leverages(&self, points: &Points) -> Vec<f64> {
        let (factor, distances) = (self.factor.to_f32(), Distances::to(&self.basis.centres));
        let (height, mut slack) = (chunk_len(points.rows(), 384), vec![0.0; points.rows()]);
        slack.par_chunks_mut(height).enumerate().for_each(|(index, slack)| {
            let mut features = Dense::zeros(slack.len(), self.basis.width());
            let rows = index * height..index * height + slack.len();
            self.basis.write(&distances, points, rows, features.as_mut_slice());
            factor.solve_lower(features.view_mut().transpose_mut());
            for (slack, whitened) in slack.iter_mut().zip(features.iter_rows()) {
                *slack = f64::from(1.0 - simd::dot(whitened, whitened)).max(1e-3);
            }
        });
        slack
    }
}

fn add_into(sum: &mut Dense<f64>, part: &Dense) {
    sum.par_rows_mut().enumerate().for_each(|(row, sum)| {
        sum.iter_mut().zip(part.row(row)).for_each(|(sum, &part)| *sum += f64::from(part));
    });
}
