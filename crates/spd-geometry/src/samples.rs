//! The rows that covariances are taken of.

use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, Rows};
use nalgebra::DMatrix;

/// One sample per row. Functions take `impl Into<Samples>`, so pass a reference to either kind.
#[derive(Clone, Copy, Debug)]
pub enum Samples<'a> {
    /// A nalgebra matrix.
    Matrix(&'a DMatrix<f64>),
    /// Dense or sparse `f32` rows.
    Rows(&'a Rows),
}

impl<'a> From<&'a DMatrix<f64>> for Samples<'a> {
    fn from(matrix: &'a DMatrix<f64>) -> Self {
        Self::Matrix(matrix)
    }
}

impl<'a> From<&'a Rows> for Samples<'a> {
    fn from(rows: &'a Rows) -> Self {
        Self::Rows(rows)
    }
}

impl Samples<'_> {
    pub(crate) fn shape(self) -> (usize, usize) {
        match self {
            Self::Matrix(x) => x.shape(),
            Self::Rows(x) => (x.rows(), x.cols()),
        }
    }

    /// The mean over the columns of their population variance.
    pub(crate) fn mean_variance(self) -> f64 {
        let total: f64 = match self {
            Self::Matrix(x) => x.column_iter().map(|column| column.variance()).sum(),
            Self::Rows(x) => x.column_moments().1.iter().sum(),
        };
        total / self.shape().1.max(1) as f64
    }

    fn for_each_in_row(self, row: usize, mut f: impl FnMut(usize, f64)) {
        match self {
            Self::Matrix(x) => (0..x.ncols()).for_each(|col| f(col, x[(row, col)])),
            Self::Rows(x) => x.for_each_in_row(row, |col, value| f(col, value.into())),
        }
    }
}

/// Some rows, less their mean, over only the columns in which they differ.
pub(crate) struct Centred<'a> {
    samples: Samples<'a>,
    rows: &'a [usize],
    pub(crate) columns: Vec<usize>,
    /// For every column of the samples, its place in `columns`.
    places: Vec<Option<u32>>,
    means: Vec<f64>,
}

impl<'a> Centred<'a> {
    pub(crate) fn new(samples: Samples<'a>, rows: &'a [usize]) -> Self {
        #[derive(Clone, Default)]
        struct Seen {
            count: usize,
            sum: f64,
            last: f64,
            changed: bool,
        }
        let mut seen = vec![Seen::default(); samples.shape().1];
        for &row in rows {
            samples.for_each_in_row(row, |col, value| {
                let Seen { count, sum, last, changed } = &mut seen[col];
                if value != 0.0 {
                    *changed |= *count > 0 && value != *last;
                    (*count, *sum, *last) = (*count + 1, *sum + value, value);
                }
            });
        }
        let varies = |seen: &Seen| seen.changed || (1..rows.len()).contains(&seen.count);
        let columns: Vec<usize> = (0..seen.len()).filter(|&col| varies(&seen[col])).collect();
        let means = columns.iter().map(|&col| seen[col].sum / rows.len() as f64).collect();
        let mut places = vec![None; seen.len()];
        columns.iter().zip(0..).for_each(|(&col, place)| places[col] = Some(place));
        Self { samples, rows, columns, places, means }
    }

    /// `Z`, scaled so that `ZᵀZ` is the sample covariance.
    pub(crate) fn deviations(&self) -> Dense<f64> {
        self.deviations_of(self.rows)
    }

    fn deviations_of(&self, rows: &[usize]) -> Dense<f64> {
        let scale = (self.rows.len() as f64 - 1.0).sqrt().recip();
        let mut z = Dense::from_fn(rows.len(), self.columns.len(), |_, j| -self.means[j] * scale);
        for (&row, z) in rows.iter().zip(z.iter_rows_mut()) {
            self.samples.for_each_in_row(row, |col, value| {
                if let Some(place) = self.places[col] {
                    z[place as usize] = (value - self.means[place as usize]) * scale;
                }
            });
        }
        z
    }

    /// The lower triangle of the sample covariance, without holding all rows densely.
    pub(crate) fn lower_covariance(&self) -> Dense<f64> {
        let mut covariance = Dense::zeros(self.columns.len(), self.columns.len());
        for rows in self.rows.chunks(512) {
            let z = self.deviations_of(rows);
            linalg::lower_gram(covariance.view_mut(), Write::Add, z.view().transpose());
        }
        covariance
    }
}
