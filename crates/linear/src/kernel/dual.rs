//! The system with one unknown for each row: `(K + 1 + ridge·I) A = Y`.
//!
//! The constant in the kernel is an intercept. On centres, `K = Φ C⁻¹ Φᵀ + linear·XXᵀ`, with `Φ`
//! the rows' similarities to the centres and `C` the centres' own.

use mlc_matrix::linalg::{self, Cholesky, Write};
use mlc_matrix::{Dense, Dots, Rows, simd};

use super::model::KernelModel;
use super::points::{Points, for_each_band};
use super::similarity::{CENTRE_JITTER, Kernel};
use crate::Error;

/// Factorises the system, given the upper triangle of `K`.
pub(super) fn factorise(mut kernel: Dense, ridge: f32) -> Result<Cholesky, Error> {
    for (row, cells) in kernel.iter_rows_mut().enumerate() {
        simd::map(&mut cells[row..], |cell| cell + 1.0);
        cells[row] += ridge;
    }
    Cholesky::new(kernel).map_err(|_| Error::NotFinite)
}

/// [`factorise`], given the upper triangle of the squared distances.
pub(super) fn factorise_exact(
    mut distances: Dense,
    kernel: Kernel,
    ridge: f32,
) -> Result<Cholesky, Error> {
    let width = distances.cols();
    for_each_band(&mut distances, |rows, cells, _| {
        rows.zip(cells.chunks_exact_mut(width))
            .for_each(|(row, all)| kernel.apply(&mut all[row..]));
    });
    factorise(distances, ridge)
}

/// What the constant in the kernel adds to each output.
pub(super) fn intercepts(solution: &Dense) -> Vec<f32> {
    solution.column_means().iter().map(|mean| (mean * solution.rows() as f64) as f32).collect()
}

/// The kernel of a problem on centres.
#[derive(Debug)]
pub(super) struct Reduced {
    kernel: Kernel,
    centres: Points,
    linear: f32,
    /// `C = L Lᵀ`.
    own: Cholesky,
    /// `Φ L⁻ᵀ`.
    whitened: Dense,
}

impl Reduced {
    pub(super) fn new(
        kernel: Kernel,
        points: &Points,
        centres: Points,
        linear: f32,
    ) -> Result<Self, Error> {
        let mut own = kernel.between(&centres, &centres);
        (0..own.rows()).for_each(|centre| own[(centre, centre)] += CENTRE_JITTER);
        let own = Cholesky::new(own).map_err(|_| Error::NotFinite)?;
        let mut whitened = kernel.between(points, &centres);
        own.solve_lower(whitened.view_mut().transpose_mut());
        Ok(Self { kernel, centres, linear, own, whitened })
    }

    /// The upper triangle of `K`.
    pub(super) fn matrix(&self, points: &Points) -> Dense {
        let mut matrix = Dense::zeros(points.rows(), points.rows());
        let add_gram = |matrix: &mut Dense, rows: &Dense| {
            linalg::lower_gram(matrix.view_mut().transpose_mut(), Write::Add, rows.view());
        };
        for part in points.parts().iter().filter(|_| self.linear > 0.0) {
            if let Rows::Dense(rows) = part {
                add_gram(&mut matrix, rows);
            } else {
                let dots = Dots::with(part);
                for_each_band(&mut matrix, |rows, cells, _| dots.add(part, rows, cells));
            }
        }
        simd::map(matrix.as_mut_slice(), |dot| self.linear * dot);
        add_gram(&mut matrix, &self.whitened);
        matrix
    }

    pub(super) fn model(&self, points: &Points, solution: &Dense) -> KernelModel {
        let mut coefficients = linalg::product(self.whitened.view().transpose(), solution.view());
        self.own.solve_upper(coefficients.view_mut());
        let slopes = |part: &Rows| part.transposed_times(solution).map(|sum| self.linear * sum);
        KernelModel {
            kernel: self.kernel,
            centres: self.centres.clone(),
            coefficients,
            slopes: points.parts().iter().filter(|_| self.linear > 0.0).map(slopes).collect(),
            intercepts: intercepts(solution),
        }
    }
}
