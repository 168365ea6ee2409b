//! Sums over rows, after which nothing about least squares depends on their number.

use mlc_matrix::Dense;

use crate::features::{Centred, axpy};
use crate::targets::Targets;

/// Sums over some rows of the features `x`, the targets `y` and their products.
#[derive(Clone)]
pub(crate) struct Moments {
    pub(crate) count: f64,
    x: Vec<f64>,
    y: Vec<f64>,
    products: Scatter,
}

/// `XᵀX`, which is `d × d`, and `YᵀX`, which is `K × d`.
#[derive(Clone)]
pub(crate) struct Scatter {
    pub(crate) xx: Dense<f64>,
    pub(crate) yx: Dense<f64>,
}

/// The means of the features and of the targets.
pub(crate) struct Centre {
    x: Vec<f64>,
    y: Vec<f64>,
}

impl Moments {
    pub(crate) fn of(features: &Centred<'_>, targets: &Targets, rows: &[usize]) -> Self {
        let (mut x, mut y) = (vec![0.0; features.cols()], vec![0.0; targets.labels()]);
        let mut yx = Dense::zeros(y.len(), x.len());
        for &row in rows {
            features.add_shifted(&mut x, 1.0, row);
            for (label, target) in targets.shifted(row) {
                y[label] += target;
                features.add_shifted(yx.row_mut(label), target, row);
            }
        }
        let products = Scatter { xx: features.shifted_scatter(rows), yx };
        Self { count: rows.len() as f64, x, y, products }
    }

    /// Adds other rows to the sums, or with a `sign` of −1 takes them out.
    pub(crate) fn plus(mut self, sign: f64, other: &Self) -> Self {
        self.count += sign * other.count;
        axpy(&mut self.x, sign, &other.x);
        axpy(&mut self.y, sign, &other.y);
        axpy(self.products.xx.as_mut_slice(), sign, other.products.xx.as_slice());
        axpy(self.products.yx.as_mut_slice(), sign, other.products.yx.as_slice());
        self
    }

    pub(crate) fn centre(&self) -> Centre {
        let means = |sums: &[f64]| sums.iter().map(|sum| sum / self.count.max(1.0)).collect();
        Centre { x: means(&self.x), y: means(&self.y) }
    }

    /// The products of the rows less `centre`.
    pub(crate) fn about(self, centre: &Centre) -> Scatter {
        let Self { count, x, y, products: Scatter { mut xx, mut yx } } = self;
        let mut excess = x.clone();
        axpy(&mut excess, -count, &centre.x);
        for (products, sums, means) in [(&mut xx, &x, &centre.x), (&mut yx, &y, &centre.y)] {
            for ((row, sum), mean) in products.iter_rows_mut().zip(sums).zip(means) {
                axpy(row, -sum, &centre.x);
                axpy(row, -mean, &excess);
            }
        }
        Scatter { xx, yx }
    }

    pub(crate) fn centred(self) -> Scatter {
        let centre = self.centre();
        self.about(&centre)
    }
}
