//! The hinge losses, minimised in the primal by alternating two convex steps.
//!
//! With the row space of a group's `W` fixed, its `Q` may be any matrix, to be made orthonormal
//! afterwards. With `Q` fixed, each label is a linear SVM on the reduced features.

use std::ops::ControlFlow;

use mlc_lbfgs::Lbfgs;
use mlc_matrix::Dense;
use mlc_matrix::linalg::{orthonormal_basis, product};
use rayon::prelude::*;

use crate::error::{Cancel, check_cancel};
use crate::features::{Centred, axpy, dot};
use crate::solution::{GroupFit, Solution, members, reassign};
use crate::tuning::{fold_rows, walk_downhill};
use crate::{Error, Loss, ReductionParams, Stop};

/// The hinge's corner is rounded over a width of 1, and a tenth of that in this many more sweeps.
const SHARPENINGS: usize = 3;
const ITERATIONS_PER_STEP: usize = 100;
/// Sweeps spent on each value of `μ` that is only being tried.
const TRIAL_SWEEPS: usize = 2;

/// A solution on orthonormal bases, with each label's bias.
#[derive(Clone)]
pub(crate) struct Biased {
    pub(crate) solution: Solution,
    pub(crate) biases: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Margin<'a> {
    pub(crate) features: &'a Centred<'a>,
    pub(crate) cells: &'a Dense<Option<bool>>,
    pub(crate) params: &'a ReductionParams,
    pub(crate) ridge: f64,
    pub(crate) may_regroup: bool,
    pub(crate) cancel: Cancel<'a>,
}

/// Every label's SVM on one group's reduced features.
struct Machines {
    weights: Dense<f64>,
    biases: Vec<f64>,
    costs: Vec<f64>,
}

