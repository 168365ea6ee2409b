//! What every solver hands on.

use mlc_matrix::{Dense, linalg};

#[derive(Clone)]
pub(crate) struct Solution {
    pub(crate) groups: Vec<GroupFit>,
    pub(crate) objectives: Vec<f64>,
    pub(crate) stop: Stop,
}

/// One group's coefficients, as `basis · weightsᵀ`.
#[derive(Clone)]
pub(crate) struct GroupFit {
    pub(crate) labels: Vec<usize>,
    /// A row for each feature.
    pub(crate) basis: Dense<f64>,
    /// A row for each of `labels`.
    pub(crate) weights: Dense<f64>,
}

impl GroupFit {
    /// The same coefficients on `rank` orthonormal columns.
    pub(crate) fn orthonormal(self, rank: usize) -> Self {
        let basis = linalg::orthonormal_basis(self.basis.view(), rank);
        Self { weights: self.weights_on(&basis), basis, labels: self.labels }
    }

    /// The weights of the coefficients' projection on orthonormal columns.
    pub(crate) fn weights_on(&self, basis: &Dense<f64>) -> Dense<f64> {
        let change = linalg::product(self.basis.view().transpose(), basis.view());
        linalg::product(self.weights.view(), change.view())
    }
}

/// The labels of each group, given the group of each label.
pub(crate) fn members(assignment: &[usize], groups: usize) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); groups];
    assignment.iter().enumerate().for_each(|(label, &group)| members[group].push(label));
    members
}

/// Moves each label to the group where `cost(label, group)` is least, but leaves no group empty.
pub(crate) fn reassign(
    assignment: &mut [usize],
    groups: usize,
    cost: impl Fn(usize, usize) -> f64,
) {
    let mut sizes = vec![0_usize; groups];
    assignment.iter().for_each(|&group| sizes[group] += 1);
    for (label, home) in assignment.iter_mut().enumerate() {
        if sizes[*home] > 1 {
            let cheaper =
                |best, group| if cost(label, group) < cost(label, best) { group } else { best };
            sizes[*home] -= 1;
            *home = (0..groups).fold(*home, cheaper);
            sizes[*home] += 1;
        }
    }
}

/// Why the solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A sweep gained no more than `tolerance`.
    Converged,
    /// `max_iterations` sweeps were made.
    MaxIterations,
}
