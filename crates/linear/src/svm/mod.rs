//! Linear support vector machines on sparse rows, for many labels at once.

mod descent;
mod params;
mod pruning;
mod relevance;

use mlc_matrix::{Dense, Rows, Sparse, chunk_len};
use rayon::prelude::*;

use self::descent::Descent;
pub use self::params::SvmParams;
use self::pruning::Pruner;
use crate::error::check_positive;
use crate::error::check_size;
use crate::lanes::WIDTH;
use crate::{Cancel, Error};

/// The optional inputs of [`SvmParams::fit_with`].
#[derive(Clone, Copy, Default)]
pub struct SvmOptions<'a> {
    /// The rows to learn from; by default all.
    pub rows: Option<&'a [usize]>,
    /// Stops the work early.
    pub cancel: Cancel<'a>,
}

/// One weight per feature and label, of which most may be zero, and one intercept per label.
#[derive(Clone, Debug, PartialEq)]
pub struct SvmModel {
    /// Features × labels.
    pub weights: Rows,
    /// One per label.
    pub intercepts: Vec<f32>,
}

impl SvmParams {
    /// Checks that every setting is in range.
    pub fn validate(&self) -> Result<(), Error> {
        check_positive("cost", self.cost)?;
        check_positive("tolerance", self.tolerance)?;
        check_not_negative("relevance", self.relevance)?;
        check_not_negative("pruning", self.pruning)
    }

    /// Fits one model for each column of `labels`, where `None` is an unknown cell.
    pub fn fit(&self, features: &Sparse, labels: &Dense<Option<bool>>) -> Result<SvmModel, Error> {
        self.fit_with(features, labels, &SvmOptions::default())
    }

    /// [`Self::fit`] on some of the rows, or with a way to stop.
    pub fn fit_with(
        &self,
        features: &Sparse,
        labels: &Dense<Option<bool>>,
        options: &SvmOptions<'_>,
    ) -> Result<SvmModel, Error> {
        let pruner = Pruner::new(features, self.pruning);
        let blocks = self.solve(features, labels, options, |solved| {
            let (mut weights, mut intercepts) = (solved.nonzero_weights(), solved.intercepts());
            weights.iter_mut().zip(&mut intercepts).for_each(|(w, b)| pruner.prune(w, b));
            (weights, intercepts)
        })?;
        let mut by_label = Sparse::new(features.cols());
        let mut intercepts = Vec::with_capacity(labels.cols());
        for (weights, block_intercepts) in blocks {
            weights.into_iter().for_each(|entries| by_label.push_row(entries));
            intercepts.extend(block_intercepts);
        }
        let weights = by_label.transposed();
        // Dense rows are several times quicker for each weight, and take less room for each.
        let is_dense = 4 * weights.stored() > weights.rows() * weights.cols();
        let weights = if is_dense { weights.to_dense().into() } else { weights.into() };
        Ok(SvmModel { weights, intercepts })
    }

    /// The margins of the `test` rows, without pruning the model or even building it.
    pub fn test_margins(
        &self,
        features: &Sparse,
        labels: &Dense<Option<bool>>,
        options: &SvmOptions<'_>,
        test: &[usize],
    ) -> Result<Dense, Error> {
        let blocks = self.solve(features, labels, options, |solved| solved.margins(test))?;
        let margin = |row: usize, label: usize| blocks[label / WIDTH][row].0[label % WIDTH];
        Ok(Dense::from_fn(test.len(), labels.cols(), margin))
    }

    /// What `read` makes of each block of labels, once it is solved.
    fn solve<T: Send>(
        &self,
        features: &Sparse,
        labels: &Dense<Option<bool>>,
        options: &SvmOptions<'_>,
        read: impl Fn(&Descent<'_>) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        self.validate()?;
        check_size("rows of labels", labels.rows(), features.rows())?;
        let rows = options.rows.map_or_else(|| (0..labels.rows()).collect(), Vec::from);
        let frequencies = relevance::frequencies(features, &rows);
        let solve_block = |first: usize| {
            let block = first..labels.cols().min(first + WIDTH);
            let mut descent = Descent::new(self, features, labels, block, &rows, &frequencies);
            descent.minimise(options.cancel)?;
            Ok(read(&descent))
        };
        (0..labels.cols()).into_par_iter().step_by(WIDTH).with_max_len(1).map(solve_block).collect()
    }
}

fn check_not_negative(name: &'static str, value: f32) -> Result<(), Error> {
    let valid = value.is_finite() && value >= 0.0;
    valid.then_some(()).ok_or(Error::Param {
        name,
        got: value.into(),
        want: "finite and not negative",
    })
}

impl SvmModel {
    /// `x · w + b`, rows × labels.
    ///
    /// # Panics
    /// If the model was fitted on another number of features.
    pub fn margins(&self, features: &Sparse) -> Dense {
        assert_eq!(features.cols(), self.weights.rows(), "widths differ");
        let (labels, height) = (self.intercepts.len(), chunk_len(features.rows(), 256).max(16));
        let mut margins = Dense::zeros(features.rows(), labels);
        let bands = margins.as_mut_slice().par_chunks_mut(height * labels.max(1)).enumerate();
        bands.for_each(|(band, cells)| {
            let rows = band * height..band * height + cells.len() / labels;
            if let Rows::Dense(weights) = &self.weights {
                features.multiply(rows.clone(), weights.as_slice(), labels, cells);
            }
            for (row, out) in rows.zip(cells.chunks_exact_mut(labels)) {
                mlc_matrix::simd::axpy(out, 1.0, &self.intercepts);
                let Rows::Sparse(weights) = &self.weights else { continue };
                for (col, value) in features.entries(row) {
                    weights.entries(col as usize).for_each(|(l, w)| out[l as usize] += value * w);
                }
            }
        });
        margins
    }
}
