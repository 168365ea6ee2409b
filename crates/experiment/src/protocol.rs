//! How rows are split, labels hidden and decision rules tuned.

use std::fmt::{self, Display};

use mlc::data::Dataset;
use mlc::splits::{self, Split};
use mlc::{Folds, Target};
use serde::{Deserialize, Serialize};

/// How rows are split and labels hidden. Every method gets the same splits and the same masks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    /// The shares of the training rows' positive labels to hide, each from 0 to 1. Test labels
    /// are never hidden. Default: only 0.
    pub missing_rates: Vec<f64>,
    /// Default: five random splits, with a quarter of the rows for testing.
    pub splits: Splits,
    /// Whether each label's positives are divided in proportion. Default false.
    pub stratified: bool,
    /// Fixes the splits, the masks and the methods' own random choices. Default 0.
    pub seed: u64,
    /// Tunes every method's decision rule for this metric, on training rows, whatever the
    /// [`rules`](Self::rules). Default none, which under [`Rules::Tuned`] means micro-F1.
    pub optimize: Option<Target>,
    /// Default [`Rules::Tuned`]. A file that does not say was made under [`Rules::Paper`].
    #[serde(default = "Rules::paper")]
    pub rules: Rules,
}

/// What a comparison holds equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rules {
    /// Every method's decision rule is tuned alike, and copies of a row stay on one side of a split.
    #[default]
    Tuned,
    /// A published method keeps its paper's decision rule, and copies are not looked for
    /// unless the data has groups or times.
    Paper,
}

impl Rules {
    fn paper() -> Self {
        Self::Paper
    }
}

/// How a data set is divided into training and test rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Splits {
    /// Independent splits.
    Random {
        /// How many.
        repeats: usize,
        /// The share of rows held out, strictly between 0 and 1.
        test_fraction: f64,
    },
    /// Cross-validation with this many folds, at least 2.
    Folds(usize),
    /// It is not: each has one of the experiment's [`test_sets`](crate::Experiment::test_sets).
    Given {
        /// How many seeds to hide labels and train with.
        repeats: usize,
    },
}

impl Splits {
    /// The number of splits.
    pub fn count(self) -> usize {
        match self {
            Self::Random { repeats, .. } | Self::Given { repeats } => repeats,
            Self::Folds(folds) => folds,
        }
    }
}

impl Default for Protocol {
    fn default() -> Self {
        Self {
            missing_rates: vec![0.0],
            splits: Splits::Random { repeats: 5, test_fraction: 0.25 },
            stratified: false,
            seed: 0,
            optimize: None,
            rules: Rules::default(),
        }
    }
}

impl Protocol {
    /// The metric that every method is tuned for, if they all are.
    pub fn shared_target(&self) -> Option<Target> {
        self.optimize.or((self.rules == Rules::Tuned).then(Target::default))
    }

    /// The seed of one split, of its masks and of the methods trained on it. It does not depend on
    /// the number of splits, so more repeats reuse the stored ones.
    pub(crate) fn seed_of(&self, split: usize) -> u64 {
        // A wide stride keeps the splits of neighbouring seeds from coinciding.
        self.seed.wrapping_add((split as u64) << 32)
    }

    /// The splits of `data`. With a given test set, each trains on all of it and tests on none.
    pub(crate) fn divide(&self, data: &Dataset) -> Result<Vec<Split>, splits::Error> {
        let folds = || match (self.rules, data.groups(), data.times()) {
            (Rules::Paper, None, None) => Folds::plain(data.rows(), self.seed),
            _ => Folds::of(data, self.seed),
        };
        let strata = self.stratified.then(|| data.labels());
        match self.splits {
            Splits::Given { repeats } => {
                Ok(vec![Split { train: (0..data.rows()).collect(), test: Vec::new() }; repeats])
            }
            Splits::Folds(count) => folds().k_fold(count, strata),
            Splits::Random { repeats, test_fraction } => {
                // Time allows one such split, and repeating it would feign evidence.
                let (folds, repeats) = (folds(), if data.times().is_some() { 1 } else { repeats });
                let seeded = (0..repeats).map(|split| folds.clone().with_seed(self.seed_of(split)));
                seeded.map(|folds| folds.holdout(test_fraction, strata)).collect()
            }
        }
    }
}

/// The splits, the seed and the tuning, as a phrase.
impl Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.stratified { "stratified" } else { "random" };
        match self.splits {
            Splits::Folds(folds) => write!(f, "{folds} {kind} folds")?,
            Splits::Random { repeats, test_fraction } => {
                let plural = if repeats == 1 { "" } else { "s" };
                let share = percent(test_fraction);
                write!(f, "{repeats} {kind} split{plural} with {share} of the rows for testing")?;
            }
            Splits::Given { repeats: 1 } => write!(f, "given training and test rows")?,
            Splits::Given { repeats } => {
                write!(f, "given training and test rows, {repeats} times")?;
            }
        }
        write!(f, " (seed {}", self.seed)?;
        if self.rules == Rules::Paper {
            write!(f, ", the papers' rules")?;
        }
        if let Some(target) = self.shared_target() {
            write!(f, ", every method tuned for {target}")?;
        }
        write!(f, ")")
    }
}

/// `0.125` as `12.5%`.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0).round() / 10.0)
}
