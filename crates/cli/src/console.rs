//! Notes and progress, which go to standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
pub(crate) use mlc_formats::counted;

/// The lines of progress that are showing. Embedding has one beneath that of training.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Standard error, unless the user asked for quiet.
#[derive(Clone, Copy)]
pub(crate) struct Console {
    quiet: bool,
}

impl Console {
    pub(crate) fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    pub(crate) fn say(self, line: impl Display) {
        if !self.quiet {
            BARS.suspend(|| print_to_stderr(line));
        }
    }

    pub(crate) fn notes(self, notes: impl IntoIterator<Item = impl Display>) {
        notes.into_iter().for_each(|note| self.say(format_args!("note: {note}")));
    }

    /// For work of unknown length.
    pub(crate) fn spinner(self, activity: &'static str) -> Progress {
        self.progress(activity, "{prefix} {spinner} {elapsed}")
    }

    /// For work that reports how far it is.
    pub(crate) fn bar(self, activity: &'static str) -> Progress {
        self.progress(activity, "{prefix} [{bar:30}] {percent:>3}% {elapsed} {wide_msg}")
    }

    fn progress(self, activity: &'static str, template: &str) -> Progress {
        if self.quiet || !io::stderr().is_terminal() {
            return Progress(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::new(Progress::STEPS)
            .with_style(style.progress_chars("=> "))
            .with_prefix(activity)
            .with_finish(ProgressFinish::AndClear);
        let bar = BARS.add(bar);
        bar.enable_steady_tick(Duration::from_millis(100));
        Progress(bar)
    }
}

/// A line of progress on a terminal, which disappears when this is dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    const STEPS: u64 = 1000;

    /// `share` is from 0 to 1.
    pub(crate) fn set(&self, share: f64) {
        self.0.set_position((share * Self::STEPS as f64) as u64);
    }

    pub(crate) fn describe(&self, detail: String) {
        self.0.set_message(detail);
    }
}

/// Messages quote users' files, whose control characters must not reach the terminal.
pub(crate) fn print_to_stderr(message: impl Display) {
    let line = format!("{message}\n").replace(|c: char| c.is_control() && c != '\n', " ");
    // If standard error is gone, there is nowhere left to say so.
    io::stderr().write_all(line.as_bytes()).ok();
}

/// `a, b, c`, cut short with `and 97 more` if there are many.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 10;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
