//! From a data set to a model: encode, fit, and tune the decision rule.

use std::collections::BTreeMap;

use mlc_data::{Dataset, Embedder, Encoder, Features, Labels, Untagged};

use crate::cost::Size;
use crate::decision::{self, Missing};
use crate::estimate::estimate;
use crate::learner::{Fitted, Learner, Task};
use crate::method::check_cost;
use crate::model::{Description, TrainingSummary};
use crate::profile::Profile;
use crate::{Error, Folds, HeldOut, Method, Model, PrecisionCurve, Target, blank_rows};

/// Below this estimate no column gives the labels away, so none is looked for.
const SUSPICIOUS_F1: f64 = 0.8;

/// What [`Model::fit_with`] takes beside the method's own settings.
#[derive(Clone, Copy, Default)]
pub struct FitOptions<'a> {
    /// Fixes every random choice. Default 0.
    pub seed: u64,
    /// Tunes the decision rule for this metric, on held-out scores. Without it, a method that has
    /// such scores anyway, as `kcefl` does, tunes for micro-F1. The others keep their papers' rules;
    /// with it, they train five times.
    pub optimize: Option<Target>,
    /// The share of true tags that the training rows lack, unless the method's settings give it.
    /// Giving it tunes the rule. By default a tuned rule guesses it; see [`Missing`].
    pub missing: Option<f32>,
    /// Holds out rows at random, as the papers do, whatever their copies, groups and times.
    /// Default false.
    pub plain_folds: bool,
    /// Takes blank rows to be untagged, even if the features say that they have no tag. Default
    /// false, unless the data was read with a choice for such rows.
    pub blanks_are_unknown: bool,
    /// Gives every row held-out scores that are fit to judge it by, where a sample of rougher ones
    /// would do for tuning. Default false.
    pub every_row: bool,
    /// Trains even if the method would pass the limits on memory and time. Default false.
    pub no_limits: bool,
    /// Also reads the text columns with this pretrained encoder. Default none.
    pub embedder: Option<&'a Embedder>,
    /// Told the share of the work that is done, from 0 to 1, possibly from several threads.
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
    /// Asked often, possibly from several threads; true ends the fit with [`Error::Cancelled`].
    pub cancel: Option<&'a (dyn Fn() -> bool + Sync)>,
}

/// A model, with what training knows of its own rows.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// If the rule was tuned, the scores of labelled rows of the data. In time order the earliest
    /// have none.
    pub held_out: Option<HeldOut>,
}

impl Model {
    /// Trains `method` on the rows of `data` that have a known label.
    ///
    /// # Errors
    /// If a setting is out of range, there is nothing to learn from, blank rows seem to mean "no
    /// tags", or the data is too large for the method.
    pub fn fit(data: &Dataset, method: &Method) -> Result<Self, Error> {
        Self::fit_with(data, method, &FitOptions::default())
    }

    /// [`Model::fit`] with a seed, a metric to tune for, or callbacks.
    ///
    /// # Errors
    /// Those of [`Model::fit`], and [`Error::Cancelled`].
    pub fn fit_with(
        data: &Dataset,
        method: &Method,
        options: &FitOptions<'_>,
    ) -> Result<Self, Error> {
        Ok(train(data, method, options)?.model)
    }
}

/// [`Model::fit_with`], keeping the held-out scores.
///
/// # Errors
/// Those of [`Model::fit_with`].
pub fn train(data: &Dataset, method: &Method, options: &FitOptions<'_>) -> Result<Trained, Error> {
    let Learned { mut model, held_out, labels, .. } = learn(data, method, options)?;
    if let left_out @ 1.. = labels.rows() - labels.labelled_rows().len() {
        model
            .description
            .notes
            .push(format!("Rows left out as they have no known label: {left_out}."));
    }
    Ok(Trained { model, held_out })
}

/// A model, with every row of the data as training took it.
pub(crate) struct Learned {
    pub(crate) model: Model,
    pub(crate) held_out: Option<HeldOut>,
    pub(crate) features: Features,
    pub(crate) labels: Labels,
}

pub(crate) fn learn(
    data: &Dataset,
    method: &Method,
    options: &FitOptions<'_>,
) -> Result<Learned, Error> {
    method.validate()?;
    Missing::validate(options.missing)?;
    let (labels, notes) = usable_labels(data.labels(), method)?;
    let (encoding, cancel) = (method.learner().encoding(), options.cancel.unwrap_or(&|| false));
    let (encoder, features) = Encoder::fit_and_encode(data, &encoding, options.embedder, cancel)
        .map_err(|error| if cancel() { Error::Cancelled } else { error.into() })?;
    if features.cols() == 0 {
        return Err(Error::TooLittleData("no column is usable as a feature"));
    }
    if !options.blanks_are_unknown && data.schema().untagged().is_none() {
        match blank_rows::check(data, &encoder, &features, options.seed) {
            // A sheet of ticks has no other way to say that a row has none of the labels.
            Err(Error::BlankRows { rows, .. }) if data.schema().has_ticks() => {
                let settled = data.clone().with_untagged(Untagged::Negative);
                let mut learned = learn(&settled, method, options)?;
                learned.model.description.notes.push(format!(
                    "Rows with no tick that were read as having no label, since their features differ from the others': {rows}."
                ));
                return Ok(learned);
            }
            checked => checked?,
        }
    }

    let rows = labels.labelled_rows();
    let (mut model, mut held_out) = if rows.len() == data.rows() {
        fit_model(data, encoder, &features, &labels, method, options)?
    } else {
        let (features, labels) = (features.select_rows(&rows), labels.select_rows(&rows));
        fit_model(&data.select_rows(&rows), encoder, &features, &labels, method, options)?
    };
    model.description.notes.splice(0..0, [model.encoder.notes(), &notes].concat());
    held_out.iter_mut().flat_map(|held_out| &mut held_out.rows).for_each(|row| *row = rows[*row]);
    Ok(Learned { model, held_out, features, labels })
}

