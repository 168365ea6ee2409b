/// Why rows could not be split, or labels hidden.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The test fraction is not strictly between 0 and 1.
    #[error("the test fraction is {0}, but must be above 0 and below 1")]
    TestFraction(f64),
    /// Fewer than two folds were asked for.
    #[error("the number of folds is {0}, but must be at least 2")]
    Folds(usize),
    /// Some part would be empty.
    #[error("it takes at least {parts} rows to make {parts} parts, but there are {rows}")]
    TooFewRows {
        /// The number of rows.
        rows: usize,
        /// The number of folds, or 2 for a single split.
        parts: usize,
    },
    /// Some part would have no group.
    #[error(
        "it takes at least {parts} groups to make {parts} parts, but there are {groups}, as copies \
         and rows of one group stay together"
    )]
    TooFewGroups {
        /// The number of groups.
        groups: usize,
        /// The number of folds, or 2 for a single split.
        parts: usize,
    },
    /// Some part would have no time of its own.
    #[error("the rows, or their groups, begin at too few different times to make {parts} parts")]
    TooFewTimes {
        /// The number of test parts, and one for the earliest rows.
        parts: usize,
    },
    /// The share of labels to hide is not in `[0, 1]`.
    #[error("the missing rate is {0}, but must be from 0 to 1")]
    Rate(f64),
    /// The cells are not a whole number of rows.
    #[error("{cells} cells do not make whole rows of {labels} labels")]
    Ragged {
        /// The number of cells.
        cells: usize,
        /// The number of labels.
        labels: usize,
    },
}
