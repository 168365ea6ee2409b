//! Running the libraries without the GIL, on threads that a fork does not lose.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// How often Ctrl-C is looked for, and progress shown.
const TICK: Duration = Duration::from_millis(100);

/// By process and size. A forked child inherits pools without their threads, so it makes its own.
/// The lock is only taken with the GIL, and so is never held at a fork.
static POOLS: Mutex<Vec<((u32, usize), &ThreadPool)>> = Mutex::new(Vec::new());

fn pool(_: Python<'_>, threads: usize) -> Result<&'static ThreadPool> {
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    if let Some(&(_, pool)) = pools.iter().find(|(known, _)| *known == key) {
        return Ok(pool);
    }
    let pool: &ThreadPool =
        Box::leak(Box::new(ThreadPoolBuilder::new().num_threads(threads).build()?));
    pools.push((key, pool));
    Ok(pool)
}

/// What passes between a running job and the thread that waits for it.
#[derive(Default)]
pub(crate) struct Control {
    cancelled: AtomicBool,
    /// The bits of an `f64`, which order as its non-negative values do.
    done: AtomicU64,
}

impl Control {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub(crate) fn advance(&self, share: f64) {
        self.done.fetch_max(share.to_bits(), Relaxed);
    }
}

/// Runs `job` on `threads` threads, or on one for each core if that is 0.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    watch(py, threads, None, |_| job())
}

/// [`run`] for a job that can be cancelled. `progress` is called with the share that is done.
pub(crate) fn watch<T: Send>(
    py: Python<'_>,
    threads: usize,
    progress: Option<&Py<PyAny>>,
    job: impl FnOnce(&Control) -> Result<T> + Send,
) -> Result<T> {
    let (pool, control) = (pool(py, threads)?, &Control::default());
    // Called back from a job, by way of Python. Waiting here could leave no thread to do the work.
    if rayon::current_thread_index().is_some() {
        return py.detach(|| job(control));
    }
    let tick = |py: Python<'_>| {
        py.check_signals()?;
        let done = f64::from_bits(control.done.load(Relaxed));
        progress.map_or(Ok(()), |progress| progress.call1(py, (done,)).map(drop))
    };
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(1);
            // Nobody listens any more once the job is cancelled.
            scope
                .spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(control))))));
            loop {
                match receiver.recv_timeout(TICK) {
                    Ok(Ok(outcome)) => return outcome,
                    Err(RecvTimeoutError::Timeout) => Python::attach(tick)
                        .inspect_err(|_| control.cancelled.store(true, Relaxed))?,
                    _ => return Err(Error(PyRuntimeError::new_err("an internal error in mlc"))),
                }
            }
        })
    })
}
