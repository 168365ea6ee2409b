//! A run's progress on standard error.

use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use mlc_experiment::Progress;

/// A bar on a terminal, and elsewhere a line for each twentieth of the jobs.
pub(crate) struct Bar {
    bar: ProgressBar,
    reused: OnceLock<usize>,
}

impl Bar {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{elapsed_precise} {wide_bar} {msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_secs(1));
        Self { bar, reused: OnceLock::new() }
    }

    pub(crate) fn show(&self, Progress { done, total, time_left }: Progress) {
        const LINES: usize = 20;
        let starting = self.reused.set(done).is_ok();
        let mut message = format!("{done} of {total} jobs");
        if let Some(time_left) = time_left.filter(|_| done < total) {
            message += &format!(", about {} left", HumanDuration(time_left));
        }
        if self.bar.is_hidden() && (starting || done.is_multiple_of(total.div_ceil(LINES))) {
            eprintln!("{message}");
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        self.bar.set_message(message);
    }

    /// Clears the bar, and gives the number of jobs that an earlier run had stored.
    pub(crate) fn finish(self) -> usize {
        self.bar.finish_and_clear();
        self.reused.into_inner().unwrap_or(0)
    }
}
