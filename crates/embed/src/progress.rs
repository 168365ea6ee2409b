//! Following and cancelling long work.

use std::ops::ControlFlow;

use crate::Error;

/// How far a download or a call to embed has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// One of the encoder's files is being fetched.
    Download {
        /// Bytes so far.
        done: u64,
        /// Bytes in the file, or 0 until that is known.
        total: u64,
    },
    /// Texts are being encoded.
    Embed {
        /// Texts so far.
        done: u64,
        /// The distinct texts that were not in the cache.
        total: u64,
    },
}

/// Hears of progress, in order but from any thread, and cancels the work by returning `Break`.
pub type Watcher<'a> = dyn Fn(Progress) -> ControlFlow<()> + Sync + 'a;

pub(crate) fn unwatched(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

pub(crate) fn report(watcher: &Watcher<'_>, progress: Progress) -> Result<(), Error> {
    watcher(progress).continue_value().ok_or(Error::Cancelled)
}
