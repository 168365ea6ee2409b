//! The calls into faer, all on one thread: its own threading can change the order of a sum.
//!
//! They are written out for `f32` and `f64` so that faer's generic code is compiled once, here.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::linalg::{evd, householder, matmul, triangular_solve};
use faer::{Accum, Conj, Mat, MatMut, MatRef, Par};

use crate::Error;

/// `f32` or `f64`.
pub trait Real: Kernels + Copy + Default + From<f32> + Into<f64> + Send + Sync + 'static {}

/// Not exported, which seals `Real`.
pub trait Kernels: Sized {
    fn multiply(out: MatMut<'_, Self>, write: Write, a: MatRef<'_, Self>, b: MatRef<'_, Self>);
    fn lower_gram(out: MatMut<'_, Self>, write: Write, rows: MatRef<'_, Self>);
    fn cholesky(matrix: MatMut<'_, Self>) -> Result<(), Error>;
    fn solve_lower(lower: MatRef<'_, Self>, rhs: MatMut<'_, Self>);
    fn solve_upper(upper: MatRef<'_, Self>, rhs: MatMut<'_, Self>);
}

fn accumulation(write: Write) -> (Accum, f32) {
    match write {
        Write::Replace => (Accum::Replace, 1.0),
        Write::Add => (Accum::Add, 1.0),
        Write::Subtract => (Accum::Add, -1.0),
    }
}

macro_rules! real {
    ($float:ty) => {
        impl Real for $float {}

        impl Kernels for $float {
            #[inline(never)]
            fn multiply(out: MatMut<Self>, write: Write, a: MatRef<Self>, b: MatRef<Self>) {
                let (accum, sign) = accumulation(write);
                matmul::matmul(out, accum, a, b, Self::from(sign), Par::Seq);
            }

            #[inline(never)]
            fn lower_gram(out: MatMut<Self>, write: Write, rows: MatRef<Self>) {
                let (accum, sign) = accumulation(write);
                matmul::triangular::matmul(
                    out,
                    TriangularLower,
                    accum,
                    rows,
                    Rectangular,
                    rows.transpose(),
                    Rectangular,
                    Self::from(sign),
                    Par::Seq,
                );
            }

            #[inline(never)]
            fn cholesky(matrix: MatMut<Self>) -> Result<(), Error> {
                let (n, params) = (matrix.nrows(), Default::default());
                let need = llt::factor::cholesky_in_place_scratch::<Self>(n, Par::Seq, params);
                let mut scratch = MemBuffer::new(need);
                let stack = MemStack::new(&mut scratch);
                llt::factor::cholesky_in_place(matrix, Default::default(), Par::Seq, stack, params)
                    .map(drop)
                    .map_err(|_| Error::NotPositiveDefinite)
            }

            #[inline(never)]
            fn solve_lower(lower: MatRef<Self>, rhs: MatMut<Self>) {
                triangular_solve::solve_lower_triangular_in_place(lower, rhs, Par::Seq);
            }

            #[inline(never)]
            fn solve_upper(upper: MatRef<Self>, rhs: MatMut<Self>) {
                triangular_solve::solve_upper_triangular_in_place(upper, rhs, Par::Seq);
            }
        }
    };
}

real!(f32);
real!(f64);

/// Eigenvalues in rising order, with their vectors as columns.
pub(super) fn rising_eigen(
    matrix: MatRef<'_, f64>,
    values: &mut [f64],
    vectors: MatMut<'_, f64>,
) -> Result<(), Error> {
    let (wanted, params) = (evd::ComputeEigenvectors::Yes, Default::default());
    let need = evd::self_adjoint_evd_scratch::<f64>(values.len(), wanted, Par::Seq, params);
    let mut scratch = MemBuffer::new(need);
    let (values, stack) = (DiagMut::from_slice_mut(values), MemStack::new(&mut scratch));
    evd::self_adjoint_evd(matrix, values, Some(vectors), Par::Seq, stack, params)
        .map_err(|_| Error::NoEigendecomposition)
}

/// `target = Q · target`, where `Q` is the square factor of the QR decomposition of `columns`.
pub(super) fn apply_q_of(columns: MatRef<'_, f64>, target: MatMut<'_, f64>) {
    let (rows, cols) = columns.shape();
    let (block, params) = (qr::recommended_block_size::<f64>(rows, cols), Default::default());
    let (mut reflections, mut factors) = (columns.to_owned(), Mat::zeros(block, rows.min(cols)));
    let to_factor = qr::qr_in_place_scratch::<f64>(rows, cols, block, Par::Seq, params);
    let to_apply = householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(
        rows,
        block,
        target.ncols(),
    );
    let mut scratch = MemBuffer::new(to_factor.or(to_apply));
    let stack = MemStack::new(&mut scratch);
    qr::qr_in_place(reflections.as_mut(), factors.as_mut(), Par::Seq, stack, params);
    householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
        reflections.subcols(0, rows.min(cols)),
        factors.as_ref(),
        Conj::No,
        target,
        Par::Seq,
        stack,
    );
}

/// What a product does to its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    /// `out = product`.
    Replace,
    /// `out += product`.
    Add,
    /// `out −= product`.
    Subtract,
}
