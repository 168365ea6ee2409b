//! A fitted linear function of the features, for each label.

use mlc_matrix::{Dense, Rows, simd};

/// One weight per feature and label, and one intercept per label.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearModel {
    /// Features × labels.
    pub weights: Dense,
    /// One per label.
    pub intercepts: Vec<f32>,
}

impl LinearModel {
    /// `x · w + b`, rows × labels.
    ///
    /// # Panics
    /// If the model was fitted on another number of features.
    pub fn margins(&self, features: &Rows) -> Dense {
        let mut margins = features.times(&self.weights);
        for row in 0..margins.rows() {
            margins.row_mut(row).iter_mut().zip(&self.intercepts).for_each(|(z, b)| *z += b);
        }
        margins
    }

    /// The sigmoid of the [margins](Self::margins).
    pub fn probabilities(&self, features: &Rows) -> Dense {
        let mut scores = self.margins(features);
        simd::sigmoid(scores.as_mut_slice());
        scores
    }
}
