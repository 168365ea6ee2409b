//! From a data set to a model: encode, fit, and tune the decision rule.

use std::borrow::Cow;
use std::collections::BTreeMap;

use mlc_data::{Dataset, Encoder, Features, Labels};
use mlc_matrix::Dense;

use crate::cost::{self, Size};
use crate::decision::{self, Rule};
use crate::folds::{Folds, held_out_scores};
use crate::learner::{Fitted, HeldOut, Learner, Task};
use crate::model::Description;
use crate::{Error, Method, Model, Target};

/// Folds that give held-out scores to a method with none of its own.
const TUNING_FOLDS: usize = 4;

/// What [`Model::fit_with`] takes beside the method's own settings.
#[derive(Clone, Copy, Default)]
pub struct FitOptions<'a> {
    /// Fixes every random choice. Default 0.
    pub seed: u64,
    /// Tunes the decision rule for this metric, on held-out scores. Without it, `kcefl` tunes for
    /// micro-F1 and other methods keep their papers' rules; with it, those train five times.
    pub optimize: Option<Target>,
    /// Gives every row held-out scores, even where a sample would do for tuning. Default false.
    pub every_row: bool,
    /// Trains even if the method would pass the limits on memory and time. Default false.
    pub no_limits: bool,
    /// Told the share of the work that is done, from 0 to 1, possibly from several threads.
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
    /// Asked often, possibly from several threads; true ends the fit with [`Error::Cancelled`].
    pub cancel: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Model {
    /// Trains `method` on the rows of `data` that have a known label.
    ///
    /// # Errors
    /// If a setting is out of range, there is nothing to learn from, or the data is too large for the
    /// method.
    pub fn fit(data: &Dataset, method: &Method) -> Result<Self, Error> {
        Self::fit_with(data, method, &FitOptions::default())
    }

    /// [`Model::fit`] with a seed, a metric to tune for, or a progress callback.
    ///
    /// # Errors
    /// Those of [`Model::fit`].
    pub fn fit_with(
        data: &Dataset,
        method: &Method,
        options: &FitOptions<'_>,
    ) -> Result<Self, Error> {
        Ok(train(data, method, options)?.0)
    }
}

/// The model, and the held-out scores of the labelled rows if its rule was tuned.
pub(crate) fn train(
    data: &Dataset,
    method: &Method,
    options: &FitOptions<'_>,
) -> Result<(Model, Option<HeldOut>), Error> {
    method.validate()?;
    let encoder = Encoder::fit_with(data, &method.learner().encoding())?;
    let (features, mut labels) = labelled_part(encoder.encode(data)?, data.labels())?;
    // Without a single no to learn from, every label would be chosen for every row.
    let only_yes = labels.counts().iter().all(|count| count.no == 0);
    let unknown_as_no = only_yes || !method.info().uses_unknown;
    let first_notes = notes_on_unknown_cells(method, unknown_as_no, data.rows(), &labels);
    if only_yes {
        labels = Cow::Owned(labels.unknown_as_no());
    }
    if !options.no_limits {
        cost::check(method, &Size::of(&features, &labels))?;
    }
    let task = Task {
        features: &features,
        labels: &labels,
        label_names: data.label_names(),
        feature_names: &|| encoder.feature_names(),
        folds: &Folds::plain(labels.rows(), options.seed),
        cancel: options.cancel.unwrap_or(&|| false),
        every_row: options.every_row,
        seed: options.seed,
        progress: options.progress.unwrap_or(&|_| {}),
    };
    let Fitted { scorer, mut rule, notes, mut held_out } = method.learner().fit(&task)?;
    if options.optimize.is_some() && held_out.is_none() {
        held_out = Some(cross_validate(method.learner(), &task)?);
    }

    let mut estimates = BTreeMap::new();
    if let Some(held_out) = &held_out {
        rule = decision::tune(held_out, &labels, options.optimize.unwrap_or_default());
        estimates = estimate_quality(&rule, &held_out.scores, &labels)?;
    }
    let description = Description {
        method: method.clone(),
        label_names: data.label_names().to_vec(),
        rule,
        held_out: estimates,
        notes: [encoder.notes().to_vec(), first_notes, notes].concat(),
    };
    Ok((Model { description, encoder, scorer }, held_out))
}

fn labelled_part(
    features: Features,
    labels: &Labels,
) -> Result<(Features, Cow<'_, Labels>), Error> {
    match labels.labelled_rows() {
        rows if rows.is_empty() => Err(Error::TooLittleData("no row has a known label")),
        _ if features.cols() == 0 => Err(Error::TooLittleData("no column is usable as a feature")),
        rows if rows.len() == labels.rows() => Ok((features, Cow::Borrowed(labels))),
        rows => Ok((features.select_rows(&rows), Cow::Owned(labels.select_rows(&rows)))),
    }
}

fn notes_on_unknown_cells(
    method: &Method,
    as_no: bool,
    all_rows: usize,
    used: &Labels,
) -> Vec<String> {
    let mut notes = Vec::new();
    if used.rows() < all_rows {
        notes.push(format!(
            "Rows left out as they have no known label: {}.",
            all_rows - used.rows()
        ));
    }
    let unknown = used.unknown_cells();
    if unknown > 0 && as_no {
        notes.push(format!("Unknown label cells that `{method}` reads as 0: {unknown}."));
    }
    notes
}

fn cross_validate(learner: &dyn Learner, task: &Task<'_>) -> Result<HeldOut, Error> {
    let splits = task.folds.splits(TUNING_FOLDS);
    if splits.is_empty() {
        return Err(Error::TooLittleData("tuning the decision rule takes two labelled rows"));
    }
    let frequencies = Vec::from_iter(task.labels.counts().iter().map(|count| count.frequency()));
    let scores = held_out_scores(&splits, task.labels.rows(), &frequencies, |split| {
        task.cancelled()?;
        let features = &task.features.select_rows(&split.train);
        let labels = &task.labels.select_rows(&split.train);
        let folds = &task.folds.select_rows(&split.train);
        let fitted = learner.fit(&Task { features, labels, folds, ..*task })?;
        Ok(fitted.scorer.score(&task.features.select_rows(&split.test))?.scores)
    })?;
    Ok(HeldOut { scores, missing: learner.missing().unwrap_or(0.0) })
}

fn estimate_quality(
    rule: &Rule,
    scores: &Dense,
    labels: &Labels,
) -> Result<BTreeMap<String, f64>, Error> {
    let chosen = rule.choose(scores);
    let report = mlc_eval_metrics::evaluate::<f32>(
        labels.to_dense().as_slice(),
        chosen.as_slice(),
        None,
        labels.cols(),
    )?;
    Ok(report.values().map(|(metric, value)| (metric.key().to_owned(), value)).collect())
}
