use std::io;
use std::path::PathBuf;

/// Why an experiment could not be run, reported or checked.
///
/// A job that fails is no error: it is an [`Outcome`](crate::Outcome), and the others go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The experiment, shard or tolerance makes no sense as given.
    #[error("{0}")]
    Invalid(String),
    /// A method's setting is out of range.
    #[error(transparent)]
    Method(#[from] mlc::Error),
    /// A data set cannot be split as the protocol asks.
    #[error("cannot split {dataset}")]
    Split {
        /// The data set's name.
        dataset: String,
        /// The reason.
        source: mlc::splits::Error,
    },
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] mlc::data::Error),
    /// A file or folder could not be read or made.
    #[error("cannot {action} {}", path.display())]
    Io {
        /// What was tried.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A stored file is damaged, of another kind, or from a later version.
    #[error("cannot read {} as {kind}: {reason}", path.display())]
    Format {
        /// The file.
        path: PathBuf,
        /// What it should have held.
        kind: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// The results cannot be stored as a baseline, or held against this one.
    #[error("{0}")]
    Baseline(String),
    /// The system would not start the workers.
    #[error("cannot start the worker threads: {0}")]
    Threads(String),
}
