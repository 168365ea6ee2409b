//! The libraries' errors and notes, in Python's terms.

use mlc::data::{Hint, Note, OptionName};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Any error, as the exception that it will be raised as.
pub(crate) struct Error(pub(crate) PyErr);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let error: Box<dyn std::error::Error> = Box::new(error);
        Self(error.downcast::<PyErr>().map_or_else(|other| exception(&*other), |raised| *raised))
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error(PyValueError::new_err(message.into()))
}

fn exception(error: &(dyn std::error::Error + 'static)) -> PyErr {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    let text = causes.clone().map(ToString::to_string).collect::<Vec<_>>().join(": ");
    match causes.clone().find_map(|cause| cause.downcast_ref::<std::io::Error>()) {
        // Given its number, `OSError` picks a subclass such as `FileNotFoundError`.
        Some(cause) if let Some(number) = cause.raw_os_error() => {
            PyOSError::new_err((number, text))
        }
        Some(_) => PyOSError::new_err(text),
        None => PyValueError::new_err(spelled(&Note { text, hints: hints(error) })),
    }
}

fn hints(error: &(dyn std::error::Error + 'static)) -> Vec<Hint> {
    match (error.downcast_ref::<mlc::Error>(), error.downcast_ref::<mlc::data::Error>()) {
        (Some(mlc::Error::Data(error)), _) | (_, Some(error)) => error.hints().to_vec(),
        (Some(error), _) => error.hints(),
        _ => Vec::new(),
    }
}

/// A note with its options as Python's arguments.
pub(crate) fn spelled(note: &Note) -> String {
    note.spelled(|option, value| {
        let name = option.as_str();
        let value = match value {
            Some(number) if number.parse::<f64>().is_ok() && !is_list(option) => number.to_owned(),
            Some(text) => format!("{text:?}"),
            None => "...".to_owned(),
        };
        match option {
            OptionName::NoHeader | OptionName::Embed => format!("{name}=True"),
            OptionName::Setting(key) if key != "missing" => {
                format!("settings={{{name:?}: {value}}}")
            }
            _ if is_list(option) => format!("{name}=[{value}]"),
            _ => format!("{name}={value}"),
        }
    })
}

fn is_list(option: OptionName) -> bool {
    use OptionName::{Category, Ignore, Numeric, Text};
    matches!(option, Ignore | Text | Category | Numeric)
}
