//! The one place that prints an error and picks the exit code.

use std::process::ExitCode;
use std::{fmt, io};

use crate::console::print_to_stderr;

/// A fault in the arguments that their parser cannot see. It exits with 2, as the parser's own do.
#[derive(Debug)]
struct UsageError(String);

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

pub(crate) fn usage(message: impl fmt::Display) -> anyhow::Error {
    UsageError(message.to_string()).into()
}

pub(crate) fn conclude(outcome: anyhow::Result<()>) -> ExitCode {
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            print_to_stderr(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Whether the reader, `head` perhaps, has had all that it wants.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
