//! What can go wrong in training and loading.

/// Why label trees could not be trained or read back.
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
    /// The parts of a [`Training`](crate::Training) differ in their number of rows.
    #[error("the features have {features} rows, but the labels or copies have {other}")]
    Rows {
        /// Rows of features.
        features: usize,
        /// Rows of the other part.
        other: usize,
    },
    /// The callback asked to stop.
    #[error("training was cancelled")]
    Cancelled,
    /// Stored words do not describe label trees.
    #[error("the stored label trees are cut short or contradict themselves")]
    Damaged,
}
