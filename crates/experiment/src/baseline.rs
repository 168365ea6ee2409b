//! Stored scores that later runs must not fall below.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use mlc::metrics::Metric;
use serde::{Deserialize, Serialize};

use crate::escape::line;
use crate::files::{self, Stored};
use crate::{Case, Error, Protocol, Results, Rules};

/// The mean scores of one run, and how far a later run may fall short of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    tolerance: f64,
    protocol: Protocol,
    /// By data set.
    checksums: BTreeMap<String, String>,
    /// By [`label`], then by metric key.
    scores: BTreeMap<String, BTreeMap<String, f64>>,
}

impl Stored for Baseline {
    const FORMAT: &'static str = "mlc-baseline";
    const VERSION: u32 = 1;
}

/// How results compare with a [`Baseline`]. It displays as a line for each finding.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// The number of scores compared, at least 1 unless jobs failed.
    pub compared: usize,
    /// Scores that are worse by more than the tolerance.
    pub worse: Vec<Movement>,
    /// Scores that are better by more than the tolerance.
    pub better: Vec<Movement>,
    /// Cases that gave no score, each with the reason.
    pub failed: Vec<String>,
    /// Cases that ran, but that the baseline lacks.
    pub new: Vec<String>,
    /// Cases of the baseline that did not run.
    pub not_run: Vec<String>,
    /// Data sets whose content is not what the baseline saw.
    pub changed_data: Vec<String>,
}

/// A score that left the tolerance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// The method, the data set and the missing rate.
    pub case: String,
    /// What was measured.
    pub metric: Metric,
    /// The baseline's mean.
    pub before: f64,
    /// This run's mean.
    pub after: f64,
}

impl Baseline {
    /// A tolerance that covers the difference between processors over a few splits.
    pub const DEFAULT_TOLERANCE: f64 = 0.02;

    /// Takes the means of the reported metrics. A later mean may be worse by `tolerance`, or by
    /// that share of a score above 1, as coverage is.
    ///
    /// # Errors
    /// If a job failed or has not run, or the tolerance is negative.
    pub fn of(results: &Results, tolerance: f64) -> Result<Self, Error> {
        if !(tolerance.is_finite() && tolerance >= 0.0) {
            let message =
                format!("the tolerance is {tolerance}, but must be finite and not negative");
            return Err(Error::Invalid(message));
        }
        require_all_shards(results)?;
        let mut scores = BTreeMap::new();
        for case in &results.cases {
            if let Some(reason) = case.failures().next() {
                let message =
                    format!("a baseline needs every job, but {} failed: {reason}", label(case));
                return Err(Error::Baseline(message));
            }
            let mean = |&metric: &Metric| Some((metric.key().to_owned(), case.score(metric)?.mean));
            scores.insert(label(case), results.metrics.iter().filter_map(mean).collect());
        }
        let checksums = results.datasets.iter().map(|set| (set.name.clone(), set.checksum.clone()));
        Ok(Self {
            tolerance,
            protocol: results.protocol.clone(),
            checksums: checksums.collect(),
            scores,
        })
    }

    /// The rules that it was made under, which a run must follow to be checked against it.
    pub fn rules(&self) -> Rules {
        self.protocol.rules
    }

    /// Writes the baseline as JSON.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        files::write_json(path.as_ref(), self)
    }

    /// Reads a file that [`Self::save`] wrote.
    ///
    /// # Errors
    /// If it is missing, damaged, of another kind or of another version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        files::read_json(path.as_ref())
    }

    /// Compares every case that both have, on the metrics that the baseline holds.
    ///
    /// # Errors
    /// If the splits or rules differ, a shard is missing, or there is nothing to compare.
    pub fn check(&self, results: &Results) -> Result<Check, Error> {
        require_all_shards(results)?;
        let essence = |protocol: &Protocol| Protocol {
            missing_rates: Vec::new(),
            optimize: protocol.shared_target(),
            ..protocol.clone()
        };
        if essence(&self.protocol) != essence(&results.protocol) {
            let (stored, run) = (&self.protocol, &results.protocol);
            return Err(Error::Baseline(format!(
                "the baseline is for {stored}, but this run used {run}"
            )));
        }
        let mut check = Check::default();
        for case in &results.cases {
            match (case.failures().next(), self.scores.get(&label(case))) {
                (Some(reason), _) => check.failed.push(format!("{}: {reason}", label(case))),
                (None, Some(scores)) => self.compare(case, scores, &mut check)?,
                (None, None) => check.new.push(label(case)),
            }
        }
        let run: Vec<String> = results.cases.iter().map(label).collect();
        check.not_run = self.scores.keys().filter(|case| !run.contains(case)).cloned().collect();
        if check.compared == 0 && check.failed.is_empty() {
            let example = check.not_run.first().map_or("none", String::as_str);
            let message =
                format!("the baseline has no case of this run; it has, for one, {example}");
            return Err(Error::Baseline(message));
        }
        check.changed_data = (results.datasets.iter())
            .filter(|set| {
                self.checksums.get(&set.name).is_some_and(|stored| *stored != set.checksum)
            })
            .map(|set| set.name.clone())
            .collect();
        Ok(check)
    }

    fn compare(
        &self,
        case: &Case,
        scores: &BTreeMap<String, f64>,
        check: &mut Check,
    ) -> Result<(), Error> {
        for (key, &before) in scores {
            let metric: Metric = key
                .parse()
                .map_err(|error| Error::Baseline(format!("in the baseline, {error}")))?;
            let Some(after) = case.score(metric).map(|summary| summary.mean) else {
                check.failed.push(format!("{}: {} is not defined", label(case), metric.title()));
                continue;
            };
            check.compared += 1;
            if (after - before).abs() > self.tolerance * before.max(1.0) {
                let improved = (after > before) == metric.higher_is_better();
                let list = if improved { &mut check.better } else { &mut check.worse };
                list.push(Movement { case: label(case), metric, before, after });
            }
        }
        Ok(())
    }
}

fn label(case: &Case) -> String {
    format!("{} on {} at missing rate {}", case.method, case.dataset, case.missing_rate)
}

fn require_all_shards(results: &Results) -> Result<(), Error> {
    match results.pending() {
        0 => Ok(()),
        pending => Err(Error::Baseline(format!(
            "a baseline needs every job, but {pending} of other shards have not run"
        ))),
    }
}

impl Check {
    /// Whether no job failed and no score is worse.
    pub fn passed(&self) -> bool {
        self.worse.is_empty() && self.failed.is_empty()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts = |moved: &[Movement]| moved.iter().map(Movement::to_string).collect::<Vec<_>>();
        let findings = [
            ("worse", &texts(&self.worse)),
            ("failed", &self.failed),
            ("better", &texts(&self.better)),
            ("not in the baseline", &self.new),
            ("data changed since the baseline", &self.changed_data),
        ];
        for (kind, list) in findings {
            list.iter().try_for_each(|finding| writeln!(f, "{kind}: {}", line(finding)))?;
        }
        let (compared, worse, better) = (self.compared, self.worse.len(), self.better.len());
        write!(f, "{compared} scores compared with the baseline: {worse} worse, {better} better")?;
        match self.not_run.len() {
            0 => Ok(()),
            cases => write!(f, "; {cases} of its cases did not run"),
        }
    }
}

impl fmt::Display for Movement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { case, metric, before, after } = self;
        write!(f, "{case}: {} went from {before:.4} to {after:.4}", metric.title())
    }
}
