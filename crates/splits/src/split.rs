//! A split, and the sizes of its parts.

use std::iter::repeat_n;

use crate::Error;
use crate::random::Stream;
use crate::random::shuffle;

/// The part that a single split tests on.
pub(crate) const TEST_PART: usize = 1;

/// Row numbers, from 0 and ascending. Neither side is empty.
///
/// Every row is on one side, unless the split is [in time order](crate::Splitter::times).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    /// The rows to train on.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

impl Split {
    pub(crate) fn holding_out(part: usize, part_of_row: &[usize]) -> Self {
        let (test, train) = (0..part_of_row.len()).partition(|&row| part_of_row[row] == part);
        Self { train, test }
    }
}

pub(crate) fn split_sizes(rows: usize, test_fraction: f64) -> Result<Vec<usize>, Error> {
    if !(test_fraction > 0.0 && test_fraction < 1.0) {
        return Err(Error::TestFraction(test_fraction));
    }
    if rows < 2 {
        return Err(Error::TooFewRows { rows, parts: 2 });
    }
    let test = ((test_fraction * rows as f64).round() as usize).clamp(1, rows - 1);
    Ok(vec![rows - test, test])
}

pub(crate) fn fold_sizes(rows: usize, folds: usize) -> Result<Vec<usize>, Error> {
    if folds < 2 {
        return Err(Error::Folds(folds));
    }
    if rows < folds {
        return Err(Error::TooFewRows { rows, parts: folds });
    }
    Ok((0..folds).map(|fold| rows / folds + usize::from(fold < rows % folds)).collect())
}

/// A random part for each row, filling parts of the given sizes.
pub(crate) fn deal(sizes: &[usize], seed: u64) -> Vec<usize> {
    let mut parts: Vec<usize> =
        sizes.iter().enumerate().flat_map(|(part, &size)| repeat_n(part, size)).collect();
    shuffle(&mut parts, seed, Stream::Split);
    parts
}
