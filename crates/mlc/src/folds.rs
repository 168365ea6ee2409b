//! Which rows are held out together, and the loop that scores them.

use std::collections::HashMap;

use mlc_data::{Dataset, DisjointSets, Labels};
use mlc_matrix::Dense;
use mlc_splits::{Positives, Split, Splitter};
use rayon::prelude::*;

/// The one source of folds: every held-out score, search and threshold takes its splits from here.
///
/// ```
/// use mlc::Folds;
/// use mlc::data::{SyntheticParams, synthetic};
///
/// let data = synthetic(&SyntheticParams::default());
/// let twice = data.select_rows(&[0, 1, 2, 3, 4, 5, 6, 7].repeat(2));
/// let folds = Folds::of(&twice, 0);
/// assert_eq!(folds.copy_count(), 8);
/// let split = folds.holdout(0.25, None)?;
/// assert!(split.test.iter().all(|row| split.test.contains(&((row + 8) % 16))));
/// # Ok::<(), mlc::splits::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Folds {
    copies: Vec<u32>,
    groups: Vec<u32>,
    times: Option<Vec<f64>>,
    seed: u64,
}

impl Folds {
    /// Folds that keep copies of a row together, and respect the data's group and time columns.
    ///
    /// In time order copies may be parted: a row that recurs later is what the model will meet.
    pub fn of(data: &Dataset, seed: u64) -> Self {
        let (copies, times) = (data.copies(), data.times().map(<[f64]>::to_vec));
        let mut groups = DisjointSets::new(data.rows());
        data.groups().into_iter().for_each(|given| groups.join_equal(given));
        if times.is_none() {
            groups.join_equal(&copies);
        }
        Self { copies, groups: groups.numbers(), times, seed }
    }

    /// Random folds, in which every row stands alone.
    pub fn plain(rows: usize, seed: u64) -> Self {
        let alone = Vec::from_iter(0..rows as u32);
        Self { copies: alone.clone(), groups: alone, times: None, seed }
    }

    /// The same groups, dealt in another way.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Each row's group, numbered from 0 in order of appearance. A group is held out as a whole.
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// [`Self::groups`], or in time order the one of `count` splits that tests each row. Those are
    /// numbered from 1, and the earliest rows get 0.
    pub(crate) fn groups_or_periods(&self, count: usize) -> Vec<u32> {
        if !self.in_time_order() {
            return self.groups.clone();
        }
        let mut periods = vec![0; self.groups.len()];
        for (period, split) in (1..).zip(self.splits(count)) {
            split.test.iter().for_each(|&row| periods[row] = period);
        }
        periods
    }

    /// Each row's set of copies and near-copies, numbered like [`Self::groups`].
    pub fn copies(&self) -> &[u32] {
        &self.copies
    }

    /// The number of rows that are a copy or near-copy of an earlier row.
    pub fn copy_count(&self) -> usize {
        self.copies.len() - count_numbers(&self.copies)
    }

    /// Whether each split's training rows precede its test rows. The earliest are then never tested.
    pub fn in_time_order(&self) -> bool {
        self.times.is_some()
    }

    /// The rows that [`Self::splits`] tests, whatever their count: all, unless they are in time order.
    pub fn tested_rows(&self) -> Vec<usize> {
        if !self.in_time_order() {
            return (0..self.groups.len()).collect();
        }
        let mut rows = Vec::from_iter(self.splits(2).into_iter().flat_map(|split| split.test));
        rows.sort_unstable();
        rows
    }

    /// `count` splits whose test parts do not overlap, or as many as there can be; perhaps none.
    pub fn splits(&self, count: usize) -> Vec<Split> {
        let most = count.min(count_numbers(&self.groups));
        let folds = (2..=most).rev().find_map(|count| self.k_fold(count, None).ok());
        // Two times allow one split, but no folds.
        let single = || self.times.as_ref().and(self.holdout(2.0 / 3.0, None).ok());
        folds.unwrap_or_else(|| single().into_iter().collect())
    }

    /// Exactly `count` folds, stratified by `labels` if they are given.
    ///
    /// # Errors
    /// If there are fewer than two folds, or too few rows, groups or times for them.
    pub fn k_fold(
        &self,
        count: usize,
        labels: Option<&Labels>,
    ) -> Result<Vec<Split>, mlc_splits::Error> {
        self.splitter(labels.map(positives).as_ref()).folds(count)
    }

    /// One split that tests about the share `test_fraction` of the rows, stratified by `labels` if
    /// they are given. With both groups and times, late rows of early groups are on neither side.
    ///
    /// # Errors
    /// If `test_fraction` is not strictly between 0 and 1, or a side would be empty.
    pub fn holdout(
        &self,
        test_fraction: f64,
        labels: Option<&Labels>,
    ) -> Result<Split, mlc_splits::Error> {
        self.splitter(labels.map(positives).as_ref()).split(test_fraction)
    }

