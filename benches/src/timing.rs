//! The clock, and the answer that `peers/harness.py` reads.

use std::time::{Duration, Instant};

use anyhow::Result;

/// A time, and what shows that the work was done.
pub(crate) struct Outcome {
    pub(crate) time: Duration,
    pub(crate) result: String,
}

impl Outcome {
    pub(crate) fn print(self) {
        let seconds = self.time.as_secs_f64();
        println!("{}", serde_json::json!({ "seconds": seconds, "result": self.result }));
    }
}

/// The shortest of as many runs as start within a second, as for the Python peers.
pub(crate) fn best_time<T>(mut work: impl FnMut() -> Result<T>) -> Result<(Duration, T)> {
    let (first, mut best) = (Instant::now(), Duration::MAX);
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work()?);
        best = best.min(start.elapsed());
        if first.elapsed() >= Duration::from_secs(1) {
            return Ok((best, result));
        }
    }
}
