//! Training the experts, each with held-out scores for every row.
//!
//! A view that ignores the labels has exact leave-one-out scores. One that weighs columns by the
//! labels, and a logistic model, are fitted afresh without each fold.

use mlc_data::Features;
use mlc_linear::{KernelRidge, LinearModel, LogisticOptions, LogisticParams};
use mlc_matrix::{Dense, Rows};
use mlc_splits::Split;
use rayon::prelude::*;

use super::expert::Expert;
use super::folds::Folds;
use super::search::{Choice, Search};
use super::second_stage::SecondStage;
use super::truth::Truth;
use super::view::{Lens, View};
use crate::Error;

/// The least weight of a block, against the heaviest, where columns are weighed one by one anyway.
const LEAST_WEIGHT: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) enum Route {
    /// Kernel ridge on all rows, for every view.
    Exact,
    /// Kernel ridge on this many landmarks for one view, and logistic regression for the others.
    Landmarks(usize),
}

/// A trained model, and its held-out scores of the training rows.
pub(super) type Tested<T> = (T, Dense);

pub(super) struct Learned {
    pub(super) experts: Vec<Tested<Expert>>,
    pub(super) second: Option<Tested<SecondStage>>,
}

pub(super) struct FirstStage<'a> {
    pub(super) features: &'a Features,
    pub(super) truth: &'a Truth<'a>,
    pub(super) folds: &'a Folds,
    /// Called [`Self::steps`] times.
    pub(super) step: &'a (dyn Fn() + Sync),
}

