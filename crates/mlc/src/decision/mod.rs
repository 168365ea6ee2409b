//! From scores to label sets.

mod missing;
mod rule;
mod target;
#[cfg(test)]
mod tests;
mod tuning;

use mlc_data::Labels;
use mlc_matrix::Dense;

pub use self::missing::Missing;
pub(crate) use self::rule::{Rule, best_label};
pub use self::target::Target;
pub(crate) use self::tuning::tune;
use crate::{Error, Folds, HeldOut};

/// A rule for the scores of a method from outside this crate, tuned as those of its own are.
#[derive(Clone, Debug, PartialEq)]
pub struct DecisionRule(Rule);

impl DecisionRule {
    /// The rule that does best on `target`. `held_out`, `labels` and `folds` number the rows alike.
    /// `missing` is as in [`FitOptions`](crate::FitOptions).
    ///
    /// # Errors
    /// If no row was scored, a score is not finite, or `missing` is out of range.
    pub fn tune(
        held_out: &HeldOut,
        labels: &Labels,
        folds: &Folds,
        target: Target,
        missing: Option<f32>,
    ) -> Result<Self, Error> {
        Missing::validate(missing)?;
        let scores = held_out.scores.as_slice();
        if scores.is_empty() {
            return Err(Error::TooLittleData("tuning the decision rule takes held-out scores"));
        }
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::solver("a held-out score is not finite"));
        }
        Ok(Self(tune(
            &held_out.originals(folds, labels),
            labels,
            target,
            Missing::of(labels, missing),
        )))
    }

    /// The labels chosen for `rows × labels` scores.
    pub fn choose(&self, scores: &Dense) -> Dense<bool> {
        self.0.choose(scores, None)
    }
}
