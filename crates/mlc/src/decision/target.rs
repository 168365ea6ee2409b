//! The metrics that a rule can be tuned for.

use std::fmt;
use std::str::FromStr;

use mlc_eval_metrics::Metric;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::choose;

/// A metric that the decision rule can be tuned for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Target {
    /// The F1 of all cells together.
    #[default]
    MicroF1,
    /// The mean F1 of a row.
    ExampleF1,
    /// The mean F1 of a label, which gives rare labels their own thresholds.
    MacroF1,
    /// The share of wrong cells.
    HammingLoss,
    /// The share of rows with no wrong cell.
    SubsetAccuracy,
}

impl Target {
    /// Every target.
    pub const ALL: [Self; 5] =
        [Self::MicroF1, Self::ExampleF1, Self::MacroF1, Self::HammingLoss, Self::SubsetAccuracy];

    /// The name for commands and files.
    pub fn name(&self) -> &'static str {
        match self {
            Self::MicroF1 => "micro-f1",
            Self::ExampleF1 => "example-f1",
            Self::MacroF1 => "macro-f1",
            Self::HammingLoss => "hamming-loss",
            Self::SubsetAccuracy => "subset-accuracy",
        }
    }

    /// The metric itself.
    pub fn metric(self) -> Metric {
        match self {
            Self::MicroF1 => Metric::MicroF1,
            Self::ExampleF1 => Metric::ExampleF1,
            Self::MacroF1 => Metric::MacroF1,
            Self::HammingLoss => Metric::HammingLoss,
            Self::SubsetAccuracy => Metric::SubsetAccuracy,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("tunable metric", name, &Self::ALL, Self::name)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
