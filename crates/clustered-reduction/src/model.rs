//! The fitted model.

use mlc_matrix::{Dense, linalg};
use nalgebra::{DMatrix, DVector};

use crate::features::{Centred, dot, view};
use crate::margin::Biased;
use crate::solution::{GroupFit, Stop};
use crate::{Error, Features};

/// Labels that share one reduction of the features.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// The labels' columns, rising.
    pub labels: Vec<usize>,
    /// `Qₜ`, which is `d × r` with orthonormal columns.
    pub basis: DMatrix<f64>,
    /// How much each feature matters: its coefficient times its covariance with the score, summed
    /// over the group's labels. These add up to the scores' variance in the training rows. Features
    /// that only cancel each other get little, or less than 0.
    pub importance: Vec<f64>,
}

/// A fitted model, in which label `l` of group `t` scores `wₗᵀ Qₜᵀ (x − x̄) + bₗ`.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduction {
    groups: Vec<Group>,
    weights: DMatrix<f64>,
    biases: DVector<f64>,
    means: DVector<f64>,
    ridge: f64,
    objectives: Vec<f64>,
    stop: Stop,
}

impl Reduction {
    pub(crate) fn new(features: &Centred<'_>, fit: Biased, ridge: f64) -> Self {
        let Biased { mut solution, biases } = fit;
        solution.groups.sort_by_key(|group| group.labels[0]);
        let mut weights = DMatrix::zeros(solution.groups[0].basis.cols(), biases.len());
        for group in &solution.groups {
            for (&label, row) in group.labels.iter().zip(group.weights.iter_rows()) {
                weights.column_mut(label).copy_from_slice(row);
            }
        }
        let publish = |group: GroupFit| Group {
            importance: importance(&group, features),
            basis: to_matrix(&group.basis),
            labels: group.labels,
        };
        Self {
            groups: solution.groups.into_iter().map(publish).collect(),
            weights,
            biases: biases.into(),
            means: features.means.clone().into(),
            ridge,
            objectives: solution.objectives,
            stop: solution.stop,
        }
    }

    /// The groups, in the order of their first labels. None is empty.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The dimensions `r` of each group, given or chosen.
    pub fn rank(&self) -> usize {
        self.weights.nrows()
    }

    /// The penalty `μ`, given or chosen.
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    /// `W`, which is `r × K`.
    pub fn weights(&self) -> &DMatrix<f64> {
        &self.weights
    }

    /// `b`: each label's score at the mean of the training rows.
    pub fn biases(&self) -> &DVector<f64> {
        &self.biases
    }

    /// `x̄`, the mean of the training rows.
    pub fn means(&self) -> &DVector<f64> {
        &self.means
    }

    /// The objective at each iteration of the start that won. The last is this model's.
    pub fn objectives(&self) -> &[f64] {
        &self.objectives
    }

    /// This model's objective.
    pub fn objective(&self) -> f64 {
        self.objectives[self.objectives.len() - 1]
    }

    /// Why the solver stopped.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The `d × K` matrix whose columns are `Qₜ wₗ`.
    pub fn coefficients(&self) -> DMatrix<f64> {
        let mut coefficients = DMatrix::zeros(self.means.len(), self.biases.len());
        for group in &self.groups {
            let weights = self.weights.select_columns(&group.labels);
            let columns =
                linalg::product(view(&weights).transpose(), view(&group.basis).transpose());
            for (&label, column) in group.labels.iter().zip(columns.iter_rows()) {
                coefficients.column_mut(label).copy_from_slice(column);
            }
        }
        coefficients
    }

    /// The reduced features, `n × gr`: columns `t·r` to `(t + 1)·r` are `(X − x̄) Qₜ`.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of features, and [`Error::NotFinite`].
    pub fn reduce<'a>(&self, features: impl Into<Features<'a>>) -> Result<DMatrix<f64>, Error> {
        let rank = self.rank();
        let entry = |row, col: usize| self.groups[col / rank].basis[(row, col % rank)];
        let bases = Dense::from_fn(self.means.len(), self.groups.len() * rank, entry);
        self.centred_times(features.into(), &bases)
    }

    /// The scores, `n × K`, on a scale where "no" is −1 and "yes" is +1.
    ///
    /// # Errors
    /// Those of [`reduce`](Self::reduce).
    pub fn scores<'a>(&self, features: impl Into<Features<'a>>) -> Result<DMatrix<f64>, Error> {
        let coefficients = Dense::from_view(view(&self.coefficients()));
        let mut scores = self.centred_times(features.into(), &coefficients)?;
        for (mut column, &bias) in scores.column_iter_mut().zip(&self.biases) {
            column.add_scalar_mut(bias);
        }
        Ok(scores)
    }

    /// Where the scores are positive.
    ///
    /// # Errors
    /// Those of [`reduce`](Self::reduce).
    pub fn predict<'a>(&self, features: impl Into<Features<'a>>) -> Result<DMatrix<bool>, Error> {
        Ok(self.scores(features)?.map(|score| score > 0.0))
    }

    fn centred_times(
        &self,
        features: Features<'_>,
        rhs: &Dense<f64>,
    ) -> Result<DMatrix<f64>, Error> {
        let (got, want) = (features.shape().1, self.means.len());
        if got != want {
            return Err(Error::Shape { what: "features", got, want });
        }
        features.checked_means()?;
        Ok(to_matrix(&Centred::new(features, self.means.as_slice().to_vec()).times(rhs)))
    }
}

fn importance(group: &GroupFit, features: &Centred<'_>) -> Vec<f64> {
    let weight_gram = linalg::gram(group.weights.view().transpose());
    let weighted = linalg::product(group.basis.view(), weight_gram.view());
    let scatter = features.transposed_times(&features.times(&group.basis));
    let pairs = weighted.iter_rows().zip(scatter.iter_rows());
    pairs.map(|(weighted, scatter)| dot(weighted, scatter) / features.rows() as f64).collect()
}

fn to_matrix(dense: &Dense<f64>) -> DMatrix<f64> {
    DMatrix::from_row_slice(dense.rows(), dense.cols(), dense.as_slice())
}
