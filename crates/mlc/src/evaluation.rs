//! Measuring a model against labelled rows.

use std::collections::{BTreeMap, HashSet};

use mlc_data::{Dataset, MatchedLabels};
use mlc_eval_metrics::{Evaluator, Report};

use crate::truth::truth_row;
use crate::{Error, Model};

/// How well a model's predictions match a data set's labels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The metrics over the model's labels, in the model's order.
    pub report: Report,
    /// The rows given, including those with no known label.
    pub rows: usize,
    /// Labels of the model that the data lacks.
    pub absent: Vec<String>,
    /// Labels of the data that the model never saw, each with its number of rows. The metrics leave them out.
    pub unseen: Vec<(String, usize)>,
}

/// Builds an [`Evaluation`] batch by batch. See [`Model::evaluator`].
pub struct ModelEvaluator<'a> {
    model: &'a Model,
    metrics: Evaluator,
    rows: usize,
    /// The labels that every batch so far lacks.
    absent: Option<Vec<String>>,
    unseen: BTreeMap<String, usize>,
}

impl Model {
    /// Predicts `data` and compares with its labels, matched by name. Unknown cells do not count.
    ///
    /// # Errors
    /// Those of [`Model::predict`], and if none of the model's labels is known for any row.
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation, Error> {
        let mut evaluator = self.evaluator();
        evaluator.add(data)?;
        evaluator.finish()
    }

    /// [`Model::evaluate`] for rows that come in batches, of which none is kept.
    pub fn evaluator(&self) -> ModelEvaluator<'_> {
        let labels = self.label_names().len();
        let metrics = match self.training().filter(|training| training.label_counts.len() == labels)
        {
            Some(training) => Evaluator::with_propensities(&training.label_counts, training.rows),
            None => Evaluator::new(labels),
        };
        ModelEvaluator { model: self, metrics, rows: 0, absent: None, unseen: BTreeMap::new() }
    }
}

impl ModelEvaluator<'_> {
    /// Predicts one batch, and compares with its labels.
    ///
    /// # Errors
    /// Those of [`Model::predict`].
    pub fn add(&mut self, batch: &Dataset) -> Result<(), Error> {
        let prediction = self.model.predict_candidates(batch)?;
        let MatchedLabels { labels, absent, unseen } = batch.labels_named(self.model.label_names());
        for row in 0..batch.rows() {
            let scores = prediction.row(row).map(|cell| (cell.label, cell.score));
            self.metrics.add_scored(truth_row(&labels, row), prediction.chosen(row), scores)?;
        }
        self.rows += batch.rows();
        unseen.into_iter().for_each(|(name, rows)| *self.unseen.entry(name).or_default() += rows);
        match &mut self.absent {
            None => self.absent = Some(absent),
            Some(so_far) => {
                let absent = HashSet::<String>::from_iter(absent);
                so_far.retain(|name| absent.contains(name));
            }
        }
        Ok(())
    }

    /// The evaluation of all batches.
    ///
    /// # Errors
    /// If none of the model's labels was known for any row.
    pub fn finish(self) -> Result<Evaluation, Error> {
        Ok(Evaluation {
            report: self.metrics.finish()?,
            rows: self.rows,
            absent: self.absent.unwrap_or_default(),
            unseen: self.unseen.into_iter().collect(),
        })
    }
}
