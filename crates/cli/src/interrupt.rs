//! Ctrl-C ends the process at once, except while a file is being written: that is removed first.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::SIGINT;
use signal_hook::{flag, low_level};

/// Whether the next Ctrl-C ends the process. One that does not sets this, so a second always does.
static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let is_fatal = Arc::new(AtomicBool::new(true));
    // Without the handlers, the worst that happens is a temporary file left behind.
    flag::register_conditional_default(SIGINT, is_fatal.clone())
        .and_then(|_| flag::register(SIGINT, is_fatal.clone()))
        .ok();
    is_fatal
});

/// Runs `write`, which cleans up if it fails, and only then lets a Ctrl-C take effect.
pub(crate) fn deferred<T>(write: impl FnOnce() -> T) -> T {
    IS_FATAL.store(false, Ordering::SeqCst);
    let outcome = write();
    if IS_FATAL.swap(true, Ordering::SeqCst) {
        low_level::emulate_default_handler(SIGINT).ok();
    }
    outcome
}

/// A writer, for use within [`deferred`], that fails after a Ctrl-C.
pub(crate) struct Interruptible<W>(pub(crate) W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if IS_FATAL.load(Ordering::Relaxed) {
            return Err(io::Error::other("interrupted"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
