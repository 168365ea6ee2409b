//! A Cholesky factorisation that shares its work between threads without changing its bits.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::kernels::{Real, Write};
use super::products::{WORTH_SHARING, lower_gram, row_bands};
use crate::{Dense, Error, chunk_len};

/// The factor `L` of a symmetric positive definite `A = L Lᵀ`.
#[derive(Clone, Debug)]
pub struct Cholesky<T = f32> {
    /// `Lᵀ` in the upper triangle, which is `L` in the column-major order that faer is fastest on.
    transposed: Dense<T>,
}

impl<T: Real> Cholesky<T> {
    /// Factorises a symmetric matrix in its own storage, reading the upper triangle. Costs `n³/3`.
    ///
    /// # Errors
    /// [`Error::NotPositiveDefinite`] if a pivot is not positive.
    pub fn new(mut matrix: Dense<T>) -> Result<Self, Error> {
        const PANEL: usize = 256;
        assert_eq!(matrix.rows(), matrix.cols(), "the matrix must be square");
        let mut rest = matrix.view_mut().transpose_mut();
        while rest.nrows() > PANEL {
            let (mut corner, _, mut panel, mut trailing) = rest.split_at_mut(PANEL, PANEL);
            T::cholesky(corner.rb_mut())?;
            solve_in_bands(corner.rb(), panel.rb_mut().transpose_mut(), T::solve_lower);
            lower_gram(trailing.rb_mut(), Write::Subtract, panel.rb());
            rest = trailing;
        }
        T::cholesky(rest)?;
        Ok(Self { transposed: matrix })
    }

    fn lower(&self) -> MatRef<'_, T> {
        self.transposed.view().transpose()
    }

    /// `A⁻¹ · rhs`.
    pub fn solve(&self, rhs: &Dense<T>) -> Dense<T> {
        let mut solution = rhs.clone();
        self.solve_lower(solution.view_mut());
        self.solve_upper(solution.view_mut());
        solution
    }

    /// `rhs = L⁻¹ · rhs`.
    pub fn solve_lower(&self, rhs: MatMut<'_, T>) {
        solve_in_bands(self.lower(), rhs, T::solve_lower);
    }

    /// `rhs = L⁻ᵀ · rhs`.
    pub fn solve_upper(&self, rhs: MatMut<'_, T>) {
        solve_in_bands(self.lower().transpose(), rhs, T::solve_upper);
    }

    /// Rows whose dot products are the cells of `A⁻¹` at the given indices.
    ///
    /// They are those columns of `L⁻¹`, less the zeros above the lowest index, so runs of
    /// neighbouring indices give the whole diagonal in `n³/3`.
    pub fn inverse_factors(&self, indices: &[usize]) -> Dense<T> {
        let first = indices.iter().copied().min().unwrap_or(0);
        let mut columns = Dense::zeros(self.transposed.rows() - first, indices.len());
        indices.iter().enumerate().for_each(|(at, &i)| columns[(i - first, at)] = T::from(1.0));
        T::solve_lower(self.lower().get(first.., first..), columns.view_mut());
        columns.transposed()
    }
}

impl Cholesky<f64> {
    /// The factor in single precision, where solving is twice as fast.
    pub fn to_f32(&self) -> Cholesky<f32> {
        Cholesky { transposed: self.transposed.map(|value| value as f32) }
    }
}

fn solve_in_bands<T: Real>(
    triangle: MatRef<'_, T>,
    rhs: MatMut<'_, T>,
    solve: fn(MatRef<'_, T>, MatMut<'_, T>),
) {
    if rhs.ncols() < 16 || rhs.nrows() * rhs.nrows() * rhs.ncols() < 8 * WORTH_SHARING {
        return solve(triangle, rhs);
    }
    let width = chunk_len(rhs.ncols(), 384);
    row_bands(rhs.transpose_mut(), width)
        .for_each(|(_, band)| solve(triangle, band.transpose_mut()));
}
