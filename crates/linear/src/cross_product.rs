//! The matrix `AᵀB` of least-squares problems, kept in whichever form multiplies faster.

use mlc_matrix::linalg::Cholesky;
use mlc_matrix::{Dense, Rows};

/// About how many multiplications of a dense product take the time of one in a sparse product.
const SPARSE_SLOWDOWN: usize = 8;

/// `AᵀB`, for two matrices with the same number of rows.
#[derive(Debug)]
pub struct CrossProduct<'a>(Form<'a>);

#[derive(Debug)]
enum Form<'a> {
    Multiplied(Rows),
    /// `Aᵀ` and `B`, for a product that is larger than they are.
    Factored(Rows, &'a Rows),
}

impl<'a> CrossProduct<'a> {
    /// Prepares `aᵀb`.
    ///
    /// # Panics
    /// If their numbers of rows differ.
    pub fn new(a: &Rows, b: &'a Rows) -> Self {
        assert_eq!(a.rows(), b.rows(), "row counts differ");
        let work = |x: &Rows| x.values().len() * if x.is_sparse() { SPARSE_SLOWDOWN } else { 1 };
        let factored = Self(Form::Factored(a.transposed(), b));
        if work(a) + work(b) < a.cols() * b.cols() {
            factored
        } else {
            Self(Form::Multiplied(factored.to_dense().into()))
        }
    }

    /// The product, written out.
    pub fn to_dense(&self) -> Dense {
        match &self.0 {
            Form::Multiplied(product) => product.to_dense(),
            Form::Factored(left, Rows::Dense(right)) => left.times(right),
            Form::Factored(left, right) => left.dot_rows(&right.transposed()),
        }
    }

    /// `AᵀB · rhs`.
    pub fn times(&self, rhs: &Dense) -> Dense {
        match &self.0 {
            Form::Multiplied(product) => product.times(rhs),
            Form::Factored(left, right) => left.times(&right.times(rhs)),
        }
    }

    /// `(AᵀA + ridge·I)⁻¹ · rhs`. `B` must be `A`.
    pub fn solve(&self, ridge: f32, rhs: &Dense) -> Dense {
        if let Form::Multiplied(Rows::Dense(gram)) = &self.0 {
            let mut shifted = gram.map(f64::from);
            (0..gram.rows()).for_each(|i| shifted[(i, i)] += f64::from(ridge));
            // With very many rows, the product's rounding error can outweigh a small ridge.
            if let Ok(factor) = Cholesky::new(shifted) {
                return factor.solve(&rhs.map(f64::from)).map(|value| value as f32);
            }
        }
        self.conjugate_gradients(ridge, rhs)
    }

    /// Solves each column to a relative residual of 10⁻⁶, or for 1,000 steps.
    fn conjugate_gradients(&self, ridge: f32, rhs: &Dense) -> Dense {
        let mut solution = Dense::zeros(rhs.rows(), rhs.cols());
        let (mut residual, mut direction) = (rhs.clone(), rhs.clone());
        let mut sizes = column_dots(rhs, rhs);
        let floors: Vec<f32> = sizes.iter().map(|size| size * 1e-12 + f32::MIN_POSITIVE).collect();
        for _ in 0..1000 {
            let open: Vec<bool> = sizes.iter().zip(&floors).map(|(size, low)| size > low).collect();
            if !open.contains(&true) {
                break;
            }
            let ratios = |a: &[f32], b: &[f32]| -> Vec<f32> {
                (0..a.len()).map(|col| if open[col] { a[col] / b[col] } else { 0.0 }).collect()
            };
            let product = self.times(&direction).zip_map(&direction, |v, d| v + ridge * d);
            let strides = ratios(&sizes, &column_dots(&direction, &product));
            update(&mut solution, &direction, &strides, |x, d, stride| x + stride * d);
            update(&mut residual, &product, &strides, |r, p, stride| r - stride * p);
            let next_sizes = column_dots(&residual, &residual);
            update(&mut direction, &residual, &ratios(&next_sizes, &sizes), |d, r, k| r + k * d);
            sizes = next_sizes;
        }
        solution
    }
}

fn column_dots(a: &Dense, b: &Dense) -> Vec<f32> {
    let mut sums = vec![0.0; a.cols()];
    for (a, b) in a.iter_rows().zip(b.iter_rows()) {
        sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum += a * b);
    }
    sums
}

/// `a[i, j] = f(a[i, j], b[i, j], factors[j])`.
fn update(a: &mut Dense, b: &Dense, factors: &[f32], f: impl Fn(f32, f32, f32) -> f32) {
    for (a, b) in a.iter_rows_mut().zip(b.iter_rows()) {
        a.iter_mut().zip(b).zip(factors).for_each(|((a, &b), &factor)| *a = f(*a, b, factor));
    }
}
