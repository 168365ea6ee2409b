//! Label correlations, read from the labels' weight vectors.

use mlc_matrix::Dense;
use mlc_matrix::linalg::{self, Cholesky};

use crate::Error;
use crate::prediction::choose_best;

/// Both are `labels × labels`, with a zero diagonal.
pub(super) struct Correlations {
    /// `C`: column `q` is the ridge regression of label `q`'s weights on all the others'.
    pub(super) global: Dense,
    /// `S`: the positive cosines between a label's weights and its neighbours', made symmetric.
    pub(super) local: Dense,
}

impl Correlations {
    pub(super) fn of(weights: &Dense, neighbours: usize) -> Result<Self, Error> {
        let gram = linalg::gram(weights.view().transpose());
        Ok(Self { global: regress_on_others(&gram)?, local: nearest_cosines(&gram, neighbours) })
    }
}

/// Minimises `‖W − WC‖² + μ‖C‖²` with a zero diagonal, where `μ` is the mean of `‖w‖²`.
fn regress_on_others(gram: &Dense) -> Result<Dense, Error> {
    let labels = gram.rows();
    let mean = (0..labels).map(|p| f64::from(gram[(p, p)])).sum::<f64>() / labels as f64;
    let identity = Dense::from_fn(labels, labels, |p, q| f64::from(p == q));
    let scale = mean.max(f64::MIN_POSITIVE);
    let shifted = gram.zip_map(&identity, |value, one| f64::from(value) / scale + one);
    let inverse = Cholesky::new(shifted).map_err(Error::solver)?.solve(&identity);
    let cell = |p, q| (identity[(p, q)] - inverse[(p, q)] / inverse[(q, q)]) as f32;
    Ok(Dense::from_fn(labels, labels, cell))
}

fn nearest_cosines(gram: &Dense, neighbours: usize) -> Dense {
    let labels = gram.rows();
    let cosines = Dense::from_fn(labels, labels, |p, q| {
        let lengths = gram[(p, p)].sqrt() * gram[(q, q)].sqrt();
        if p == q || lengths == 0.0 { 0.0 } else { (gram[(p, q)] / lengths).max(0.0) }
    });
    let mut chosen = Dense::zeros(labels, labels);
    for (cosines, chosen) in cosines.iter_rows().zip(chosen.iter_rows_mut()) {
        choose_best(cosines, neighbours, chosen);
    }
    Dense::from_fn(labels, labels, |p, q| {
        cosines[(p, q)] * (f32::from(chosen[(p, q)]) + f32::from(chosen[(q, p)])) / 2.0
    })
}
