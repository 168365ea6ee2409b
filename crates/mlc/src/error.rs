//! Everything that can go wrong in training, predicting and loading.

use std::fmt::Display;
use std::path::PathBuf;

use mlc_data::{Hint, OptionName};

/// Why a model could not be trained, used, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or its columns do not suit the model.
    #[error(transparent)]
    Data(#[from] mlc_data::Error),
    /// The metrics are undefined on this data.
    #[error(transparent)]
    Metrics(#[from] mlc_eval_metrics::Error),
    /// A method, setting or choice was named that does not exist.
    #[error("there is no {what} `{name}`; {hint}")]
    UnknownName {
        /// The kind of thing asked for.
        what: &'static str,
        /// The name given.
        name: String,
        /// The likeliest name, or all of them.
        hint: String,
    },
    /// A setting is out of range.
    #[error("`{name}` is {got}, but must be {want}")]
    Setting {
        /// The setting.
        name: String,
        /// Its value.
        got: String,
        /// The values that it may take.
        want: String,
    },
    /// The data holds too little to learn from.
    #[error("cannot train: {0}")]
    TooLittleData(&'static str),
    /// The features tell the blank rows from the tagged ones, so a blank is probably no accident.
    #[error(
        "cannot train: the features tell the {rows} blank rows from the tagged ones (AUC {auc:.2}), \
         so a blank probably means that a row has no tags, not that nobody has tagged it yet"
    )]
    BlankRows {
        /// The rows with no known label.
        rows: usize,
        /// The area under the ROC curve with which held-out rows were told apart.
        auc: f64,
    },
    /// Every labelled row has every label.
    #[error("cannot train: every tagged row has every tag, so there is no \"no\" to learn from")]
    OnlyYes {
        /// The rows with no known label.
        blank_rows: usize,
    },
    /// The method would need too much memory or time on data of this shape.
    #[error("`{method}` would need {need} for {shape}; {advice}")]
    TooLarge {
        /// The method's name.
        method: &'static str,
        /// The estimate, and the limit that it passes.
        need: String,
        /// The size of the data.
        shape: String,
        /// What would work.
        advice: String,
    },
    /// A precision was asked of a model that does not know its own.
    #[error("the model has no held-out scores to tell its precision by, so train it again")]
    NoHeldOutScores,
    /// The caller asked to stop.
    #[error("training was cancelled")]
    Cancelled,
    /// A solver failed on this data.
    #[error("{0}")]
    Solver(String),
    /// A model file could not be opened.
    #[error("cannot read {}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// The bytes are something other than a model.
    #[error("this is not an mlc model file")]
    NotAModel,
    /// The model was saved by a later version.
    #[error("the model has format {found}, but this version reads up to {known}; upgrade mlc")]
    NewerModel {
        /// The file's format version.
        found: u64,
        /// The newest that this version reads.
        known: u64,
    },
    /// The model file is cut short or contradicts itself.
    #[error("the model file is truncated or damaged: {0}")]
    DamagedModel(String),
}

impl Error {
    /// The options that would avoid this error.
    pub fn hints(&self) -> Vec<Hint> {
        let untagged = |purpose, value| Hint::new(purpose, OptionName::Untagged).with_value(value);
        let negative = || untagged("if blank rows have no tags", "negative");
        match self {
            Self::Data(error) => error.hints().to_vec(),
            Self::BlankRows { .. } => {
                vec![negative(), untagged("if they are not tagged yet", "unknown")]
            }
            Self::OnlyYes { blank_rows: 1.. } => vec![negative()],
            Self::NoHeldOutScores => {
                let purpose = "unless its method is the default";
                vec![Hint::new(purpose, OptionName::Optimize).with_value("micro-f1")]
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn unknown_name(what: &'static str, name: &str, known: &[&str]) -> Self {
        let hint = match mlc_data::closest(name, known.iter().copied()) {
            Some(likeliest) => format!("did you mean `{likeliest}`?"),
            None if known.is_empty() => "there are none".to_owned(),
            None => format!("choose from {}", known.join(", ")),
        };
        Self::UnknownName { what, name: name.to_owned(), hint }
    }

    pub(crate) fn solver(cause: impl Display) -> Self {
        Self::Solver(cause.to_string())
    }

    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::DamagedModel(cause.to_string())
    }
}

/// An [`Error::Setting`] unless `holds`.
pub(crate) fn require(holds: bool, name: &str, got: impl Display, want: &str) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::Setting { name: name.to_owned(), got: got.to_string(), want: want.to_owned() })
}

pub(crate) fn require_positive(
    name: &str,
    got: impl Into<f64> + Display + Copy,
) -> Result<(), Error> {
    require(got.into().is_finite() && got.into() > 0.0, name, got, "finite and positive")
}

pub(crate) fn require_non_negative(
    name: &str,
    got: impl Into<f64> + Display + Copy,
) -> Result<(), Error> {
    require(got.into().is_finite() && got.into() >= 0.0, name, got, "finite and not negative")
}

pub(crate) fn require_count(name: &str, got: usize) -> Result<(), Error> {
    require(got > 0, name, got, "at least 1")
}

/// The one of `choices` that `name` names, in either case and with `-` or `_`.
pub(crate) fn choose<T: Clone>(
    what: &'static str,
    name: &str,
    choices: &[T],
    name_of: impl Fn(&T) -> &'static str,
) -> Result<T, Error> {
    let wanted = name.trim().to_lowercase().replace('_', "-");
    choices.iter().find(|choice| name_of(choice) == wanted).cloned().ok_or_else(|| {
        Error::unknown_name(what, name, &choices.iter().map(&name_of).collect::<Vec<_>>())
    })
}
