//! Spreads jobs over the cores, and stores each as soon as it is done.

mod entry;
mod progress;
mod shard;
mod store;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;
use std::{panic, thread};

use entry::Entry;
use progress::Tracker;
use store::Store;

use crate::{Error, Experiment, Outcome, Results, Schedule};

pub use progress::Progress;
pub use shard::Shard;

/// Where results are kept, and which part of the work is this process's.
#[derive(Clone, Default)]
pub struct RunOptions<'a> {
    /// A folder with a file for each finished job. Processes may share it, and the folders of
    /// several shards may be copied into one. Default none: nothing is kept.
    ///
    /// A file is named for the data's content, the split, the missing rate, the method with its
    /// settings, the seed and the running executable. So a stale result is never reused, even if
    /// the code changed and its version did not, and all shards must run the same executable.
    /// The jobs of your own classifiers and predictions are not kept.
    pub store: Option<PathBuf>,
    /// Runs only this share of the jobs. Default none: all of them.
    pub shard: Option<Shard>,
    /// Called at the start and after each job, by one thread at a time.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

impl Experiment<'_> {
    /// Runs the jobs that the store does not hold yet. See [`run_all`].
    ///
    /// # Errors
    /// Those of [`Self::validate`], and if a data set cannot be split or the store not written.
    pub fn run(&self, options: &RunOptions<'_>) -> Result<Results, Error> {
        Ok(run_all(&[self], options)?.swap_remove(0))
    }
}

/// Runs several experiments from one queue, and gives the results of each.
///
/// As many jobs run at once as the ambient rayon pool has threads. Each has threads of its own, so
/// that it never waits for work taken from another job: its time is its own, and memory holds one
/// model per worker. The scores do not depend on the number of threads or shards.
///
/// # Errors
/// Those of [`Experiment::validate`], and if a data set cannot be split or the store not written.
pub fn run_all(
    experiments: &[&Experiment<'_>],
    options: &RunOptions<'_>,
) -> Result<Vec<Results>, Error> {
    let schedules: Vec<Schedule> =
        experiments.iter().map(|e| Schedule::new(e)).collect::<Result<_, _>>()?;
    let store = options.store.as_deref().map(Store::open).transpose()?;
    let jobs: Vec<Entry<'_>> =
        experiments.iter().zip(&schedules).flat_map(|(e, s)| Entry::all(e, s)).collect();
    let stored = |job| store.as_ref()?.load(job).map(Outcome::Done);
    let mut outcomes: Vec<Outcome> =
        jobs.iter().map(|job| stored(job).unwrap_or(Outcome::Pending)).collect();

    let ours: Vec<usize> = (0..jobs.len())
        .filter(|&index| options.shard.is_none_or(|shard| shard.has(index)))
        .collect();
    let mut queue = ours.clone();
    queue.retain(|&index| outcomes[index] == Outcome::Pending);
    queue.sort_by_key(|&index| jobs[index].turn());

    let tracker =
        Tracker::new(queue.iter().map(|&index| &jobs[index]), ours.len(), options.progress);
    // A grid with fewer jobs than threads shares out the rest. Stored jobs count too, so that a
    // resumed run times its jobs as the first did.
    let threads_per_job = (rayon::current_num_threads() / ours.len().max(1)).max(1);
    let finished = work_through(&queue, threads_per_job, |index| {
        let (job, start) = (&jobs[index], Instant::now());
        let outcome = job.run();
        if let (Some(store), Some(measurement)) = (&store, outcome.measurement()) {
            store.save(job, measurement)?;
        }
        tracker.finished(job, start.elapsed());
        Ok(outcome)
    })?;
    for (index, outcome) in finished {
        outcomes[index] = outcome;
    }
    let mut outcomes = outcomes.into_iter();
    Ok(schedules.iter().map(|schedule| schedule.results(&mut outcomes)).collect())
}

/// Calls `work` on each entry of `queue` in turn, from workers with a rayon pool each. The first
/// error ends the run, once the jobs under way are done.
fn work_through(
    queue: &[usize],
    threads_per_job: usize,
    work: impl Fn(usize) -> Result<Outcome, Error> + Sync,
) -> Result<Vec<(usize, Outcome)>, Error> {
    let workers = rayon::current_num_threads().min(queue.len());
    let waiting = Mutex::new(queue.iter().copied());
    let next = || waiting.lock().ok()?.next();
    let worker = || -> Result<Vec<_>, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads_per_job).build();
        let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
        let finished =
            std::iter::from_fn(next).map(|index| Ok((index, pool.install(|| work(index))?)));
        finished.collect::<Result<_, _>>().inspect_err(|_| while next().is_some() {})
    };
    thread::scope(|scope| {
        let handles: Vec<_> = (0..workers).map(|_| scope.spawn(worker)).collect();
        let mut finished = Vec::new();
        for handle in handles {
            finished.extend(handle.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?);
        }
        Ok(finished)
    })
}
