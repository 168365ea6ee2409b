//! One logistic model over all cells, which turns their [terms](super::terms) into probabilities.
//!
//! Its few dozen weights are shared by every label.

use mlc_matrix::{Dense, simd};
use mlc_splits::Split;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::names::Names;
use super::pool::{Moments, Pool};
use super::problem::{Problem, Tested};
use super::terms::{Evidence, Terms};
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::cell_model::Examples;
use crate::learner::ModelShape;

/// About this many cells are sampled to fit on.
const MOST_CELLS: f32 = 120_000.0;

pub(super) struct Blend {
    terms: Terms,
    /// One for each term, and then the intercept.
    weights: Vec<f32>,
}

impl Blend {
    /// `scores` are each expert's held-out scores. Each fold is blended by a fit on the others.
    pub(super) fn fit(problem: &Problem<'_>, scores: &[&Dense]) -> Result<Tested<Self>, Error> {
        let Problem { features, targets, splits, .. } = problem;
        let evidence = Evidence { features, scores };
        let summarise = |Split { train, test }: &Split| {
            let means = targets.select_rows(train).means;
            (Moments::of(scores, targets, test, &means), means)
        };
        let (moments, means): (Vec<_>, Vec<_>) = splits.par_iter().map(summarise).unzip();
        let terms_without = |fold: Option<usize>, rows: &[usize], means: &[f32]| {
            let others = moments.iter().enumerate().filter(|(other, _)| Some(*other) != fold);
            let sum =
                others.fold(Moments::zero(scores.len(), means.len()), |sum, (_, m)| sum.and(m));
            let half = 0.5 / rows.len() as f32;
            Terms {
                priors: means.iter().map(|p| ((p + half) / (1.0 - p + half)).ln()).collect(),
                pool: Some(Pool::fit(&sum, means)),
                names: Names::fit(features, targets, rows),
            }
        };
        let sample_fold = |(fold, Split { train, test }): (usize, &Split)| {
            let terms = terms_without(Some(fold), train, &means[fold]);
            let mut rng = ChaCha8Rng::seed_from_u64(problem.task.seed);
            rng.set_stream(fold as u64 + 1);
            (sample(problem, &terms, evidence, test, &mut rng), terms)
        };
        let (samples, fold_terms): (Vec<_>, Vec<_>) =
            splits.par_iter().enumerate().map(sample_fold).unzip();

        let terms = terms_without(None, problem.sample(usize::MAX), &targets.means);
        let start = Examples::first_term_alone(terms.count(scores.len()));
        let weights = Examples::fit_together(&samples.iter().collect::<Vec<_>>(), &start)?;
        let held_out = problem.held_out(|split| {
            let is_this = |fold: &usize| std::ptr::eq(split, &splits[*fold]);
            let (this, others): (Vec<_>, Vec<_>) = (0..splits.len()).partition(is_this);
            let others: Vec<_> = others.into_iter().map(|fold| &samples[fold]).collect();
            let weights = Examples::fit_together(&others, &weights)?;
            Ok(probabilities(&fold_terms[this[0]], &weights, evidence, &split.test))
        })?;
        Ok((Self { terms, weights }, held_out))
    }

    pub(super) fn probabilities(&self, evidence: Evidence<'_>) -> Dense {
        let rows: Vec<usize> = (0..evidence.features.rows()).collect();
        probabilities(&self.terms, &self.weights, evidence, &rows)
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        self.terms.save(archive);
        archive.vector("blend.weights", &self.weights);
    }

    pub(super) fn load(
        archive: &Reader<'_>,
        experts: usize,
        shape: &ModelShape,
    ) -> Result<Self, Error> {
        let terms = Terms::load(archive, experts, shape)?;
        Ok(Self { weights: archive.vector("blend.weights", terms.count(experts) + 1)?, terms })
    }
}

fn probabilities(terms: &Terms, weights: &[f32], evidence: Evidence<'_>, rows: &[usize]) -> Dense {
    let mut out = Dense::filled(rows.len(), terms.priors.len(), weights[weights.len() - 1]);
    out.par_rows_mut().zip(rows).for_each_init(
        || terms.scratch(evidence.scores.len()),
        |scratch, (out, &row)| {
            terms.write(evidence, row, scratch);
            scratch.cells.iter_rows().zip(weights).for_each(|(term, &w)| simd::axpy(out, w, term));
            simd::sigmoid(out);
        },
    );
    out
}

/// Known cells of `rows`. Nearly all are clear negatives, so a few of those stand for the rest.
fn sample(
    problem: &Problem<'_>,
    terms: &Terms,
    evidence: Evidence<'_>,
    rows: &[usize],
    rng: &mut ChaCha8Rng,
) -> Examples {
    let (labels, per_row) = (terms.priors.len() as f32, simd::sum(&problem.targets.means));
    let least_chance = (4.0 * per_row).max(1.0) / labels;
    let expected = problem.rows() as f32 * labels.min(10.0 * per_row);
    let mut scratch = terms.scratch(evidence.scores.len());
    let (mut examples, mut chances) = (Examples::new(scratch.cells.rows()), Vec::new());
    for &row in rows.iter().step_by((expected / MOST_CELLS) as usize + 1) {
        terms.write(evidence, row, &mut scratch);
        chances.clear();
        chances.extend(scratch.pooled().iter().map(|score| least_chance + 5.0 * score.max(0.0)));
        Names::raise_chances(evidence.features, row, &mut chances);
        for (label, (cell, chance)) in
            problem.targets.cells.row(row).iter().zip(&chances).enumerate()
        {
            let Some(is_true) = *cell else { continue };
            let chance = if is_true { 1.0 } else { chance.min(1.0) };
            if rng.random::<f32>() < chance {
                examples.push(scratch.cells.column(label), is_true, chance.recip());
            }
        }
    }
    examples
}
