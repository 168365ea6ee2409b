//! One method, trained and tested on one split.

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::Instant;

use mlc::data::{Dataset, Embedder, Labels};
use mlc::matrix::Dense;
use mlc::metrics::{Evaluator, Report, Score};
use mlc::{DecisionRule, FitOptions, Folds, HeldOut, Method, Model, Target, hide_labels};
use serde::{Deserialize, Serialize};

use crate::{Classifier, JobError, Measurement, Outcome, Round};

/// The share of true labels that every tuned method is told are missing when any are hidden. It is
/// not the true share, which a user would not know either.
const ASSUMED_MISSING: f32 = 0.2;

/// Chooses labels from outside scores where nothing is tuned.
const EVEN_ODDS: f32 = 0.5;

/// One cell of a [`Schedule`](crate::Schedule): all that it takes to run, but for the data.
///
/// Each way to run it takes its data set and, under [`Splits::Given`](crate::Splits::Given), that
/// set's test set. An error or a panic gives [`Outcome::Failed`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    /// The data set, by its position in the experiment.
    pub dataset: usize,
    /// The tables' column: the experiment's methods, tuned methods, classifiers and predictions
    /// are counted in that order.
    pub column: usize,
    /// The method, unless it is from outside mlc.
    pub method: Option<Method>,
    /// The share of the training rows' positive labels to hide.
    pub missing_rate: f64,
    /// The rows to train on.
    pub train_rows: Vec<usize>,
    /// The rows to test on; none if a test set is given.
    pub test_rows: Vec<usize>,
    /// Fixes the hidden labels and the method's own random choices.
    pub seed: u64,
    /// The metric to tune the decision rule for, if any.
    pub optimize: Option<Target>,
    /// Whether tuning holds out rows at random, whatever their copies.
    pub plain_folds: bool,
}

/// A job's rows, with the training labels hidden.
struct Parts {
    train: Dataset,
    test: Dataset,
    achieved_rate: f64,
}

impl Job {
    /// Trains and tests [`Self::method`].
    pub fn run(&self, data: &Dataset, test_set: Option<&Dataset>) -> Outcome {
        self.run_with(data, test_set, None)
    }

    /// [`Self::run`], with the data set's sentence encoder if it has one.
    pub fn run_with(
        &self,
        data: &Dataset,
        test_set: Option<&Dataset>,
        embedder: Option<&Embedder>,
    ) -> Outcome {
        outcome_of(|| {
            let method = self.method.as_ref().ok_or("the job's method is not one of mlc's")?;
            let parts = self.parts(data, test_set)?;
            let options = FitOptions {
                seed: self.seed,
                optimize: self.optimize,
                missing: self.optimize.and(parts.assumed_missing()),
                plain_folds: self.plain_folds,
                embedder,
                ..FitOptions::default()
            };
            let start = Instant::now();
            let model = Model::fit_with(&parts.train, method, &options)?;
            let trained = Instant::now();
            let report = model.evaluate(&parts.test)?.report;
            Ok(Measurement {
                train_seconds: Some((trained - start).as_secs_f64()),
                test_seconds: Some(trained.elapsed().as_secs_f64()),
                ..parts.measurement(&report)
            })
        })
    }

    /// Trains, tunes and tests a method of your own. Its training time includes its scoring.
    pub fn run_classifier(
        &self,
        data: &Dataset,
        test_set: Option<&Dataset>,
        classifier: &dyn Classifier,
    ) -> Outcome {
        outcome_of(|| {
            let (parts, start) = (self.parts(data, test_set)?, Instant::now());
            let round = Round {
                train: &parts.train,
                test: &parts.test,
                train_rows: &self.train_rows,
                test_rows: test_set.is_none().then_some(&self.test_rows),
                seed: self.seed,
            };
            let scores = checked_scores(classifier, round)?;
            let chosen = match self.optimize {
                Some(target) => self.tune(classifier, &parts, target)?.choose(&scores),
                None => scores.map(|score| score >= EVEN_ODDS),
            };
            let train_seconds = Some(start.elapsed().as_secs_f64());
            let rows = scores.iter_rows().map(|scores| (0..).zip(scores.iter().copied()));
            let measured = parts.measure(&Labels::from_dense(&chosen.map(Some)), Some(rows))?;
            Ok(Measurement { train_seconds, ..measured })
        })
    }

