//! What can go wrong in training and loading.

/// Why a forest could not be trained or read back.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("`{name}` is {got}, but must be {want}")]
    Param {
        /// The setting.
        name: &'static str,
        /// Its value.
        got: f64,
        /// The values that it may take.
        want: &'static str,
    },
    /// The parts of a [`Training`](crate::Training) do not agree.
    #[error("cannot train trees: {0}")]
    Input(&'static str),
    /// The progress callback asked to stop.
    #[error("training was cancelled")]
    Cancelled,
    /// Stored arrays do not describe a forest.
    #[error("the stored trees {0}")]
    Damaged(&'static str),
}
