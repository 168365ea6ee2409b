//! The rows and columns that one tree looks at.

use mlc_matrix::simd;
use rand::{Rng, RngExt};

use crate::histogram::Sums;

/// Rows drawn with a chance that follows the size of their derivatives, and weighed by its inverse:
/// minimal variance sampling (Ibragimov and Gusev, 2019). Rows that are already fitted well, which
/// soon are most, then cost next to nothing.
#[derive(Default)]
pub(crate) struct RowSample {
    pub(crate) rows: Vec<u32>,
    pub(crate) derivatives: Vec<Sums>,
    chances: Vec<f32>,
}

impl RowSample {
    /// Draws at most about `size` rows. `uniform` has a random number in `0..1` for each row.
    pub(crate) fn draw(&mut self, gradients: &[f32], hessians: &[f32], size: f32, uniform: &[f32]) {
        self.chances.clear();
        self.chances.extend_from_slice(gradients);
        simd::update(&mut self.chances, hessians, |g, h| (g * g + h * h).sqrt());
        let scale = size / simd::sum(&self.chances).max(f32::MIN_POSITIVE);
        simd::map(&mut self.chances, move |size| (size * scale).min(1.0));

        self.rows.resize(gradients.len(), 0);
        let mut count = 0;
        for (row, (chance, draw)) in (0..).zip(self.chances.iter().zip(uniform)) {
            self.rows[count] = row;
            count += usize::from(draw < chance);
        }
        self.rows.truncate(count);
        self.derivatives.clear();
        self.derivatives.extend(self.rows.iter().map(|&row| {
            let (row, weight) = (row as usize, self.chances[row as usize].recip());
            let (gradient, hessian) = (gradients[row] * weight, hessians[row] * weight);
            Sums { gradient, hessian, rows: 1.0, squares: gradient * gradient }
        }));
    }
}

/// Draws columns for one label: of `d`, most of the `1.5 √d` that have lately promised most, and
/// about `√d` others. Useless columns then cost little, however many there are.
pub(crate) struct ColumnSample {
    /// Each usable column, with the best gain that it offered in the last tree that saw it.
    gains: Vec<(usize, f32)>,
    is_first: bool,
}

impl ColumnSample {
    pub(crate) fn new(usable: &[usize]) -> Self {
        Self { gains: usable.iter().map(|&column| (column, 0.0)).collect(), is_first: true }
    }

    /// The columns for the next tree, each with its gain to fill in. The first tree sees them all.
    pub(crate) fn draw(&mut self, rng: &mut impl Rng) -> &mut [(usize, f32)] {
        if std::mem::take(&mut self.is_first) {
            return &mut self.gains;
        }
        self.gains.sort_by(|a, b| b.1.total_cmp(&a.1));
        let root = (self.gains.len() as f32).sqrt();
        let favoured = (1.5 * root).ceil() as usize;
        let mut count = 0;
        for rank in 0..self.gains.len() {
            let chance = if rank < favoured { 0.9 } else { root.recip() };
            if rng.random::<f32>() < chance {
                self.gains.swap(count, rank);
                count += 1;
            }
        }
        &mut self.gains[..count]
    }
}
