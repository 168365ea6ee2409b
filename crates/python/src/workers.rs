//! Running the libraries without the GIL, on threads that a fork does not lose.

use std::collections::btree_map::{BTreeMap, Entry};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// How often Ctrl-C is looked for, and progress shown.
const TICK: Duration = Duration::from_millis(100);

/// By process and size. A forked child inherits pools without their threads, so it makes its own.
/// The lock is only taken with the GIL, and so is never held at a fork.
static POOLS: Mutex<BTreeMap<(u32, usize), ThreadPool>> = Mutex::new(BTreeMap::new());

fn pools(_: Python<'_>) -> MutexGuard<'static, BTreeMap<(u32, usize), ThreadPool>> {
    POOLS.lock().unwrap_or_else(PoisonError::into_inner)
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
///
/// Ctrl-C ends the wait at once, and leaves the job to end by itself. So it owns what it reads.
pub(crate) fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    watch(py, threads, None, |_| job())
}

/// [`run`] for a job that can be cancelled. `progress` is called with the share that is done.
pub(crate) fn watch<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    progress: Option<&Py<PyAny>>,
    job: impl FnOnce(&Control) -> Result<T> + Send + 'static,
) -> Result<T> {
    // Called back from a job, by way of Python. Waiting here could leave no thread to do the work.
    if rayon::current_thread_index().is_some() {
        return py.detach(|| job(&Control::default()));
    }
    let key = (std::process::id(), threads);
    let (control, (sender, receiver)) = (Arc::<Control>::default(), mpsc::sync_channel(1));
    let shared = Arc::clone(&control);
    let work = move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(&shared)))));
    match pools(py).entry(key) {
        Entry::Occupied(pool) => pool.get().spawn(work),
        Entry::Vacant(slot) => {
            slot.insert(ThreadPoolBuilder::new().num_threads(threads).build()?).spawn(work);
        }
    }

    let tick = |py: Python<'_>| {
        let done = f64::from_bits(control.done.load(Relaxed));
        let shown = py
            .check_signals()
            .and_then(|()| progress.map(|show| show.call1(py, (done,))).transpose());
        shown.inspect_err(|_| {
            control.cancelled.store(true, Relaxed);
            // The next job must not wait for these threads.
            pools(py).remove(&key);
        })
    };
    py.detach(move || {
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(Ok(outcome)) => return outcome,
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| tick(py).map(drop))?,
                _ => return Err(Error(PyRuntimeError::new_err("an internal error in mlc"))),
            }
        }
    })
}
