//! Splits and folds: the sizes of the parts, and the rows that go in each.

use std::iter::repeat_n;

use crate::positives::Positives;
use crate::stratify::stratify;
use crate::{Error, Stream, shuffle};

/// The part that a single split tests on.
const TEST_PART: usize = 1;

/// Row numbers, from 0 and ascending. Every row is on one side, and neither side is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    /// The rows to train on.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

impl Split {
    fn holding_out(part: usize, part_of_row: &[usize]) -> Self {
        let (test, train) = (0..part_of_row.len()).partition(|&row| part_of_row[row] == part);
        Self { train, test }
    }

    fn folds(folds: usize, part_of_row: &[usize]) -> Vec<Self> {
        (0..folds).map(|fold| Self::holding_out(fold, part_of_row)).collect()
    }
}

/// Holds out the share `test_fraction` of the rows, to the nearest row, at random.
///
/// # Errors
/// If `test_fraction` is not strictly between 0 and 1, or there are fewer than two rows.
pub fn random_split(rows: usize, test_fraction: f64, seed: u64) -> Result<Split, Error> {
    Ok(Split::holding_out(TEST_PART, &deal(&split_sizes(rows, test_fraction)?, seed)))
}

/// Deals the rows at random into folds whose sizes differ by at most one, and holds out each in turn.
///
/// # Errors
/// If there are fewer than two folds, or fewer rows than folds.
pub fn random_folds(rows: usize, folds: usize, seed: u64) -> Result<Vec<Split>, Error> {
    Ok(Split::folds(folds, &deal(&fold_sizes(rows, folds)?, seed)))
}

/// Like [`random_split`], but each label's positives are divided in the same proportion as the rows.
///
/// `cells` is row-major, with `labels` columns. Rows with no known label are divided in that
/// proportion too.
///
/// # Errors
/// As [`random_split`], and if `cells` is not whole rows.
pub fn stratified_split(
    cells: &[Option<bool>],
    labels: usize,
    test_fraction: f64,
    seed: u64,
) -> Result<Split, Error> {
    let positives = Positives::find(cells, labels)?;
    let sizes = split_sizes(positives.rows(), test_fraction)?;
    let shares = [1.0 - test_fraction, test_fraction];
    let untagged = |row| is_untagged(cells, labels, row);
    Ok(Split::holding_out(TEST_PART, &stratify(&positives, untagged, sizes, &shares, seed)))
}

/// Like [`random_folds`], but each label's positives are spread evenly over the folds.
///
/// `cells` is row-major, with `labels` columns. Rows with no known label are spread evenly too.
///
/// # Errors
/// As [`random_folds`], and if `cells` is not whole rows.
pub fn stratified_folds(
    cells: &[Option<bool>],
    labels: usize,
    folds: usize,
    seed: u64,
) -> Result<Vec<Split>, Error> {
    let positives = Positives::find(cells, labels)?;
    let sizes = fold_sizes(positives.rows(), folds)?;
    let shares = vec![1.0 / folds as f64; folds];
    let untagged = |row| is_untagged(cells, labels, row);
    Ok(Split::folds(folds, &stratify(&positives, untagged, sizes, &shares, seed)))
}

fn is_untagged(cells: &[Option<bool>], labels: usize, row: usize) -> bool {
    cells[row * labels..][..labels].iter().all(Option::is_none)
}

fn split_sizes(rows: usize, test_fraction: f64) -> Result<Vec<usize>, Error> {
    if !(test_fraction > 0.0 && test_fraction < 1.0) {
        return Err(Error::TestFraction(test_fraction));
    }
    if rows < 2 {
        return Err(Error::TooFewRows { rows, parts: 2 });
    }
    let test = ((test_fraction * rows as f64).round() as usize).clamp(1, rows - 1);
    Ok(vec![rows - test, test])
}

fn fold_sizes(rows: usize, folds: usize) -> Result<Vec<usize>, Error> {
    if folds < 2 {
        return Err(Error::Folds(folds));
    }
    if rows < folds {
        return Err(Error::TooFewRows { rows, parts: folds });
    }
    Ok((0..folds).map(|fold| rows / folds + usize::from(fold < rows % folds)).collect())
}

/// A random part for each row, filling parts of the given sizes.
fn deal(sizes: &[usize], seed: u64) -> Vec<usize> {
    let mut parts: Vec<usize> =
        sizes.iter().enumerate().flat_map(|(part, &size)| repeat_n(part, size)).collect();
    shuffle(&mut parts, seed, Stream::Split);
    parts
}
