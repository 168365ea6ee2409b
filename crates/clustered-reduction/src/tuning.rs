//! Choosing `μ`, `g` and `r` by cross-validated squared error.

use mlc_matrix::{Dense, linalg};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::error::{Cancel, check_cancel};
use crate::features::{Centred, dot};
use crate::moments::{Moments, Scatter};
use crate::partition::{Search, dealt, sketch};
use crate::ridge::Ridge;
use crate::solution::members;
use crate::targets::Targets;
use crate::{Error, ReductionParams};

const FOLDS: usize = 5;
const STARTS_PER_FOLD: usize = 6;
/// More groups are tried until this many counts in a row bring no gain.
const PATIENCE: usize = 3;
/// The share of the best model's gain that a simpler model may give up and still tie.
const NEGLIGIBLE: f64 = 0.002;
/// The ratio between neighbouring values of `μ`, and how many lie on each side of the first.
const RIDGE_STEP: f64 = 3.0;
const RIDGE_STEPS: usize = 12;
/// Each value of `μ` costs a factorisation per fold, and this many held-out rows tell them apart.
const RIDGE_ROWS: f64 = 500.0;

/// The rows of each fold.
pub(crate) fn fold_rows(rows: usize, params: &ReductionParams) -> Vec<Vec<usize>> {
    let groups = params.row_groups.clone().unwrap_or_else(|| (0..rows as u32).collect());
    let mut distinct = groups.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let folds = dealt(distinct.len(), FOLDS, &mut ChaCha8Rng::seed_from_u64(params.seed));
    let fold_of = |group: &u32| folds[distinct.partition_point(|other| other < group)];
    members(&Vec::from_iter(groups.iter().map(fold_of)), FOLDS)
}

/// Walks from `start` by factors of [`RIDGE_STEP`], down or else up, while `error` falls.
pub(crate) fn walk_downhill(start: f64, mut error: impl FnMut(f64) -> f64) -> f64 {
    let (mut best, mut least) = (start, error(start));
    for factor in [RIDGE_STEP.recip(), RIDGE_STEP] {
        for _ in 0..RIDGE_STEPS {
            let next = error(best * factor);
            if next >= least {
                break;
            }
            (best, least) = (best * factor, next);
        }
        if best != start {
            break;
        }
    }
    best
}

/// The errors here leave out `‖Y‖²` of the held-out rows, which no choice changes.
pub(crate) struct Folds<'a> {
    held_out: Vec<Moments>,
    pub(crate) all: Moments,
    cancel: Cancel<'a>,
}

/// A number of groups, a rank, and their error on each fold.
struct Candidate {
    shape: (usize, usize),
    errors: Vec<f64>,
}

impl<'a> Folds<'a> {
    pub(crate) fn new(
        features: &Centred<'_>,
        targets: &Targets,
        params: &ReductionParams,
        cancel: Cancel<'a>,
    ) -> Self {
        let folds = fold_rows(features.rows(), params);
        let held_out: Vec<_> =
            folds.par_iter().map(|rows| Moments::of(features, targets, rows)).collect();
        let all = held_out[1..].iter().fold(held_out[0].clone(), |all, fold| all.plus(1.0, fold));
        Self { held_out, all, cancel }
    }

    /// One fold's fit, and its held-out rows about the training rows' means.
    fn split(&self, fold: &Moments, ridge: f64) -> Result<(Ridge, Scatter), Error> {
        check_cancel(self.cancel)?;
        let training = self.all.clone().plus(-1.0, fold);
        let centre = training.centre();
        Ok((Ridge::new(training.about(&centre), ridge)?, fold.clone().about(&centre)))
    }

    /// The best `μ` for ridge regression at full rank.
    pub(crate) fn choose_ridge(&self) -> f64 {
        let enough = (RIDGE_ROWS / self.held_out[0].count).ceil() as usize;
        let folds = &self.held_out[..enough.clamp(2, FOLDS)];
        walk_downhill(typical_diagonal(&self.all.clone().centred().xx), |ridge| {
            let error = |fold| {
                let (fit, held_out) = self.split(fold, ridge).ok()?;
                let coefficients = fit.into_coefficients();
                let spread = linalg::product(coefficients.view(), held_out.xx.view());
                let along = |other: &Dense<f64>| dot(coefficients.as_slice(), other.as_slice());
                Some(along(&spread) - 2.0 * along(&held_out.yx))
            };
            let errors: Vec<Option<f64>> = folds.par_iter().map(error).collect();
            errors.into_iter().sum::<Option<f64>>().unwrap_or(f64::INFINITY)
        })
    }