    /// Scores another tool's predictions for the test rows, on the training rows' labels.
    pub fn score_file(&self, data: &Dataset, test_set: Option<&Dataset>, path: &Path) -> Outcome {
        outcome_of(|| {
            let parts = self.parts(data, test_set)?;
            let given = parts.test.read_predictions(path)?.among(parts.train.label_names());
            let reaching = given.reaching(EVEN_ODDS.into());
            let chosen =
                given.chosen.or(reaching).ok_or("the file has neither labels nor scores")?;
            parts.measure(&chosen, given.scores.map(Vec::into_iter))
        })
    }

    fn parts(&self, data: &Dataset, test_set: Option<&Dataset>) -> Result<Parts, JobError> {
        let train = data.select_rows(&self.train_rows);
        let test = test_set.cloned().unwrap_or_else(|| data.select_rows(&self.test_rows));
        let (labels, achieved_rate) = hide_labels(train.labels(), self.missing_rate, self.seed)?;
        Ok(Parts { train: train.with_labels(labels)?, test, achieved_rate })
    }

    /// The rule that mlc would tune for a method of its own with these scores.
    fn tune(
        &self,
        classifier: &dyn Classifier,
        parts: &Parts,
        target: Target,
    ) -> Result<DecisionRule, JobError> {
        let labelled = parts.train.labels().labelled_rows();
        let data = parts.train.select_rows(&labelled);
        let folds = match self.plain_folds {
            true => Folds::plain(data.rows(), self.seed),
            false => Folds::of(&data, self.seed),
        };
        let in_data =
            |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| self.train_rows[labelled[row]]));
        let held_out = HeldOut::cross_validate(data.labels(), &folds, |split| {
            let round = Round {
                train: &data.select_rows(&split.train),
                test: &data.select_rows(&split.test),
                train_rows: &in_data(&split.train),
                test_rows: Some(&in_data(&split.test)),
                seed: self.seed,
            };
            checked_scores(classifier, round)
        })?;
        Ok(DecisionRule::tune(&held_out, data.labels(), &folds, target, parts.assumed_missing())?)
    }
}

impl Parts {
    fn assumed_missing(&self) -> Option<f32> {
        (self.achieved_rate > 0.0).then_some(ASSUMED_MISSING)
    }

    fn measure<T: Score>(
        &self,
        chosen: &Labels,
        scores: Option<impl Iterator<Item = impl IntoIterator<Item = (u32, T)>>>,
    ) -> Result<Measurement, JobError> {
        let truth = self.test.labels_named(self.train.label_names()).labels;
        let seen = self.train.labels();
        let counts = Vec::from_iter(seen.counts().iter().map(|count| count.yes));
        let evaluator = Evaluator::with_propensities(&counts, seen.labelled_rows().len());
        Ok(self.measurement(&mlc::measure(evaluator, &truth, chosen, scores)?))
    }

    fn measurement(&self, report: &Report) -> Measurement {
        Measurement {
            achieved_rate: self.achieved_rate,
            threads: rayon::current_num_threads(),
            train_seconds: None,
            test_seconds: None,
            scores: report.values().map(|(metric, value)| (metric.key().into(), value)).collect(),
        }
    }
}

/// Runs a round without showing the classifier the test labels, and checks its answer.
fn checked_scores(classifier: &dyn Classifier, round: Round<'_>) -> Result<Dense, JobError> {
    let (rows, labels) = (round.test.rows(), round.train.labels().cols());
    let test = round.test.with_labels(Labels::filled(rows, round.test.labels().cols(), None))?;
    let scores = classifier.fit_and_score(&Round { test: &test, ..round })?;
    if (scores.rows(), scores.cols()) != (rows, labels) {
        let (given_rows, given_labels) = (scores.rows(), scores.cols());
        let message =
            format!("the scores are {given_rows} × {given_labels}, but must be {rows} × {labels}");
        return Err(message.into());
    }
    if !scores.as_slice().iter().all(|score| score.is_finite()) {
        return Err("a score is not finite".into());
    }
    Ok(scores)
}

/// Neither an error nor a panic in one job may cost the others.
fn outcome_of(measure: impl FnOnce() -> Result<Measurement, JobError>) -> Outcome {
    match panic::catch_unwind(AssertUnwindSafe(measure)) {
        Ok(Ok(measurement)) => Outcome::Done(measurement),
        Ok(Err(error)) => {
            let first: &dyn Error = &*error;
            let chain = std::iter::successors(Some(first), |&error| error.source());
            Outcome::Failed(chain.map(ToString::to_string).collect::<Vec<_>>().join(": "))
        }
        Err(payload) => {
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(payload.downcast_ref::<&str>().copied());
            Outcome::Failed(format!("internal error: {}", message.unwrap_or("a panic")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failed_job() {
        assert_eq!(outcome_of(|| panic!("oops")), Outcome::Failed("internal error: oops".into()));
    }
}
