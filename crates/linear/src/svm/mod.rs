//! Linear support vector machines on sparse rows, for many labels at once.

mod descent;
mod pruning;
mod relevance;

use mlc_matrix::{Dense, Rows, Sparse, chunk_len};
use rayon::prelude::*;

use self::descent::Descent;
use self::pruning::Pruner;
use crate::lanes::WIDTH;
use crate::{Cancel, Error, check_positive, check_size};

/// For each label, minimises `½ Σⱼ wⱼ²/vⱼ + cost · Σᵢ max(0, 1 − yᵢ(xᵢ·w + b))²` over the rows where
/// that label is known, with `y = ±1`. The intercept is drawn towards the mean of `y`.
///
/// The solver is dual coordinate descent (Hsieh et al., 2008). Sixteen labels share each pass over
/// the rows, one to a SIMD lane. It suits sparse rows of about unit length, such as TF-IDF.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SvmParams {
    /// The weight of the loss, often called `C`; positive. Default 0.5.
    pub cost: f32,
    /// Frees the weights of features that go with the label: `vⱼ = 1 + relevance · max(0, ln(p/q))²`,
    /// with `p` and `q` the shares of its positive and negative rows that have the feature. Default 0.
    pub relevance: f32,
    /// The weights that matter least are dropped, up to this share of `Σⱼ wⱼ² · mean(xⱼ²)`. Default 0.
    pub pruning: f32,
    /// It stops once the root mean square of the dual's projected gradient, over the rows that
    /// move, is below this. Default 0.05.
    pub tolerance: f32,
    /// The most passes over the rows. Default 20.
    pub max_passes: usize,
}

impl Default for SvmParams {
    fn default() -> Self {
        Self { cost: 0.5, relevance: 0.0, pruning: 0.0, tolerance: 0.05, max_passes: 20 }
    }
}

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
