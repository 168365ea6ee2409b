//! A trained model, and prediction.

use std::collections::BTreeMap;
use std::fmt;

use mlc_data::{Dataset, Encoder, Features, Labels};
use mlc_eval_metrics::Metric;
use mlc_matrix::Dense;
use serde::{Deserialize, Serialize};

use crate::decision::Rule;
use crate::learner::Scorer;
use crate::profile::Profile;
use crate::{Error, Estimate, Folds, Method, Missing, PrecisionCurve, Prediction};

/// A trained method, with the feature encoder before it and the decision rule after it.
pub struct Model {
    pub(crate) description: Description,
    pub(crate) encoder: Encoder,
    pub(crate) scorer: Box<dyn Scorer>,
}

/// All of a model but its encoder and its arrays.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) method: Method,
    pub(crate) label_names: Vec<String>,
    pub(crate) rule: Rule,
    /// By metric key.
    pub(crate) held_out: BTreeMap<String, f64>,
    /// `None` in format 1.
    #[serde(default)]
    pub(crate) training: Option<TrainingSummary>,
    /// `None` in format 1, and if the rule was not tuned.
    #[serde(default)]
    pub(crate) precision: Option<PrecisionCurve>,
    #[serde(default)]
    pub(crate) profile: Profile,
    pub(crate) notes: Vec<String>,
}

/// What a model was trained on, and what that says of new rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrainingSummary {
    /// The labelled rows.
    pub rows: usize,
    /// Those of them that are a copy or near-copy of an earlier one.
    pub copies: usize,
    /// Whether held-out rows were later than the rows that scored them.
    pub in_time_order: bool,
    /// Each label's number of rows.
    pub label_counts: Vec<usize>,
    /// The share of tags that the rule allows for, if it was tuned.
    pub missing: Option<Missing>,
    /// The quality to expect, if the rule was tuned.
    pub estimate: Option<Estimate>,
    /// A column that alone nearly gives the labels away; see [`Dataset::leaking_column`].
    pub leaking_column: Option<String>,
}

impl TrainingSummary {
    pub(crate) fn of(labels: &Labels, folds: &Folds) -> Self {
        Self {
            rows: labels.rows(),
            copies: folds.copy_count(),
            in_time_order: folds.in_time_order(),
            label_counts: labels.counts().iter().map(|count| count.yes).collect(),
            missing: None,
            estimate: None,
            leaking_column: None,
        }
    }
}

impl Model {
    /// Scores every label for every row, and chooses each row's set. Columns are matched by name,
    /// and any labels that `data` has are ignored.
    ///
    /// # Errors
    /// If a feature column is missing, or holds values of another kind than in training.
    pub fn predict(&self, data: &Dataset) -> Result<Prediction, Error> {
        Ok(self.predict_candidates(data)?.with_every_label(self.label_names().len()))
    }

    /// [`Model::predict`], without a column for every label if the model has very many. Read the
    /// answer through [`Prediction::row`] and [`Prediction::chosen`].
    ///
    /// # Errors
    /// Those of [`Model::predict`].
    pub fn predict_candidates(&self, data: &Dataset) -> Result<Prediction, Error> {
        self.predict_features(&self.encoder().encode(data)?)
    }

    /// [`Model::predict_candidates`] of rows that are already encoded.
    pub(crate) fn predict_features(&self, features: &Features) -> Result<Prediction, Error> {
        let scored = match features.rows() {
            0 => Dense::zeros(0, self.label_names().len()).into(),
            _ => self.scorer.score(features)?,
        };
        if let Some(cell) = scored.scores.as_slice().iter().position(|score| !score.is_finite()) {
            let row = cell / scored.scores.cols() + 1;
            let cause =
                format_args!("row {row} has no finite score: a value in it is far too large");
            return Err(Error::solver(cause));
        }
        let mut prediction = self.description.rule.decide(scored);
        // Models of format 1 predict as they always did.
        if self.training().is_some() {
            prediction.uninformed =
                (0..features.rows()).filter(|&row| features.uninformed[row]).collect();
            prediction
                .uninformed
                .iter()
                .for_each(|&row| prediction.labels.row_mut(row).fill(false));
        }
        if let Some(missing @ Missing::Given(_)) = self.missing() {
            prediction.scores = prediction.scores.map(|score| missing.true_tag_score(score));
        }
        Ok(prediction)
    }

    /// A held-out score on the scale of a prediction's: of the true tag if `missing` was given.
    pub fn true_tag_score(&self, score: f32) -> f32 {
        self.missing().map_or(score, |missing| missing.true_tag_score(score))
    }

    /// What training saw and estimated. Model files of format 1 do not say.
    pub fn training(&self) -> Option<&TrainingSummary> {
        self.description.training.as_ref()
    }

    /// The share of true tags that the training rows were taken to lack, if the rule was tuned.
    pub fn missing(&self) -> Option<Missing> {
        self.training()?.missing
    }

    /// The micro-F1 to expect on new rows, if the rule was tuned.
    pub fn estimate(&self) -> Option<Estimate> {
        self.training()?.estimate
    }

    /// Whether the model gives a row exactly one tag, as nearly every training row had.
    pub fn gives_one_tag(&self) -> bool {
        self.description.rule == Rule::Best
    }

    /// Whether training rows can be read back from the model file.
    pub fn stores_rows(&self) -> bool {
        self.scorer.stores_rows()
    }

    /// The method, with the settings that it was trained with.
    pub fn method(&self) -> &Method {
        &self.description.method
    }

    /// The labels, in the order of a prediction's columns.
    pub fn label_names(&self) -> &[String] {
        &self.description.label_names
    }

    /// How columns become features. It also reads new files the way the training file was read.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// For a model with a sentence encoder: see [`Encoder::set_embedder`].
    pub fn set_embedder(&mut self, embedder: mlc_data::Embedder) {
        self.encoder.set_embedder(embedder);
    }

    /// What training found or assumed, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.description.notes
    }

    /// A set metric on training rows that were scored as if new, if the decision rule was tuned.
    ///
    /// It is measured against the labels given, so missing ones make it pessimistic.
    pub fn held_out(&self, metric: Metric) -> Option<f64> {
        self.description.held_out.get(metric.key()).copied()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Description { method, label_names, .. } = &self.description;
        let mut fields = f.debug_struct("Model");
        fields.field("method", method).field("label_names", label_names).finish_non_exhaustive()
    }
}