/// Fits and tunes on rows that are all labelled.
fn fit_model(
    data: &Dataset,
    encoder: Encoder,
    features: &Features,
    labels: &Labels,
    method: &Method,
    options: &FitOptions<'_>,
) -> Result<(Model, Option<HeldOut>), Error> {
    let learner = method.learner();
    if !options.no_limits {
        check_cost(method, &Size::of(features, labels))?;
    }
    let folds = match options.plain_folds {
        true => Folds::plain(data.rows(), options.seed),
        false => Folds::of(data, options.seed),
    };
    if data.groups().is_some() && folds.groups().iter().all(|&group| group == 0) {
        return Err(Error::TooLittleData("the labelled rows are all of one group"));
    }
    let task = Task {
        features,
        labels,
        label_names: data.label_names(),
        feature_names: &|| encoder.feature_names(),
        folds: &folds,
        every_row: options.every_row,
        seed: options.seed,
        progress: options.progress.unwrap_or(&|_| {}),
        cancel: options.cancel.unwrap_or(&|| false),
    };
    let Fitted { scorer, mut rule, notes, held_out } = fit(learner, &task, options)?;

    let (mut summary, mut metrics) = (TrainingSummary::of(labels, &folds), BTreeMap::new());
    let mut precision = None;
    if let Some(originals) = held_out.as_ref().map(|held_out| held_out.originals(&folds, labels)) {
        let missing = Missing::of(labels, learner.missing().or(options.missing));
        rule = decision::tune(&originals, labels, options.optimize.unwrap_or_default(), missing);
        let chosen = rule.choose(&originals.scores, originals.candidates.as_ref());
        let (found, all) = estimate(&originals, &chosen, labels, &folds)?;
        (summary.missing, summary.estimate, metrics) = (Some(missing), Some(found), all);
        precision = Some(PrecisionCurve::of(&originals, labels, missing));
        if found.micro_f1 >= SUSPICIOUS_F1 {
            summary.leaking_column = data.leaking_column(&originals.rows);
        }
    }
    let distinct_rows = folds.originals_among(&Vec::from_iter(0..data.rows()));
    let description = Description {
        method: method.clone(),
        label_names: data.label_names().to_vec(),
        rule,
        held_out: metrics,
        training: Some(summary),
        precision,
        profile: Profile::of(&encoder.inputs(data)?, &distinct_rows),
        notes,
    };
    Ok((Model { description, encoder, scorer }, held_out))
}

/// The cells that `method` learns from, and a note if it changes any.
fn usable_labels(given: &Labels, method: &Method) -> Result<(Labels, Vec<String>), Error> {
    let labelled = given.labelled_rows();
    if labelled.is_empty() {
        return Err(Error::TooLittleData("no row has a known label"));
    }
    let unknown: usize = labelled.iter().map(|&row| given.unknown_in_row(row)).sum();
    // Without a single no to learn from, every label would be chosen for every row.
    let only_yes = given.counts().iter().all(|count| count.no == 0);
    if only_yes && unknown == 0 {
        return Err(Error::OnlyYes { blank_rows: given.rows() - labelled.len() });
    }
    let mut notes = Vec::new();
    if unknown > 0 && (only_yes || !method.info().uses_unknown) {
        notes.push(format!("Unknown label cells that `{method}` reads as 0: {unknown}."));
    }
    if !only_yes {
        return Ok((given.clone(), notes));
    }
    let mut filled = Labels::new(given.cols());
    for row in 0..given.rows() {
        match given.positives(row) {
            [] => filled.push_unknown(),
            tags => filled.push_tags(tags.iter().copied()),
        }
    }
    Ok((filled, notes))
}

/// The fit, with held-out scores if its rule is to be tuned. They are of at least one row.
fn fit(learner: &dyn Learner, task: &Task<'_>, options: &FitOptions<'_>) -> Result<Fitted, Error> {
    task.cancelled()?;
    let fitted = learner.fit(task);
    // A solver that was told to stop fails with an error of its own.
    task.cancelled()?;
    let mut fitted = fitted?;
    let must_tune = options.optimize.is_some() || options.missing.is_some();
    let held_out = match fitted.held_out.take() {
        Some(own) => own.among(&task.folds.tested_rows()),
        None if must_tune => cross_validate(learner, task)?,
        None => return Ok(fitted),
    };
    if held_out.rows.is_empty() {
        let cause = match task.folds.in_time_order() {
            true => "no labelled row, or group of them, begins later than another",
            false => "tuning the decision rule takes two labelled rows of different groups",
        };
        return Err(Error::TooLittleData(cause));
    }
    Ok(Fitted { held_out: Some(held_out), ..fitted })
}

fn cross_validate(learner: &dyn Learner, task: &Task<'_>) -> Result<HeldOut, Error> {
    HeldOut::cross_validate(task.labels, task.folds, |split| {
        task.cancelled()?;
        let features = &task.features.select_rows(&split.train);
        let labels = &task.labels.select_rows(&split.train);
        let folds = &task.folds.select_rows(&split.train);
        let fitted = learner.fit(&Task { features, labels, folds, progress: &|_| {}, ..*task })?;
        Ok(fitted.scorer.score(&task.features.select_rows(&split.test))?.scores)
    })
}
