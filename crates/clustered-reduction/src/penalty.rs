//! The solver of Ikuta et al., section 4: `Q` by an exterior penalty, then `W`, then the partition.
//!
//! The paper gives no settings, so the schedule of the penalty is ours.

use mlc_lbfgs::Lbfgs;
use mlc_matrix::Dense;
use mlc_matrix::linalg::{self, Write, gram, product};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::error::{Cancel, check_cancel};
use crate::features::{axpy, dot};
use crate::moments::Scatter;
use crate::partition::dealt;
use crate::ridge::Ridge;
use crate::solution::{GroupFit, Solution, members, reassign};
use crate::{Error, ReductionParams, Stop};

/// The penalty is 1 in the first sweep, and grows tenfold in each of this many more.
const PENALTY_RISES: usize = 6;
const ITERATIONS_PER_STEP: usize = 100;

pub(crate) struct Penalty<'a> {
    pub(crate) scatter: &'a Scatter,
    /// `‖Y‖²`.
    pub(crate) total: f64,
    pub(crate) ridge: f64,
    pub(crate) cancel: Cancel<'a>,
}

impl Penalty<'_> {
    /// The last objective is that of the result, whose `Q` has been made exactly orthonormal.
    pub(crate) fn solve(
        &self,
        params: &ReductionParams,
        (groups, rank): (usize, usize),
        fixed: Option<&[usize]>,
    ) -> Result<Solution, Error> {
        let (labels, dimensions) = (self.scatter.yx.rows(), self.scatter.yx.cols());
        let rank = rank.min(dimensions);
        let mut random = ChaCha8Rng::seed_from_u64(params.seed);
        let mut assignment = fixed.map_or_else(|| dealt(labels, groups, &mut random), Vec::from);
        let mut noise = |rows| Dense::from_fn(rows, rank, |_, _| random.random_range(-1.0..1.0));
        let mut weights = noise(labels);
        let start = |_| linalg::orthonormal_basis(noise(dimensions).view(), rank);
        let mut bases: Vec<Dense<f64>> = (0..groups).map(start).collect();

        let (mut objectives, mut stop) = (Vec::<f64>::new(), Stop::MaxIterations);
        for sweep in 0..params.max_iterations {
            let penalty = 10_f64.powi(sweep.min(PENALTY_RISES) as i32);
            for (basis, labels) in bases.iter_mut().zip(members(&assignment, groups)) {
                check_cancel(self.cancel)?;
                self.update_basis(basis, &labels, &weights.select_rows(&labels), penalty)?;
                self.update_weights(basis, &labels, &mut weights)?;
            }
            let costs = self.costs(&bases, &weights);
            if fixed.is_none() {
                reassign(&mut assignment, groups, |label, group| costs[group][label]);
            }
            let objective = self.objective(&costs, &assignment);
            let change = objectives.last().map_or(f64::INFINITY, |last| (last - objective).abs());
            objectives.push(objective);
            if sweep > PENALTY_RISES && change <= params.tolerance * objective {
                stop = Stop::Converged;
                break;
            }
        }

        let members = members(&assignment, groups);
        for (basis, labels) in bases.iter_mut().zip(&members) {
            *basis = linalg::orthonormal_basis(basis.view(), rank);
            self.update_weights(basis, labels, &mut weights)?;
        }
        objectives.push(self.objective(&self.costs(&bases, &weights), &assignment));
        let fit = |(labels, basis): (Vec<_>, _)| GroupFit {
            weights: weights.select_rows(&labels),
            labels,
            basis,
        };
        Ok(Solution { groups: members.into_iter().zip(bases).map(fit).collect(), objectives, stop })
    }

    /// Eq. 7 for one group: minimises `‖X Q W − Y‖² + λ ‖QᵀQ − I‖²`.
    fn update_basis(
        &self,
        basis: &mut Dense<f64>,
        labels: &[usize],
        weights: &Dense<f64>,
        penalty: f64,
    ) -> Result<(), Error> {
        let weight_gram = gram(weights.view().transpose());
        let pull = product(self.scatter.yx.select_rows(labels).view().transpose(), weights.view());
        let mut q = basis.clone();
        let objective = |point: &[f64], gradient: &mut [f64]| {
            q.as_mut_slice().copy_from_slice(point);
            let mut excess = gram(q.view().transpose());
            (0..excess.rows()).for_each(|i| excess[(i, i)] -= 1.0);
            let spread = product(self.scatter.xx.view(), q.view());
            let mut half_gradient = product(spread.view(), weight_gram.view());
            axpy(half_gradient.as_mut_slice(), -1.0, pull.as_slice());
            let error =
                self.total + dot(point, half_gradient.as_slice()) - dot(point, pull.as_slice());

            let push = excess.map(|value| 2.0 * penalty * value);
            linalg::matmul(half_gradient.view_mut(), Write::Add, q.view(), push.view());
            gradient.iter_mut().zip(half_gradient.as_slice()).for_each(|(g, half)| *g = 2.0 * half);
            error + penalty * dot(excess.as_slice(), excess.as_slice())
        };
        let lbfgs = Lbfgs { max_iterations: ITERATIONS_PER_STEP, ..Lbfgs::default() };
        lbfgs.minimize(basis.as_mut_slice(), objective).map(drop).map_err(|_| Error::IllConditioned)
    }

    /// `QᵀXᵀXQ` and `YᵀXQ`.
    fn reduced(&self, basis: &Dense<f64>) -> Scatter {
        let spread = product(self.scatter.xx.view(), basis.view());
        let xx = product(basis.view().transpose(), spread.view());
        Scatter { xx, yx: product(self.scatter.yx.view(), basis.view()) }
    }

    /// Eq. 8 for one group, which is a ridge regression on its reduced features.
    fn update_weights(
        &self,
        basis: &Dense<f64>,
        labels: &[usize],
        weights: &mut Dense<f64>,
    ) -> Result<(), Error> {
        let reduced = self.reduced(basis);
        let solved = Ridge::new(reduced, self.ridge)?.into_coefficients();
        labels.iter().for_each(|&label| weights.row_mut(label).copy_from_slice(solved.row(label)));
        Ok(())
    }

    /// What each label adds to `‖Y‖²` in each group with its weights held fixed, as in Eq. 9.
    fn costs(&self, bases: &[Dense<f64>], weights: &Dense<f64>) -> Vec<Vec<f64>> {
        let costs = |basis| {
            let reduced = self.reduced(basis);
            let spread = product(weights.view(), reduced.xx.view());
            let cost = |(label, w): (usize, &[f64])| {
                dot(w, spread.row(label)) - 2.0 * dot(w, reduced.yx.row(label))
                    + self.ridge * dot(w, w)
            };
            weights.iter_rows().enumerate().map(cost).collect()
        };
        bases.iter().map(costs).collect()
    }

    fn objective(&self, costs: &[Vec<f64>], assignment: &[usize]) -> f64 {
        self.total
            + assignment.iter().enumerate().map(|(label, &group)| costs[group][label]).sum::<f64>()
    }
}
