//! Each column's values as one byte, the same for all labels.

use std::cmp::Reverse;

use mlc_matrix::Dense;
use rayon::prelude::*;

/// The bin of a gap, and of a category that was too rare for one of its own.
pub(crate) const GAP: u8 = 0;

/// With the gap's, a column then has at most 256 bins.
pub(crate) const MOST_EDGES: usize = 254;

/// Whole numbers with up to this many different values may be codes, such as store numbers.
const MOST_CODES: usize = 2 * MOST_EDGES;

/// How one column's values fall into bins.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Binning {
    pub(crate) categorical: bool,
    /// Rising: the cuts between bins, or the categories that have a bin.
    pub(crate) edges: Vec<f32>,
}

impl Binning {
    /// The number of bins, with the gap's.
    pub(crate) fn len(&self) -> usize {
        self.edges.len() + if self.categorical { 1 } else { 2 }
    }

    #[inline]
    pub(crate) fn bin(&self, value: f32) -> u8 {
        let below = self.edges.partition_point(|&edge| edge < value);
        let has_bin =
            if self.categorical { self.edges.get(below) == Some(&value) } else { !value.is_nan() };
        if has_bin { below as u8 + 1 } else { GAP }
    }
}

/// One column of the training rows.
pub(crate) struct Column {
    pub(crate) binning: Binning,
    /// Whether any set of bins may go one way, and not only those above a cut.
    pub(crate) unordered: bool,
    /// The bin of each row.
    pub(crate) bins: Vec<u8>,
}

impl Column {
    /// Bins every column, with at least `least_rows` rows in each bin but the gap's.
    pub(crate) fn all(values: &Dense, categorical: &[bool], least_rows: usize) -> Vec<Self> {
        let column = |(col, &categorical): (usize, &bool)| {
            Self::new(&values.column(col).collect::<Vec<_>>(), categorical, least_rows)
        };
        categorical.par_iter().enumerate().map(column).collect()
    }

    fn new(values: &[f32], categorical: bool, least_rows: usize) -> Self {
        let mut sorted: Vec<f32> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let distinct = sorted.chunk_by(f32::eq).count();
        let edges = match categorical {
            true => common_categories(&sorted, least_rows),
            false => cuts(&sorted, distinct, least_rows),
        };
        let may_be_codes =
            (3..=MOST_CODES).contains(&distinct) && sorted.iter().all(|value| value.fract() == 0.0);
        let binning = Binning { categorical, edges };
        let bins = values.iter().map(|&value| binning.bin(value)).collect();
        Self { binning, unordered: categorical || may_be_codes, bins }
    }

    /// Whether the rows fall into more than one bin.
    pub(crate) fn varies(&self) -> bool {
        self.bins.iter().any(|&bin| bin != self.bins[0])
    }
}

fn common_categories(sorted: &[f32], least_rows: usize) -> Vec<f32> {
    let mut runs: Vec<_> = sorted.chunk_by(f32::eq).filter(|run| run.len() >= least_rows).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    let mut categories: Vec<f32> = runs.iter().take(MOST_EDGES).map(|run| run[0]).collect();
    categories.sort_unstable_by(f32::total_cmp);
    categories
}

/// Cuts that leave about as many rows in each bin. None is a value of the column.
fn cuts(sorted: &[f32], distinct: usize, least_rows: usize) -> Vec<f32> {
    let rank_after = |value: f32| sorted.partition_point(|&other| other <= value);
    let (mut cuts, mut start) = (Vec::new(), 0);
    let last = sorted.len().saturating_sub(least_rows);
    while cuts.len() < MOST_EDGES && start + least_rows <= last {
        let share = (sorted.len() - start) / (MOST_EDGES + 1 - cuts.len());
        let share = if distinct > MOST_EDGES { share } else { 0 };
        let top = sorted[(start + least_rows.max(share * 3 / 4)).min(last) - 1];
        // A value that fills a bin by itself does not take in the values below it.
        let (first, after) = (sorted.partition_point(|&value| value < top), rank_after(top));
        let stands_alone = first >= start + least_rows && after - first >= share;
        let end = if stands_alone { first } else { after };
        if end > last {
            break;
        }
        // Any of the next few rows may end the bin, so that the cut says little about each.
        let slack = if stands_alone { 0 } else { share / 2 };
        let wanted = roundest_between(sorted[end - 1], sorted[(end + slack).min(last)]);
        start = wanted.map_or(end, rank_after);
        cuts.extend(roundest_between(sorted[start - 1], sorted[start]));
    }
    cuts
}

/// The number with the fewest digits that lies strictly between `low` and `high`, if `f32` has one.
fn roundest_between(low: f32, high: f32) -> Option<f32> {
    if low < 0.0 && high > 0.0 {
        return Some(0.0);
    }
    let (a, b) = (f64::from(low.max(f32::MIN)), f64::from(high.min(f32::MAX)));
    let coarsest = (b - a).max(f64::from(f32::MIN_POSITIVE)).log10().ceil() as i32;
    let nearest_middle = |exponent: i32| {
        let step = 10_f64.powi(exponent);
        (((a + b) / 2.0 / step).round() * step) as f32
    };
    (coarsest - 2..=coarsest).rev().map(nearest_middle).find(|&cut| low < cut && cut < high)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_roundest_number_lies_strictly_inside() {
        assert_eq!(roundest_between(5.93, 6.21), Some(6.0));
        assert_eq!(roundest_between(1.0, 2.0), Some(1.5));
        assert_eq!(roundest_between(-3.0, 800.0), Some(0.0));
        assert_eq!(roundest_between(1.0, 1.0_f32.next_up()), None);
        assert!(roundest_between(7.0, f32::INFINITY).is_some_and(f32::is_finite));
    }

    #[test]
    fn bins_hold_several_rows_and_no_cut_is_a_value() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for case in 0..300 {
            let (rows, levels) = (rng.random_range(0..3000), 2 << (case % 20));
            let zeros = [0.0, 0.5, 0.95][case % 3];
            let mut draw = || match rng.random_bool(zeros) {
                true => 0.0,
                false => (rng.random_range(-levels..levels) as f32 / 10.0).powi(3),
            };
            let values: Vec<f32> = (0..rows).map(|_| draw()).collect();
            let Column { binning, bins, .. } = Column::new(&values, false, 5);
            assert!(binning.edges.is_sorted_by(|a, b| a < b) && binning.len() <= 256);
            assert!(binning.edges.iter().all(|cut| !values.contains(cut)), "case {case}");
            let mut counts = vec![0; binning.len()];
            bins.iter().for_each(|&bin| counts[usize::from(bin)] += 1);
            assert!(counts[1..].iter().all(|&count| count >= rows.min(5)), "case {case}");
        }
    }
}