impl FirstStage<'_> {
    pub(super) fn steps(views: usize, folds: &Folds) -> usize {
        1 + views + if views > 2 { folds.splits.len() } else { 0 }
    }

    /// Trains the experts and, while the first one's factorisation is at hand, the second stage.
    pub(super) fn fit(
        &self,
        route: Route,
        views: usize,
        with_second: bool,
    ) -> Result<Learned, Error> {
        let search = Search::new(self.features, self.truth, self.folds, route);
        let balanced = View::fit(self.features, Lens::Balanced);
        let choice = search.best(&balanced, Choice::start(self.features.blocks.len()))?;
        (self.step)();

        let weights: Vec<f32> = choice.weights().iter().map(|w| w.max(LEAST_WEIGHT)).collect();
        let plain = || {
            let view = View::fit(self.features, Lens::Plain);
            let tested = match route {
                Route::Exact => {
                    let choice = search.best(&view, choice.clone())?;
                    self.label_free(view, &choice, route, false)?.0
                }
                Route::Landmarks(_) => {
                    self.logistic(&|_, _| view.clone().weighted(&weights), &|| {})?
                }
            };
            (self.step)();
            Ok::<_, Error>(tested)
        };
        let relevant_view = |features: &Features, truth: &Truth<'_>| {
            View::fit(features, Lens::Relevant(truth)).weighted(&weights)
        };
        let relevant = || match route {
            Route::Exact => self.cross_fit(self.step, |features, truth| {
                let view = relevant_view(features, truth);
                let points = view.points(features)?;
                let ridge = choice.params().factorise(&points).map_err(Error::solver)?;
                Ok(Expert::Kernel(view, truth.fit(&ridge)?))
            }),
            Route::Landmarks(_) => self.logistic(&relevant_view, self.step),
        };
        let (first, (plain, relevant)) = rayon::join(
            || self.label_free(balanced, &choice, route, with_second).inspect(|_| (self.step)()),
            || rayon::join(|| (views > 1).then(plain), || (views > 2).then(relevant)),
        );
        let (first, second) = first?;
        let experts =
            [Ok(first)].into_iter().chain(plain).chain(relevant).collect::<Result<_, _>>()?;
        Ok(Learned { experts, second })
    }

    /// Kernel ridge on a view that owes nothing to the labels, so that one factorisation serves all.
    fn label_free(
        &self,
        view: View,
        choice: &Choice,
        route: Route,
        with_second: bool,
    ) -> Result<(Tested<Expert>, Option<Tested<SecondStage>>), Error> {
        let view = view.weighted(&choice.weights());
        let points = view.points(self.features)?;
        let ridge = match route {
            Route::Exact => choice.params().factorise(&points),
            Route::Landmarks(count) => {
                choice.params().factorise_on(&points, self.folds.sample(count))
            }
        };
        let ridge = ridge.map_err(Error::solver)?;
        let (model, scores) = self.truth.leave_one_out(&ridge)?;
        let second = with_second.then(|| SecondStage::fit(&ridge, &scores, self.truth, self.folds));
        let held_out = if self.truth.complete { scores } else { self.with_folds_hidden(&ridge)? };
        Ok(((Expert::Kernel(view, model), held_out), second.transpose()?))
    }

    /// Held-out scores beside unknown cells. Leave-one-out would not do there: a row's labels fill
    /// its neighbours' unknown cells, and would come back to it.
    fn with_folds_hidden(&self, ridge: &KernelRidge<'_>) -> Result<Dense, Error> {
        let fold_scores = |split: &Split| {
            Ok(self.truth.hiding(&split.test).leave_one_out(ridge)?.1.select_rows(&split.test))
        };
        let parts: Vec<_> =
            self.folds.splits.iter().map(fold_scores).collect::<Result<_, Error>>()?;
        Ok(self.folds.gather(&parts, &self.truth.means))
    }

    /// Runs `fit` on all rows, and without each fold to score it.
    fn cross_fit(
        &self,
        step: &(dyn Fn() + Sync),
        fit: impl Fn(&Features, &Truth<'_>) -> Result<Expert, Error> + Sync,
    ) -> Result<Tested<Expert>, Error> {
        let fold_scores = |Split { train, test }: &Split| {
            let expert = fit(&self.features.select_rows(train), &self.truth.select_rows(train))?;
            expert.score(&self.features.select_rows(test)).inspect(|_| step())
        };
        let (expert, parts) = rayon::join(
            || fit(self.features, self.truth).inspect(|_| step()),
            || self.folds.splits.par_iter().map(fold_scores).collect::<Result<Vec<_>, _>>(),
        );
        Ok((expert?, self.folds.gather(&parts?, &self.truth.means)))
    }

    fn logistic(
        &self,
        view_of: ViewOf<'_>,
        step: &(dyn Fn() + Sync),
    ) -> Result<Tested<Expert>, Error> {
        let cost = self.logistic_cost(view_of)?;
        self.cross_fit(step, |features, truth| {
            let view = view_of(features, truth);
            let model = fit_logistic(&view.joined(features)?, truth, cost, None)?;
            Ok(Expert::Logistic(view, model))
        })
    }

    /// Raises the cost while the first fold gains, judged by the labels that vary most.
    fn logistic_cost(&self, view_of: ViewOf<'_>) -> Result<f32, Error> {
        const MOST_LABELS: usize = 16;
        let Some(Split { train, test }) = self.folds.splits.first() else { return Ok(1.0) };
        let (features, truth) = (self.features.select_rows(train), self.truth.select_rows(train));
        let view = view_of(&features, &truth);
        let (seen, unseen) =
            (view.joined(&features)?, view.joined(&self.features.select_rows(test))?);
        let labels = self.truth.most_varied(MOST_LABELS);
        let (truth, answers) =
            (truth.select_labels(&labels), self.truth.select_rows(test).select_labels(&labels));

        let (mut best, mut least, mut last) = (0.0, f64::INFINITY, None);
        for cost in (-1..7).map(|power| 3_f32.powi(power)) {
            let model = fit_logistic(&seen, &truth, cost, last.as_ref())?;
            let error = answers.squared_error(&model.probabilities(&unseen));
            if error >= least {
                break;
            }
            (best, least, last) = (cost, error, Some(model));
        }
        Ok(best)
    }
}

/// Fits a view to some of the training rows.
type ViewOf<'a> = &'a (dyn Fn(&Features, &Truth<'_>) -> View + Sync);

fn fit_logistic(
    rows: &Rows,
    truth: &Truth<'_>,
    cost: f32,
    start: Option<&LinearModel>,
) -> Result<LinearModel, Error> {
    let params = LogisticParams { cost, ..LogisticParams::default() };
    let options = LogisticOptions { start, ..LogisticOptions::default() };
    Ok(params.fit_with(rows, &truth.cells, &options).map_err(Error::solver)?.model)
}
