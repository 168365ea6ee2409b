//! Choosing the kernel, the penalty and each block's weight by held-out error on a sample.

use std::collections::HashSet;

use mlc_data::Features;
use mlc_linear::{Kernel, KernelRidgeParams, Points};
use mlc_matrix::{Dense, Rows, simd};
use rayon::prelude::*;

use super::problem::Problem;
use super::targets::Targets;
use super::view::View;
use crate::Error;

const SAMPLE_ROWS: usize = 768;

/// The labels that judge a trial. Rarer ones hardly move the error.
const MOST_LABELS: usize = 64;

/// A block at this level is left out.
const LEFT_OUT: i32 = -4;

/// A point of the lattice that the search walks on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Choice {
    laplace: bool,
    /// `γ = 2^sharpness`.
    sharpness: i32,
    /// The penalty is `γ · 3^smoothing`, up to a constant: for a small `γ`, only their ratio matters.
    smoothing: i32,
    /// A block weighs `3^level`.
    levels: Vec<i32>,
}

impl Choice {
    pub(super) fn start(blocks: usize) -> Self {
        Self { laplace: false, sharpness: 1, smoothing: 0, levels: vec![0; blocks] }
    }

    pub(super) fn params(&self) -> KernelRidgeParams {
        let gamma = 2_f32.powi(self.sharpness);
        let ridge = 0.35 * gamma.min(2.0) * 3_f32.powi(self.smoothing);
        match self.laplace {
            false => KernelRidgeParams { kernel: Kernel::Gaussian(gamma), ridge },
            true => KernelRidgeParams { kernel: Kernel::Laplace(gamma / 2.0), ridge: ridge / 2.0 },
        }
    }

    pub(super) fn weights(&self) -> Vec<f32> {
        let weight = |&level: &i32| if level == LEFT_OUT { 0.0 } else { 3_f32.powi(level) };
        self.levels.iter().map(weight).collect()
    }

    fn neighbours(&self) -> Vec<Self> {
        let mut found = vec![Self { laplace: !self.laplace, ..self.clone() }];
        for step in [-1, 1] {
            found.push(Self { sharpness: self.sharpness + step, ..self.clone() });
            found.push(Self { smoothing: self.smoothing + step, ..self.clone() });
        }
        for (block, &level) in self.levels.iter().enumerate() {
            for level in [level - 1, level + 1, LEFT_OUT] {
                let mut levels = self.levels.clone();
                levels[block] = level.max(LEFT_OUT);
                // Only the ratios matter, so the heaviest block stays at level 0.
                let Some(top) = levels.iter().copied().max().filter(|&top| top > LEFT_OUT) else {
                    continue;
                };
                let kept = levels.iter_mut().filter(|level| **level > LEFT_OUT);
                kept.for_each(|level| *level -= top);
                found.push(Self { levels, ..self.clone() });
            }
        }
        found.retain(|next| {
            (-1..=6).contains(&next.sharpness) && (-2..=2).contains(&next.smoothing)
        });
        found
    }
}

/// A sample of the training rows to try choices on.
pub(super) struct Search<'a> {
    problem: &'a Problem<'a>,
    features: Features,
    targets: Targets,
    centred: Dense,
    groups: Vec<u32>,
}

impl<'a> Search<'a> {
    pub(super) fn new(problem: &'a Problem<'a>) -> Self {
        let (rows, all) = (problem.sample(SAMPLE_ROWS), &problem.targets);
        let targets = all.select_rows(rows).select_labels(&all.most_varied(MOST_LABELS));
        // A period is held out whole, or its own rows would favour the sharpest kernel.
        let groups = problem.folds.groups_or_periods(problem.params.folds);
        Self {
            problem,
            features: problem.features.select_rows(rows),
            centred: targets.centred(),
            targets,
            groups: rows.iter().map(|&row| groups[row]).collect(),
        }
    }

    /// Walks downhill from `start`. Also gives the share of the labels' variance that is explained there.
    pub(super) fn best(&self, view: &View, start: Choice) -> Result<(Choice, f64), Error> {
        let distances = |part: &Rows| {
            let points = Points::from(part.clone());
            points.squared_distances(&points)
        };
        let distances: Vec<_> =
            view.points(&self.features)?.parts().iter().map(distances).collect();
        let (mut best, mut least) = (start.clone(), f64::INFINITY);
        let (mut tried, mut next) =
            (HashSet::new(), [vec![start.clone()], start.neighbours()].concat());
        loop {
            next.retain(|choice| tried.insert(choice.clone()));
            let errors = next.par_iter().with_max_len(1).map(|c| self.error(&distances, c));
            let (errors, before) = (errors.collect::<Result<Vec<_>, _>>()?, best.clone());
            for (choice, error) in next.into_iter().zip(errors) {
                if error < least * (1.0 - 1e-4) {
                    (best, least) = (choice, error);
                }
            }
            if best == before {
                let variance = self.targets.sum_known(&self.centred, |_, _, y| y * y);
                return Ok((best, 1.0 - least / variance));
            }
            next = best.neighbours();
        }
    }

    /// The squared held-out error over the known cells.
    ///
    /// Unknown cells stay at their label's mean: imputed, they would hand a row's labels back to it,
    /// and favour the sharpest kernel. That shrinks the scores, so they are stretched to fit.
    fn error(&self, distances: &[Dense], choice: &Choice) -> Result<f64, Error> {
        self.problem.task.cancelled()?;
        let (rows, weights) = (self.groups.len(), choice.weights());
        let (mut mean, total) = (Dense::zeros(rows, rows), weights.iter().sum::<f32>());
        for (block, weight) in distances.iter().zip(weights) {
            simd::axpy(mean.as_mut_slice(), weight / total, block.as_slice());
        }
        let scores =
            choice.params().held_out(mean, &self.groups, &self.centred).map_err(Error::solver)?;
        let sum =
            |f: &dyn Fn(f32, f32) -> f32| self.targets.sum_known(&scores, |y, m, s| f(y - m, s));
        let stretch = match self.targets.complete {
            true => 1.0,
            false => (sum(&|y, s| y * s) / sum(&|_, s| s * s)).max(1.0) as f32,
        };
        Ok(sum(&|y, s| (y - stretch * s).powi(2)))
    }
}
