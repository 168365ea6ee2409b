//! Methods from outside mlc: one that can be called, or one whose predictions are in files.

use std::error::Error;
use std::fmt;
use std::path::PathBuf;

use mlc::data::Dataset;
use mlc::matrix::Dense;

/// Why a job failed.
pub type JobError = Box<dyn Error + Send + Sync>;

/// Your own method, to stand beside mlc's in the tables, tests and plots.
///
/// Its decision rule is tuned as theirs are, which calls it again on folds of the training rows.
/// Where nothing is tuned, a score of 0.5 or more is a yes.
///
/// ```
/// use mlc::matrix::Dense;
/// use mlc_experiment::{Classifier, JobError, Round};
///
/// struct Frequencies;
///
/// impl Classifier for Frequencies {
///     fn name(&self) -> String {
///         "frequencies".into()
///     }
///
///     fn fit_and_score(&self, round: &Round<'_>) -> Result<Dense, JobError> {
///         let counts = round.train.labels().counts();
///         Ok(Dense::from_fn(round.test.rows(), counts.len(), |_, label| counts[label].frequency()))
///     }
/// }
/// ```
pub trait Classifier: Sync {
    /// What the tables call it.
    fn name(&self) -> String;

    /// Trains on `round.train`, and scores each of its labels for each row of `round.test`.
    /// Scores are finite, and higher for likelier labels. Calls may overlap.
    ///
    /// # Errors
    /// Any. The job then shows as failed, and the others go on.
    fn fit_and_score(&self, round: &Round<'_>) -> Result<Dense, JobError>;
}

impl fmt::Debug for dyn Classifier + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

/// What a [`Classifier`] is to train on and to score.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Round<'a> {
    /// The rows to train on, less the labels that are hidden.
    pub train: &'a Dataset,
    /// The rows to score. All their labels are unknown.
    pub test: &'a Dataset,
    /// Where the rows of `train` are in the experiment's data set.
    pub train_rows: &'a [usize],
    /// Where the rows of `test` are in it; `None` if they are its given test set.
    pub test_rows: Option<&'a [usize]>,
    /// For the method's own random choices.
    pub seed: u64,
}

/// Another tool's predictions for the given test sets, in any form that
/// [`Dataset::read_predictions`] takes.
///
/// They are scored as they are: a file's own choice of labels, or else its scores from 0.5 up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PredictionFiles {
    /// What the tables call the method.
    pub name: String,
    /// The path. Where the experiment has several of them, `{data}` stands for the data set's name,
    /// `{missing}` for the missing rate, such as `0.4`, and `{repeat}` for the repeat, from 1.
    pub pattern: String,
}

impl PredictionFiles {
    pub(crate) const PLACEHOLDERS: [&str; 3] = ["{data}", "{missing}", "{repeat}"];

    pub(crate) fn path(&self, dataset: &str, missing_rate: f64, split: usize) -> PathBuf {
        let [data, missing, repeat] = Self::PLACEHOLDERS;
        let numbered = (self.pattern.replace(missing, &missing_rate.to_string()))
            .replace(repeat, &(split + 1).to_string());
        numbered.replace(data, dataset).into()
    }
}