    /// The number of groups and the rank with the fewest parameters among those that tie with the
    /// best. `features` counts the original columns.
    pub(crate) fn choose_shape(
        &self,
        params: &ReductionParams,
        fixed: Option<&[usize]>,
        ridge: f64,
        (features, labels): (usize, usize),
    ) -> Result<(usize, usize), Error> {
        let fits = self.held_out.par_iter().map(|fold| self.split(fold, ridge));
        let fits = fits.collect::<Result<Vec<_>, _>>()?;
        let simplest = |candidates: &[Candidate]| {
            simplest_tie(candidates, |(g, r)| (g * r * (features - r) + r * labels, g))
        };
        let candidates = |groups: usize,
                          most: usize,
                          assign: &(dyn Fn(usize) -> Assigned + Sync)| {
            let most = params.rank.unwrap_or(most);
            let curve = |fold| errors_by_rank(&fits[fold], members(&assign(fold)?, groups), most);
            let curves = (0..FOLDS).into_par_iter().map(curve).collect::<Result<Vec<_>, _>>()?;
            let errors = |rank: usize| curves.iter().map(|curve| curve[rank - 1]).collect();
            let ranks = params.rank.unwrap_or(1)..=most;
            Ok(ranks
                .map(|r| Candidate { shape: (groups, r), errors: errors(r) })
                .collect::<Vec<_>>())
        };

        let full_rank = features.min(labels);
        if let (Some(assignment), Some(groups)) = (fixed, params.groups) {
            return Ok(simplest(&candidates(groups, full_rank, &|_| Ok(assignment.to_vec()))?));
        }
        let mut tried = candidates(1, full_rank, &|_| Ok(vec![0; labels]))?;
        // No group needs more dimensions than all the labels together.
        let (_, joint_rank) = simplest(&tried);
        let counts = match params.groups {
            Some(1) => return Ok((1, joint_rank)),
            Some(groups) => {
                tried.clear();
                groups..=groups
            }
            None => 2..=labels,
        };

        let sketches = fits.par_iter().map(|(fit, _)| sketch(&fit.points, joint_rank));
        let sketches = sketches.collect::<Result<Vec<_>, _>>()?;
        let (mut least, mut best_count) = (f64::INFINITY, 1);
        for groups in counts {
            let shape = (groups, params.rank.unwrap_or(joint_rank.div_ceil(groups)));
            let found = candidates(groups, joint_rank, &|fold| {
                let points = sketches[fold].as_ref().unwrap_or(&fits[fold].0.points);
                Ok(Search::new(points, shape, params, self.cancel)
                    .best_of(STARTS_PER_FOLD)?
                    .assignment)
            })?;
            let error = found.iter().map(Candidate::total).fold(f64::INFINITY, f64::min);
            if error < least {
                (least, best_count) = (error, groups);
            }
            tried.extend(found);
            if groups >= best_count + PATIENCE {
                break;
            }
        }
        Ok(simplest(&tried))
    }
}

type Assigned = Result<Vec<usize>, Error>;

impl Candidate {
    fn total(&self) -> f64 {
        self.errors.iter().sum()
    }

    /// Whether its gap to `best` is negligible, give or take the gap's standard error.
    fn ties_with(&self, best: &Self) -> bool {
        let folds = self.errors.len() as f64;
        let gap = (self.total() - best.total()) / folds;
        let deviations = self.errors.iter().zip(&best.errors).map(|(a, b)| (a - b - gap).powi(2));
        let standard_error = (deviations.sum::<f64>() / (folds * (folds - 1.0))).sqrt();
        gap <= standard_error + NEGLIGIBLE * best.total().abs() / folds
    }
}

fn simplest_tie<K: Ord>(
    candidates: &[Candidate],
    size: impl Fn((usize, usize)) -> K,
) -> (usize, usize) {
    let best = candidates.iter().min_by(|a, b| a.total().total_cmp(&b.total()));
    let ties =
        candidates.iter().filter(|candidate| best.is_some_and(|best| candidate.ties_with(best)));
    ties.map(|candidate| candidate.shape).min_by_key(|&shape| size(shape)).unwrap_or((1, 1))
}

/// A partition's held-out error at each rank from 1 to `most`.
///
/// A group's weights have orthogonal columns, so each dimension adds an error of its own.
fn errors_by_rank(
    (fit, held_out): &(Ridge, Scatter),
    groups: Vec<Vec<usize>>,
    most: usize,
) -> Result<Vec<f64>, Error> {
    let mut errors = vec![0.0; most];
    for labels in groups {
        let group = fit.fit(labels, most)?;
        let (basis, weights) = (group.basis.transposed(), group.weights.transposed());
        let spread = linalg::product(basis.view(), held_out.xx.view());
        let truth = linalg::product(weights.view(), held_out.yx.select_rows(&group.labels).view());
        for (k, (q, w)) in basis.iter_rows().zip(weights.iter_rows()).enumerate() {
            errors[k] += dot(w, w) * dot(q, spread.row(k)) - 2.0 * dot(q, truth.row(k));
        }
    }
    (1..most).for_each(|k| errors[k] += errors[k - 1]);
    Ok(errors)
}

/// The median of the diagonal without its zeros: a value of `μ` on the scale of the features.
fn typical_diagonal(gram: &Dense<f64>) -> f64 {
    let mut diagonal: Vec<f64> = (0..gram.rows()).map(|i| gram[(i, i)]).collect();
    diagonal.sort_by(f64::total_cmp);
    let floor = (1e-14 * diagonal[diagonal.len() - 1]).max(f64::MIN_POSITIVE);
    diagonal.retain(|&value| value > floor);
    diagonal.get(diagonal.len() / 2).copied().unwrap_or(1.0)
}
