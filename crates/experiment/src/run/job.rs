//! One method, trained and tested on one split.

use std::cmp::Reverse;
use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use mlc::splits::{Split, hide_labels};
use mlc::{FitOptions, Model};
use sha2::{Digest, Sha256};

use super::plan::Prepared;
use crate::{Measurement, MethodColumn, Outcome, Protocol};

pub(super) struct Job<'a> {
    pub(super) dataset: &'a Prepared<'a>,
    pub(super) split: usize,
    pub(super) missing_rate: f64,
    pub(super) method: &'a MethodColumn,
    pub(super) protocol: &'a Protocol,
}

impl Job<'_> {
    /// The job's place in the queue. Jobs go in rounds of one split and rate, so the first round
    /// shows what each method costs. A round starts with its largest data set, so the last one
    /// ends on short jobs and leaves no core idle for long.
    pub(super) fn turn(&self) -> impl Ord + use<> {
        // The bits of floats that are not negative are ordered as the floats are.
        (self.split, self.missing_rate.to_bits(), Reverse(self.size()))
    }

    /// A rough guide to the cost, before any has been measured.
    pub(super) fn size(&self) -> usize {
        let info = &self.dataset.info;
        info.rows * (info.features + info.labels)
    }

    /// Feeds `hasher` everything that [`Self::run`] reads.
    pub(super) fn identify(&self, hasher: &mut Sha256) {
        let (checksum, test_rows) =
            (&self.dataset.info.checksum, &self.dataset.splits[self.split].test);
        let (seed, optimize) = (self.protocol.seed_of(self.split), self.protocol.optimize);
        // The text need only be stable within one executable, which is part of the key.
        let inputs = (checksum, test_rows, self.missing_rate, &self.method.method, seed, optimize);
        hasher.update(format!("{inputs:?}"));
    }

    pub(super) fn run(&self) -> Outcome {
        outcome_of(|| self.measure())
    }

    fn measure(&self) -> Result<Measurement, Box<dyn Error>> {
        let Split { train, test } = &self.dataset.splits[self.split];
        let (train, test) =
            (self.dataset.data.select_rows(train), self.dataset.data.select_rows(test));
        let seed = self.protocol.seed_of(self.split);
        let mut labels = train.labels().to_dense();
        let width = labels.cols();
        let achieved_rate = hide_labels(labels.as_mut_slice(), width, self.missing_rate, seed)?;
        let train = train.with_labels(mlc::data::Labels::from_dense(&labels))?;

        let options =
            FitOptions { seed, optimize: self.protocol.optimize, ..FitOptions::default() };
        let start = Instant::now();
        let model = Model::fit_with(&train, &self.method.method, &options)?;
        let trained = Instant::now();
        let report = model.evaluate(&test)?.report;
        Ok(Measurement {
            achieved_rate,
            threads: rayon::current_num_threads(),
            train_seconds: (trained - start).as_secs_f64(),
            test_seconds: trained.elapsed().as_secs_f64(),
            scores: report.values().map(|(metric, value)| (metric.key().into(), value)).collect(),
        })
    }
}

/// Neither an error nor a panic in one job may cost the others.
fn outcome_of(measure: impl FnOnce() -> Result<Measurement, Box<dyn Error>>) -> Outcome {
    match panic::catch_unwind(AssertUnwindSafe(measure)) {
        Ok(Ok(measurement)) => Outcome::Done(measurement),
        Ok(Err(error)) => {
            let chain = std::iter::successors(Some(&*error), |&error| error.source());
            Outcome::Failed(chain.map(ToString::to_string).collect::<Vec<_>>().join(": "))
        }
        Err(payload) => {
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(payload.downcast_ref::<&str>().copied());
            Outcome::Failed(format!("internal error: {}", message.unwrap_or("a panic")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failed_job() {
        assert_eq!(outcome_of(|| panic!("oops")), Outcome::Failed("internal error: oops".into()));
    }
}