impl Margin<'_> {
    /// The `μ` with the least loss on a held-out fifth of the rows, starting from `self.ridge`.
    pub(crate) fn choose_ridge(self, start: &Biased) -> f64 {
        let mut training = self.cells.clone();
        let mut held_out = Dense::filled(training.rows(), training.cols(), None);
        for &row in &fold_rows(training.rows(), self.params)[0] {
            training.row_mut(row).swap_with_slice(held_out.row_mut(row));
        }
        let params = &ReductionParams { max_iterations: TRIAL_SWEEPS, ..self.params.clone() };
        let judge = Margin { cells: &held_out, ridge: 0.0, ..self };
        walk_downhill(self.ridge, |ridge| {
            let trial = Margin { cells: &training, params, ridge, may_regroup: false, ..self };
            trial.solve(start.clone()).map_or(f64::INFINITY, |fit| judge.objective(&fit))
        })
    }

    pub(crate) fn solve(self, mut current: Biased) -> Result<Biased, Error> {
        let sharpenings = if self.params.loss == Loss::Hinge { SHARPENINGS } else { 0 };
        let mut least = self.objective(&current);
        let (mut best, mut objectives, mut stop) =
            (current.clone(), vec![least], Stop::MaxIterations);
        for sweep in 0..self.params.max_iterations {
            let width = 0.1_f64.powi(sweep.min(sharpenings) as i32);
            self.update_bases(&mut current, width)?;
            self.update_weights(&mut current, width)?;
            let objective = self.objective(&current);
            let gain = least - objective;
            if gain > 0.0 {
                (best, least) = (current.clone(), objective);
            }
            objectives.push(least);
            if sweep >= sharpenings && gain <= self.params.tolerance * least {
                stop = Stop::Converged;
                break;
            }
        }
        (best.solution.objectives, best.solution.stop) = (objectives, stop);
        Ok(best)
    }

    fn objective(self, Biased { solution, biases }: &Biased) -> f64 {
        let cost = |group: &GroupFit| {
            let reduced = self.features.times(&group.basis);
            let (cells, biases) =
                (self.cells.select_cols(&group.labels), pick(biases, &group.labels));
            self.costs(&reduced, &cells, &group.weights, &biases).iter().sum::<f64>()
        };
        solution.groups.iter().map(cost).sum()
    }

    /// Each label's loss and penalty.
    fn costs(
        self,
        reduced: &Dense<f64>,
        cells: &Dense<Option<bool>>,
        weights: &Dense<f64>,
        biases: &[f64],
    ) -> Vec<f64> {
        let mut scores = product(reduced.view(), weights.view().transpose());
        let losses = self.losses_and_slopes(&mut scores, cells, biases, f64::MIN_POSITIVE);
        losses
            .iter()
            .zip(weights.iter_rows())
            .map(|(loss, w)| loss + self.ridge * dot(w, w))
            .collect()
    }

    fn update_bases(
        self,
        Biased { solution, biases }: &mut Biased,
        width: f64,
    ) -> Result<(), Error> {
        for group in &mut solution.groups {
            let rank = group.basis.cols();
            let mix = orthonormal_basis(group.weights.view(), rank.min(group.labels.len()));
            let start = product(group.weights.view().transpose(), mix.view());
            let mut basis = product(group.basis.view(), start.view());
            let mut own_biases = pick(biases, &group.labels);
            let cells = self.cells.select_cols(&group.labels);
            self.minimize(self.features, Some(&mix), &cells, (&mut basis, &mut own_biases), width)?;

            group.labels.iter().zip(own_biases).for_each(|(&label, bias)| biases[label] = bias);
            *group =
                GroupFit { labels: group.labels.clone(), basis, weights: mix }.orthonormal(rank);
        }
        Ok(())
    }

    /// Fits every label in every group, and moves it to where it costs least.
    fn update_weights(self, current: &mut Biased, width: f64) -> Result<(), Error> {
        let machines = current
            .solution
            .groups
            .par_iter()
            .map(|group| self.machines(current, &group.basis, width));
        let machines = machines.collect::<Result<Vec<_>, _>>()?;
        let mut assignment = vec![0; self.cells.cols()];
        for (index, group) in current.solution.groups.iter().enumerate() {
            group.labels.iter().for_each(|&label| assignment[label] = index);
        }
        if self.may_regroup {
            reassign(&mut assignment, machines.len(), |label, group| machines[group].costs[label]);
        }
        let members = members(&assignment, machines.len());
        for ((group, labels), machines) in
            current.solution.groups.iter_mut().zip(members).zip(machines)
        {
            labels.iter().for_each(|&label| current.biases[label] = machines.biases[label]);
            (group.weights, group.labels) = (machines.weights.select_rows(&labels), labels);
        }
        Ok(())
    }

    fn machines(self, current: &Biased, basis: &Dense<f64>, width: f64) -> Result<Machines, Error> {
        let mut columns = Dense::zeros(basis.cols(), self.cells.cols());
        for group in &current.solution.groups {
            for (&label, weights) in group.labels.iter().zip(group.weights_on(basis).iter_rows()) {
                weights.iter().enumerate().for_each(|(k, &weight)| columns[(k, label)] = weight);
            }
        }
        let (reduced, mut biases) = (self.features.times(basis), current.biases.clone());
        self.minimize(
            &Centred::already(&reduced),
            None,
            self.cells,
            (&mut columns, &mut biases),
            width,
        )?;
        let weights = columns.transposed();
        Ok(Machines { costs: self.costs(&reduced, self.cells, &weights, &biases), weights, biases })
    }

    /// Minimises the loss of `features · matrix · mixᵀ + biases`, plus `μ ‖matrix‖²`.
    fn minimize(
        self,
        features: &Centred<'_>,
        mix: Option<&Dense<f64>>,
        cells: &Dense<Option<bool>>,
        (matrix, biases): (&mut Dense<f64>, &mut [f64]),
        width: f64,
    ) -> Result<(), Error> {
        let mut point = [matrix.as_slice(), biases].concat();
        let (size, rows) = (matrix.as_slice().len(), features.rows() as f64);
        let objective = |point: &[f64], gradient: &mut [f64]| {
            let (entries, biases) = point.split_at(size);
            matrix.as_mut_slice().copy_from_slice(entries);
            let mut slopes = features.times(matrix);
            if let Some(mix) = mix {
                slopes = product(slopes.view(), mix.view().transpose());
            }
            let losses = self.losses_and_slopes(&mut slopes, cells, biases, width);
            gradient[size..]
                .iter_mut()
                .zip(slopes.column_means())
                .for_each(|(g, mean)| *g = rows * mean);
            if let Some(mix) = mix {
                slopes = product(slopes.view(), mix.view());
            }
            gradient[..size].copy_from_slice(features.transposed_times(&slopes).as_slice());
            axpy(&mut gradient[..size], 2.0 * self.ridge, entries);
            losses.iter().sum::<f64>() + self.ridge * dot(entries, entries)
        };
        let value_tolerance = 0.1 * self.params.tolerance;
        let lbfgs =
            Lbfgs { max_iterations: ITERATIONS_PER_STEP, value_tolerance, ..Lbfgs::default() };
        let minimised = lbfgs.minimize_with(&mut point, objective, |_| match (self.cancel)() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        });
        minimised.map_err(|_| Error::IllConditioned)?;
        check_cancel(self.cancel)?;
        matrix.as_mut_slice().copy_from_slice(&point[..size]);
        biases.copy_from_slice(&point[size..]);
        Ok(())
    }

    /// Each label's loss over its known cells. Replaces each score by the loss's slope there.
    fn losses_and_slopes(
        self,
        scores: &mut Dense<f64>,
        cells: &Dense<Option<bool>>,
        biases: &[f64],
        width: f64,
    ) -> Vec<f64> {
        let (squared, steepness) = (self.params.loss == Loss::SquaredHinge, width.recip());
        let mut losses = vec![0.0; biases.len()];
        for (scores, cells) in scores.iter_rows_mut().zip(cells.iter_rows()) {
            for (((score, &cell), bias), loss) in
                scores.iter_mut().zip(cells).zip(biases).zip(&mut losses)
            {
                let sign = f64::from(i8::from(cell == Some(true)) - i8::from(cell == Some(false)));
                let shortfall = (sign * sign - sign * (*score + bias)).max(0.0);
                let slope =
                    if squared { 2.0 * shortfall } else { (shortfall * steepness).min(1.0) };
                let rounded = if squared { shortfall } else { shortfall.min(width) };
                *loss += slope * (shortfall - 0.5 * rounded);
                *score = -sign * slope;
            }
        }
        losses
    }
}

fn pick(values: &[f64], indices: &[usize]) -> Vec<f64> {
    indices.iter().map(|&index| values[index]).collect()
}
