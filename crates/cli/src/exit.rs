//! The one place that prints an error and picks the exit code.

use std::{fmt, io};

use mlc::data::{Hint, Note, OptionName};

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

pub(crate) fn code_for(outcome: anyhow::Result<()>) -> u8 {
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            let note = Note { text: format!("{error:#}"), hints: hints(&error) };
            print_to_stderr(format_args!("error: {}", spelled(&note)));
            if error.is::<UsageError>() { 2 } else { 1 }
        }
        _ => 0,
    }
}

/// The options that the first cause with any points to.
fn hints(error: &anyhow::Error) -> Vec<Hint> {
    let of_cause = |cause: &(dyn std::error::Error + 'static)| {
        if let Some(mlc_formats::Error::Content { problem, .. }) = cause.downcast_ref() {
            return Hint::for_syntax(problem).into_iter().collect();
        }
        let of_data =
            || cause.downcast_ref::<mlc::data::Error>().map(|error| error.hints().to_vec());
        cause.downcast_ref().map(mlc::Error::hints).or_else(of_data).unwrap_or_default()
    };
    error.chain().map(of_cause).find(|hints| !hints.is_empty()).unwrap_or_default()
}

/// A note, with its options as they are typed in a shell.
pub(crate) fn spelled(note: &Note) -> String {
    note.spelled(|option, value| {
        let flag = match option {
            OptionName::Setting(name) => {
                return format!("--set {name}={}", value.unwrap_or("VALUE"));
            }
            OptionName::Format => "--input-format".to_owned(),
            other => format!("--{}", other.as_str().replace('_', "-")),
        };
        let is_plain = |c: char| c.is_alphanumeric() || "_-.,:/".contains(c);
        match value {
            None => flag,
            Some(value) if value.chars().all(is_plain) => format!("{flag} {value}"),
            Some(value) => format!("{flag} '{}'", value.replace('\'', r"'\''")),
        }
    })
}

/// Whether the reader, `head` perhaps, has had all that it wants.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
