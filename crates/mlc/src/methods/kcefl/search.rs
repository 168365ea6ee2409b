//! Choosing the kernel, the penalty and each block's weight by leave-one-out error on a sample.

use std::collections::HashSet;

use mlc_data::Features;
use mlc_linear::{Kernel, KernelRidgeParams};
use rayon::prelude::*;

use super::first_stage::Route;
use super::folds::Folds;
use super::truth::Truth;
use super::view::View;
use crate::Error;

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
    features: Features,
    truth: Truth<'a>,
    /// Empty for the exact route.
    landmarks: Vec<usize>,
}

impl<'a> Search<'a> {
    pub(super) fn new(features: &Features, truth: &Truth<'a>, folds: &Folds, route: Route) -> Self {
        let (rows, landmarks) = match route {
            Route::Exact => (folds.sample(1024), 0),
            Route::Landmarks(count) => (folds.sample(6000), count.min(512)),
        };
        let truth = truth.select_rows(rows).select_labels(&truth.most_varied(MOST_LABELS));
        Self { features: features.select_rows(rows), truth, landmarks: (0..landmarks).collect() }
    }

    /// Walks downhill from `start`.
    pub(super) fn best(&self, view: &View, start: Choice) -> Result<Choice, Error> {
        let (mut best, mut least) = (start.clone(), f64::INFINITY);
        let (mut tried, mut next) =
            (HashSet::new(), [vec![start.clone()], start.neighbours()].concat());
        loop {
            next.retain(|choice| tried.insert(choice.clone()));
            let errors = next.par_iter().with_max_len(1).map(|choice| self.error(view, choice));
            let (errors, before) = (errors.collect::<Result<Vec<_>, _>>()?, best.clone());
            for (choice, error) in next.into_iter().zip(errors) {
                if error < least * (1.0 - 1e-4) {
                    (best, least) = (choice, error);
                }
            }
            if best == before {
                return Ok(best);
            }
            next = best.neighbours();
        }
    }

    fn error(&self, view: &View, choice: &Choice) -> Result<f64, Error> {
        let points = view.clone().weighted(&choice.weights()).points(&self.features)?;
        let ridge = match self.landmarks[..] {
            [] => choice.params().factorise(&points),
            _ => choice.params().factorise_on(&points, &self.landmarks),
        };
        self.truth.left_out_error(&ridge.map_err(Error::solver)?)
    }
}
