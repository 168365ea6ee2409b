//! Splits that respect groups, time and the labels' frequencies.

use crate::positives::Positives;
use crate::split::{Split, TEST_PART, deal, fold_sizes, split_sizes};
use crate::stratify::stratify;
use crate::{Error, groups, time};

/// Splits rows at random, unless it is told of groups, times or labels.
///
/// ```
/// use mlc_splits::Splitter;
///
/// let customers = [0, 0, 1, 1, 2, 2, 3, 3];
/// for split in Splitter::new(8, 7).groups(&customers).folds(4)? {
///     assert_eq!(split.test.len(), 2);
///     assert_eq!(customers[split.test[0]], customers[split.test[1]]);
/// }
/// let days = [5.0, 1.0, 8.0, 2.0];
/// assert_eq!(Splitter::new(4, 0).times(&days).split(0.5)?.test, [0, 2]);
/// # Ok::<(), mlc_splits::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Splitter<'a> {
    rows: usize,
    seed: u64,
    groups: Option<&'a [u32]>,
    times: Option<&'a [f64]>,
    positives: Option<&'a Positives>,
}

impl<'a> Splitter<'a> {
    /// Splits `rows` rows at random.
    pub fn new(rows: usize, seed: u64) -> Self {
        Self { rows, seed, groups: None, times: None, positives: None }
    }

    /// Keeps rows that have the same number on one side. Parts are then as even as the groups allow.
    ///
    /// # Panics
    /// Unless there is one number for each row.
    #[must_use]
    pub fn groups(self, groups: &'a [u32]) -> Self {
        assert_eq!(groups.len(), self.rows, "each row needs a group");
        Self { groups: Some(groups), ..self }
    }

    /// Tests only on rows that are later than every training row. NaN counts as earliest.
    ///
    /// Folds never test the earliest third. A late row whose group began before the tested rows
    /// do is not tested either, so a split may leave rows out. Labels and the seed play no part.
    ///
    /// # Panics
    /// Unless there is one time for each row.
    #[must_use]
    pub fn times(self, times: &'a [f64]) -> Self {
        assert_eq!(times.len(), self.rows, "each row needs a time");
        Self { times: Some(times), ..self }
    }

    /// Divides each label's positives in the same proportion as the rows, and likewise the rows
    /// with no known label. A group of over a quarter of a part's rows turns this off.
    ///
    /// # Panics
    /// If `positives` has another number of rows.
    #[must_use]
    pub fn stratified(self, positives: &'a Positives) -> Self {
        assert_eq!(positives.rows(), self.rows, "each row needs its labels");
        Self { positives: Some(positives), ..self }
    }

    /// Holds out the share `test_fraction` of the rows.
    ///
    /// # Errors
    /// If `test_fraction` is not strictly between 0 and 1, or a side would be empty.
    pub fn split(&self, test_fraction: f64) -> Result<Split, Error> {
        let sizes = split_sizes(self.rows, test_fraction)?;
        if let Some(times) = self.times {
            return Ok(time::splits(times, self.groups, sizes[0], 1)?.remove(0));
        }
        let parts = self.part_of_each_row(sizes, &[1.0 - test_fraction, test_fraction])?;
        Ok(Split::holding_out(TEST_PART, &parts))
    }

    /// Holds out each of `count` parts in turn.
    ///
    /// # Errors
    /// If there are fewer than two folds, or too few rows, groups or times for them.
    pub fn folds(&self, count: usize) -> Result<Vec<Split>, Error> {
        let sizes = fold_sizes(self.rows, count)?;
        if let Some(times) = self.times {
            return time::splits(times, self.groups, self.rows.div_ceil(3), count);
        }
        let parts = self.part_of_each_row(sizes, &vec![1.0 / count as f64; count])?;
        Ok((0..count).map(|fold| Split::holding_out(fold, &parts)).collect())
    }

    fn part_of_each_row(&self, sizes: Vec<usize>, shares: &[f64]) -> Result<Vec<usize>, Error> {
        let members = self.groups.map(groups::members).filter(|groups| groups.len() < self.rows);
        let Some(members) = members else {
            return Ok(match self.positives {
                Some(positives) => {
                    let strata = Vec::from_iter((0..self.rows).map(|row| positives.strata(row)));
                    stratify(&strata, |_| 1, sizes, shares, self.seed)
                }
                None => deal(&sizes, self.seed),
            });
        };
        let part_of_group = groups::assign(&members, self.positives, &sizes, shares, self.seed)?;
        let mut parts = vec![0; self.rows];
        for (rows, part) in members.iter().zip(part_of_group) {
            rows.iter().for_each(|&row| parts[row] = part);
        }
        Ok(parts)
    }
}

/// Holds out the share `test_fraction` of the rows, to the nearest row, at random.
///
/// # Errors
/// If `test_fraction` is not strictly between 0 and 1, or there are fewer than two rows.
pub fn random_split(rows: usize, test_fraction: f64, seed: u64) -> Result<Split, Error> {
    Splitter::new(rows, seed).split(test_fraction)
}

/// Deals the rows at random into folds whose sizes differ by at most one, and holds out each in turn.
///
/// # Errors
/// If there are fewer than two folds, or fewer rows than folds.
pub fn random_folds(rows: usize, folds: usize, seed: u64) -> Result<Vec<Split>, Error> {
    Splitter::new(rows, seed).folds(folds)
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
    let positives = Positives::from_cells(cells, labels)?;
    Splitter::new(positives.rows(), seed).stratified(&positives).split(test_fraction)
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
    let positives = Positives::from_cells(cells, labels)?;
    Splitter::new(positives.rows(), seed).stratified(&positives).folds(folds)
}
