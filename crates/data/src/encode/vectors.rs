//! Columns of vectors, such as users' own embeddings, whose geometry must survive scaling.

use mlc_matrix::Dense;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;

/// A vector this many times as long as the median one does not count towards the mean and scale,
/// and no encoded vector is longer than this.
const LONGEST: f64 = 8.0;
/// The mean of fewer vectors would give them away, so they are not centred.
pub(super) const LEAST_TO_CENTRE: usize = 5;

/// Maps `x` to `scale · (x − mean)`, so that the training rows have a mean square length of 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Centring {
    pub(super) column: String,
    #[serde(with = "crate::packed")]
    mean: Vec<f32>,
    scale: f64,
}

/// NaN for a missing vector.
fn distance(vector: &[f32], from: &[f32]) -> f64 {
    let square = |(&a, &b): (&f32, &f32)| (f64::from(a) - f64::from(b)).powi(2);
    vector.iter().zip(from).map(square).sum::<f64>().sqrt()
}

impl Centring {
    pub(super) fn fit(column: &str, vectors: &Dense) -> Self {
        let mut mean = vec![0.0; vectors.cols()];
        let mut rows: Vec<_> = vectors.iter_rows().map(|row| (distance(row, &mean), row)).collect();
        rows.retain(|&(length, _)| length.is_finite());
        let mut lengths: Vec<f64> = rows.iter().map(|row| row.0).filter(|&x| x > 0.0).collect();
        lengths.sort_unstable_by(f64::total_cmp);
        if let Some(median) = lengths.get(lengths.len() / 2) {
            rows.retain(|&(length, _)| length <= LONGEST * median);
        }
        if rows.len() >= LEAST_TO_CENTRE {
            let mut sums = vec![0.0; vectors.cols()];
            for (_, row) in &rows {
                sums.iter_mut().zip(*row).for_each(|(sum, &value)| *sum += f64::from(value));
            }
            mean = sums.iter().map(|sum| (sum / rows.len() as f64) as f32).collect();
        }
        let squares: f64 = rows.iter().map(|(_, row)| distance(row, &mean).powi(2)).sum();
        let scale = if squares > 0.0 { (rows.len() as f64 / squares).sqrt() } else { 1.0 };
        Self { column: column.to_owned(), mean, scale }
    }

    pub(super) fn len(&self) -> usize {
        self.mean.len()
    }

    /// A missing vector takes the mean.
    pub(super) fn apply(&self, vectors: &Dense) -> Dense {
        let mut centred = Dense::zeros(vectors.rows(), self.len());
        centred.par_rows_mut().enumerate().for_each(|(row, cells)| {
            let length = distance(vectors.row(row), &self.mean);
            if length.is_finite() {
                let scale = self.scale.min(LONGEST / length);
                for ((cell, &value), &mean) in
                    cells.iter_mut().zip(vectors.row(row)).zip(&self.mean)
                {
                    *cell = (scale * (f64::from(value) - f64::from(mean))) as f32;
                }
            }
        });
        centred
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.scale > 0.0 && self.mean.iter().all(|mean| mean.is_finite())
    }

    pub(super) fn visit(&mut self, name: &str, visit: &mut Visit<'_>) {
        visit(format!("{name}.mean"), &mut self.mean);
    }
}
