//! Logistic regression over label cells, with a handful of terms.
//!
//! The first term is already a fair estimate of the log odds. The penalty draws the fit towards
//! using that term as it is, so that few examples change little.

use mlc_matrix::Dense;
use mlc_matrix::linalg::{self, Cholesky, Write};
use rayon::prelude::*;

use crate::Error;

/// The precision of the prior on each term's weight, per unit of that term's variance.
const PENALTY: f64 = 5.0;
/// Stops the fit from magnifying a term that hardly varies, whose pattern is mostly chance.
const LEAST_PENALTY: f64 = 1.0;
const MOST_STEPS: usize = 30;
/// A step that promises less than this is taken unchecked, and is the last.
const LAST_PROMISE: f64 = 1.0;

/// Weighted cells to fit on.
pub(crate) struct Examples {
    /// The terms, and a constant 1.
    width: usize,
    terms: Vec<f32>,
    /// Whether each cell is true, and how many it stands for.
    outcomes: Vec<(bool, f32)>,
}

/// The loss at one point, with its gradient and the upper triangle of its Hessian.
struct Local {
    loss: f64,
    gradient: Dense<f64>,
    hessian: Dense<f64>,
}

impl Examples {
    pub(crate) fn new(terms: usize) -> Self {
        Self { width: terms + 1, terms: Vec::new(), outcomes: Vec::new() }
    }

    pub(crate) fn push(
        &mut self,
        terms: impl IntoIterator<Item = f32>,
        is_true: bool,
        weight: f32,
    ) {
        self.terms.extend(terms.into_iter().chain([1.0]));
        self.outcomes.push((is_true, weight));
    }

    /// The weights that the penalty draws towards.
    pub(crate) fn first_term_alone(terms: usize) -> Vec<f32> {
        (0..=terms).map(|term| f32::from(term == 0)).collect()
    }

    /// The weight of each term, and then the intercept.
    pub(crate) fn fit(&self) -> Result<Vec<f32>, Error> {
        Self::fit_together(&[self], &Self::first_term_alone(self.width - 1))
    }

    /// [`Self::fit`] on all of `parts`, by Newton's method from the weights `start`.
    pub(crate) fn fit_together(parts: &[&Self], start: &[f32]) -> Result<Vec<f32>, Error> {
        let penalties = penalties(parts, start.len());
        let mut change: Vec<f64> = start.iter().copied().map(f64::from).collect();
        change[0] -= 1.0;
        let mut here = local(parts, &change, &penalties);
        for _ in 0..MOST_STEPS {
            let step = Cholesky::new(here.hessian).map_err(Error::solver)?.solve(&here.gradient);
            let promise: f64 =
                step.column(0).zip(here.gradient.column(0)).map(|(a, b)| a * b).sum();
            let moved = |length: f64| -> Vec<f64> {
                change.iter().zip(step.column(0)).map(|(c, s)| c - length * s).collect()
            };
            if promise < LAST_PROMISE {
                change = moved(1.0);
                break;
            }
            let tried = (0..20).find_map(|halvings| {
                let next = moved(0.5_f64.powi(halvings));
                let there = local(parts, &next, &penalties);
                (there.loss < here.loss).then_some((next, there))
            });
            let Some(better) = tried else { break };
            (change, here) = better;
        }
        change[0] += 1.0;
        Ok(change.into_iter().map(|weight| weight as f32).collect())
    }
}

/// Scaled by each term's variance. A constant term is an intercept.
fn penalties(parts: &[&Examples], width: usize) -> Vec<f64> {
    let (mut sums, mut squares) = (vec![0.0; width], vec![0.0; width]);
    for terms in parts.iter().flat_map(|part| part.terms.chunks(width)) {
        for ((sum, square), &term) in sums.iter_mut().zip(&mut squares).zip(terms) {
            *sum += f64::from(term);
            *square += f64::from(term * term);
        }
    }
    let count = parts.iter().map(|part| part.outcomes.len()).sum::<usize>().max(1) as f64;
    let penalty = |(sum, square): (f64, f64)| {
        PENALTY * (square / count - 0.99 * (sum / count).powi(2)) + LEAST_PENALTY
    };
    sums.into_iter().zip(squares).map(penalty).collect()
}

fn local(parts: &[&Examples], change: &[f64], penalties: &[f64]) -> Local {
    const CHUNK: usize = 1024;
    let width = change.len();
    let chunks: Vec<_> = (parts.iter())
        .flat_map(|part| part.terms.chunks(CHUNK * width).zip(part.outcomes.chunks(CHUNK)))
        .collect();
    let parts: Vec<Local> = chunks
        .into_par_iter()
        .map(|(terms, outcomes)| local_part(terms, outcomes, change))
        .collect();
    let total = |pick: &dyn Fn(&Local) -> f64| parts.iter().map(pick).sum::<f64>();
    let penalty: f64 = change.iter().zip(penalties).map(|(c, p)| p * c * c / 2.0).sum();
    Local {
        loss: penalty + total(&|part| part.loss),
        gradient: Dense::from_fn(width, 1, |i, _| {
            penalties[i] * change[i] + total(&|part| part.gradient[(i, 0)])
        }),
        hessian: Dense::from_fn(width, width, |i, j| {
            f64::from(i == j) * penalties[i] + total(&|part| part.hessian[(i, j)])
        }),
    }
}

fn local_part(terms: &[f32], outcomes: &[(bool, f32)], change: &[f64]) -> Local {
    let width = change.len();
    let (mut loss, mut gradient) = (0.0, Dense::zeros(width, 1));
    let mut scaled = Dense::zeros(outcomes.len(), width);
    for ((terms, &(is_true, weight)), scaled) in
        terms.chunks(width).zip(outcomes).zip(scaled.iter_rows_mut())
    {
        let (terms, weight) = (terms.iter().map(|&term| f64::from(term)), f64::from(weight));
        let margin =
            terms.clone().take(1).chain(terms.clone().zip(change).map(|(t, c)| t * c)).sum::<f64>();
        let chance = (1.0 / (1.0 + (-margin).exp())).clamp(1e-12, 1.0 - 1e-12);
        loss -= weight * if is_true { chance } else { 1.0 - chance }.ln();
        let (slope, curvature) =
            (weight * (chance - f64::from(is_true)), (weight * chance * (1.0 - chance)).sqrt());
        for ((term, gradient), scaled) in terms.zip(gradient.as_mut_slice()).zip(scaled) {
            *gradient += slope * term;
            *scaled = curvature * term;
        }
    }
    let mut hessian = Dense::zeros(width, width);
    linalg::lower_gram(
        hessian.view_mut().transpose_mut(),
        Write::Replace,
        scaled.view().transpose(),
    );
    Local { loss, gradient, hessian }
}
