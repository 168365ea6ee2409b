//! A trained model, and prediction.

use std::collections::BTreeMap;
use std::fmt;

use mlc_data::{Dataset, Encoder};
use mlc_eval_metrics::Metric;
use mlc_matrix::Dense;
use serde::{Deserialize, Serialize};

use crate::decision::Rule;
use crate::learner::Scorer;
use crate::{Error, Method, Prediction};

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
    pub(crate) notes: Vec<String>,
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
        let features = self.encoder().encode(data)?;
        let scored = match data.rows() {
            0 => Dense::zeros(0, self.label_names().len()).into(),
            _ => self.scorer.score(&features)?,
        };
        if let Some(cell) = scored.scores.as_slice().iter().position(|score| !score.is_finite()) {
            let row = cell / scored.scores.cols() + 1;
            let cause =
                format_args!("row {row} has no finite score: a value in it is far too large");
            return Err(Error::solver(cause));
        }
        Ok(self.description.rule.decide(scored))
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
