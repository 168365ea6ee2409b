//! Choosing only the labels that are right often enough.

use mlc_data::Dataset;

use crate::error::require;
use crate::{Error, Model, PrecisionCurve, Prediction};

/// The answer of [`Model::predict_sure`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurePrediction {
    /// The scores and the sure labels, as from [`Model::predict_candidates`].
    pub prediction: Prediction,
    /// Which rows are unlike the training rows. They have no labels, whatever their scores.
    pub unfamiliar: Vec<bool>,
}

impl Model {
    /// The precision that each threshold gave on held-out training rows.
    ///
    /// # Errors
    /// [`Error::NoHeldOutScores`] if the decision rule was not tuned, or the model is of format 1.
    pub fn precision_curve(&self) -> Result<&PrecisionCurve, Error> {
        self.description.precision.as_ref().ok_or(Error::NoHeldOutScores)
    }

    /// Chooses the labels that are right at least `precision` of the time. If that is out of reach
    /// there are none, and [`PrecisionCurve::best`] says what could be had.
    ///
    /// The promise is for these rows together: if many are unfamiliar, borderline ones count as that too.
    ///
    /// # Errors
    /// Those of [`Model::predict`] and [`Model::precision_curve`], and if `precision` is no share.
    pub fn predict_sure(&self, data: &Dataset, precision: f32) -> Result<SurePrediction, Error> {
        require_precision(precision)?;
        let step = self.precision_curve()?.step_for(precision);
        let threshold = step.map_or(f32::INFINITY, |step| step.threshold);
        let mut prediction = self.predict_candidates(data)?.threshold(threshold);
        let (inputs, rows) = (self.encoder().inputs(data)?, Vec::from_iter(0..data.rows()));
        let mut unfamiliar = self.description.profile.unfamiliar(&inputs, &rows);
        prediction.uninformed.iter().for_each(|&row| unfamiliar[row] = true);
        for row in rows.into_iter().filter(|&row| unfamiliar[row]) {
            prediction.labels.row_mut(row).fill(false);
        }
        Ok(SurePrediction { prediction, unfamiliar })
    }
}

pub(super) fn require_precision(precision: f32) -> Result<(), Error> {
    require(precision > 0.0 && precision < 1.0, "precision", precision, "between 0 and 1")
}
