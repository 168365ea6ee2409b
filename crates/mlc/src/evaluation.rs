//! Measuring a model against labelled rows.

use mlc_data::{Dataset, MatchedLabels};
use mlc_eval_metrics::Report;

use crate::{Error, Model};

/// How well a model's predictions match a data set's labels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The metrics over the model's labels, in the model's order.
    pub report: Report,
    /// Labels of the model that the data lacks.
    pub absent: Vec<String>,
    /// Labels of the data that the model never saw, each with its number of rows. The metrics leave them out.
    pub unseen: Vec<(String, usize)>,
}

impl Model {
    /// Predicts `data` and compares with its labels, matched by name. Unknown cells do not count.
    ///
    /// # Errors
    /// Those of [`Model::predict`], and if none of the model's labels is known for any row.
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation, Error> {
        let prediction = self.predict(data)?;
        let MatchedLabels { labels: truth, absent, unseen } = data.labels_named(self.label_names());
        let report = mlc_eval_metrics::evaluate(
            truth.to_dense().as_slice(),
            prediction.labels.as_slice(),
            Some(prediction.scores.as_slice()),
            truth.cols(),
        )?;
        Ok(Evaluation { report, absent, unseen })
    }
}
