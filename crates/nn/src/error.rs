//! What can go wrong.

/// Why a network could not be built or applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The layer sizes do not describe a network.
    #[error("layer sizes {0:?} need an input and an output, no empty layer, and under 2³² weights")]
    Sizes(Vec<usize>),
    /// Two arguments disagree about a size.
    #[error("{what} is {got}, but must be {want}")]
    Mismatch {
        /// The size in question.
        what: &'static str,
        /// What it is.
        got: usize,
        /// What the other arguments need.
        want: usize,
    },
    /// A row refers to a shared row that does not exist.
    #[error("shared row {index} is asked for, but the table has {rows}")]
    SharedRow {
        /// The index given.
        index: usize,
        /// The rows in the table.
        rows: usize,
    },
    /// The weight decay is out of range.
    #[error("the weight decay is {0}, but must be finite and not negative")]
    WeightDecay(f64),
}

pub(crate) fn expect_size(what: &'static str, got: usize, want: usize) -> Result<(), Error> {
    if got == want { Ok(()) } else { Err(Error::Mismatch { what, got, want }) }
}