    fn splitter<'a>(&'a self, positives: Option<&'a Positives>) -> Splitter<'a> {
        let splitter = Splitter::new(self.groups.len(), self.seed).groups(&self.groups);
        match (&self.times, positives) {
            (Some(times), _) => splitter.times(times),
            (None, Some(positives)) => splitter.stratified(positives),
            (None, None) => splitter,
        }
    }

    /// The folds of the given rows, which are numbered anew.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let select = |numbers: &[u32]| {
            let mut new = HashMap::new();
            let renumber = |&row: &usize| {
                let next = new.len() as u32;
                *new.entry(numbers[row]).or_insert(next)
            };
            rows.iter().map(renumber).collect()
        };
        Self {
            copies: select(&self.copies),
            groups: select(&self.groups),
            times: self.times.as_ref().map(|times| rows.iter().map(|&row| times[row]).collect()),
            seed: self.seed,
        }
    }

    /// The places in `rows` that hold the first of each set of copies.
    pub(crate) fn originals_among(&self, rows: &[usize]) -> Vec<usize> {
        let mut seen = vec![false; self.copies.len()];
        let mut is_first =
            |row: usize| !std::mem::replace(&mut seen[self.copies[row] as usize], true);
        (0..rows.len()).filter(|&place| is_first(rows[place])).collect()
    }

    /// For each place in `rows`, the place that stands for it: its own, or that of an earlier copy.
    ///
    /// Copies would outweigh the other rows, so one stands for all. But those whose labels differ
    /// were tagged separately and show how sure the labels are, so several of them remain.
    pub(crate) fn stand_ins(&self, rows: &[usize], labels: &Labels) -> Vec<usize> {
        const MOST_KEPT: usize = 8;
        let set_of = |&place: &usize| self.copies[rows[place]];
        let cells = |place: usize| (labels.positives(rows[place]), labels.exceptions(rows[place]));
        let mut stand_ins = Vec::from_iter(0..rows.len());
        let mut by_set = stand_ins.clone();
        by_set.sort_by_key(set_of);
        for set in by_set.chunk_by(|a, b| set_of(a) == set_of(b)) {
            let agree = set.iter().all(|&place| cells(place) == cells(set[0]));
            for run in set.chunks(if agree { set.len() } else { set.len().div_ceil(MOST_KEPT) }) {
                run.iter().for_each(|&place| stand_ins[place] = run[0]);
            }
        }
        stand_ins
    }
}

fn count_numbers(numbers: &[u32]) -> usize {
    numbers.iter().max().map_or(0, |&last| last as usize + 1)
}

fn positives(labels: &Labels) -> Positives {
    let list = |row| labels.is_labelled(row).then(|| labels.positives(row));
    Positives::from_lists((0..labels.rows()).map(list))
}

/// Turns the share `rate` of the positive cells to no, at random, and gives the share achieved.
///
/// No row and no label loses its last positive; see [`mlc_splits::hide_labels`].
///
/// # Errors
/// If `rate` is outside `[0, 1]`.
pub fn hide_labels(
    labels: &Labels,
    rate: f64,
    seed: u64,
) -> Result<(Labels, f64), mlc_splits::Error> {
    let mut hidden = mlc_splits::cells_to_hide(&positives(labels), rate, seed)?;
    hidden.sort_unstable();
    let mut kept = Labels::new(labels.cols());
    for row in 0..labels.rows() {
        let is_kept = |label: u32| hidden.binary_search(&(row, label as usize)).is_err();
        let (cells, rest_is_unknown) = labels.listed(row);
        let cells = cells.map(|(label, cell)| (label, cell.map(|yes| yes && is_kept(label))));
        kept.push_row(cells, rest_is_unknown);
    }
    Ok((kept, hidden.len() as f64 / labels.positive_cells().max(1) as f64))
}

/// Gathers `score(split)`, the scores of each split's test rows. A row in no test part gets `fallback`.
pub(crate) fn held_out_scores<E: Send>(
    splits: &[Split],
    rows: usize,
    fallback: &[f32],
    score: impl Fn(&Split) -> Result<Dense, E> + Sync,
) -> Result<Dense, E> {
    let parts: Vec<Dense> = splits.par_iter().map(&score).collect::<Result<_, _>>()?;
    let mut scores = Dense::from_fn(rows, fallback.len(), |_, label| fallback[label]);
    for (split, part) in splits.iter().zip(&parts) {
        for (&row, values) in split.test.iter().zip(part.iter_rows()) {
            scores.row_mut(row).copy_from_slice(values);
        }
    }
    Ok(scores)
}
