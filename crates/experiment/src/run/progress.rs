//! How far a run has come, and how long the rest will take.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use super::entry::Entry;

/// The state of a run, or of its shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The jobs that have ended, including those found in the store.
    pub done: usize,
    /// All the jobs.
    pub total: usize,
    /// An estimate from what each method has taken on each data set; `None` until a job has run.
    pub time_left: Option<Duration>,
}

pub(super) struct Tracker<'a> {
    /// By data set and method.
    tallies: Mutex<BTreeMap<(&'a str, &'a str), Tally>>,
    total: usize,
    workers: usize,
    listener: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// Jobs that should cost about the same.
#[derive(Default)]
struct Tally {
    size: f64,
    left: usize,
    run: usize,
    seconds: f64,
}

impl<'a> Tracker<'a> {
    pub(super) fn new(
        queue: impl Iterator<Item = &'a Entry<'a>>,
        total: usize,
        listener: Option<&'a (dyn Fn(Progress) + Sync)>,
    ) -> Self {
        let mut tallies = BTreeMap::new();
        for job in queue {
            let size = job.size().max(1) as f64;
            tallies.entry(kind(job)).or_insert(Tally { size, ..Tally::default() }).left += 1;
        }
        let workers = rayon::current_num_threads();
        let tracker = Self { tallies: Mutex::new(tallies), total, workers, listener };
        tracker.update(|_| {});
        tracker
    }

    pub(super) fn finished(&self, job: &'a Entry<'a>, took: Duration) {
        self.update(|tallies| {
            tallies.entry(kind(job)).and_modify(|tally| {
                tally.left -= 1;
                tally.run += 1;
                tally.seconds += took.as_secs_f64();
            });
        });
    }

    fn update(&self, change: impl FnOnce(&mut BTreeMap<(&'a str, &'a str), Tally>)) {
        if let (Some(listener), Ok(mut tallies)) = (self.listener, self.tallies.lock()) {
            change(&mut tallies);
            let left: usize = tallies.values().map(|tally| tally.left).sum();
            let seconds = work_left(tallies.values()) / self.workers.min(left).max(1) as f64;
            let time_left = Duration::try_from_secs_f64(seconds).ok();
            listener(Progress { done: self.total - left, total: self.total, time_left });
        }
    }
}

fn kind<'a>(job: &Entry<'a>) -> (&'a str, &'a str) {
    (&job.dataset().name, &job.column().name)
}

/// In seconds of one worker, or NaN before any job has run. A kind of job that has not run yet is
/// taken to cost in proportion to its size.
fn work_left<'a>(tallies: impl Iterator<Item = &'a Tally> + Clone) -> f64 {
    let seconds: f64 = tallies.clone().map(|tally| tally.seconds).sum();
    let size_run: f64 = tallies.clone().map(|tally| tally.size * tally.run as f64).sum();
    let each = |tally: &Tally| match tally.run {
        0 => tally.size * seconds / size_run,
        run => tally.seconds / run as f64,
    };
    tallies.map(|tally| tally.left as f64 * each(tally)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measured_jobs_count_by_their_mean_and_the_others_by_their_size() {
        let measured = Tally { size: 100.0, left: 3, run: 2, seconds: 8.0 };
        let untried = || Tally { size: 25.0, left: 5, ..Tally::default() };
        assert_eq!(work_left([measured, untried()].iter()), 3.0 * 4.0 + 5.0 * 1.0);
        assert!(work_left([untried()].iter()).is_nan());
    }
}
