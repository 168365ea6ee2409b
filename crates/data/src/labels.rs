//! The label cells of a data set, stored sparsely.

use std::ops::Index;

use mlc_matrix::{Dense, Sparse};

/// Rows × labels, each cell yes, no or unknown (`None`).
///
/// A row stores its positives, and the fewer of its unknown and its negative cells. So a fully
/// tagged row costs its tags, and a row that nobody has tagged costs nothing.
///
/// ```
/// let mut labels = mlc_data::Labels::new(3);
/// labels.push_tags([2, 0]);
/// labels.push_unknown();
/// labels.push_cells(&[None, Some(false), Some(true)]);
/// assert_eq!(labels.positives(0), [0, 2]);
/// assert_eq!(labels.row(1), [None; 3]);
/// assert_eq!(labels.counts()[2].yes, 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    cols: usize,
    positives: Lists,
    /// Whether a row's cells that are in neither list are unknown, rather than no.
    rest_is_unknown: Vec<bool>,
    /// The cells that say no if the rest is unknown, and otherwise the unknown ones.
    exceptions: Lists,
}

/// How many rows say yes to a label, and how many say no.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelCount {
    /// Rows that have the label.
    pub yes: usize,
    /// Rows that are known not to have it.
    pub no: usize,
}

impl LabelCount {
    /// The share of yes among the known cells, or 0 if there are none.
    pub fn frequency(self) -> f32 {
        self.yes as f32 / (self.yes + self.no).max(1) as f32
    }
}

/// A rising list of labels for each row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Lists {
    ends: Vec<usize>,
    labels: Vec<u32>,
}

impl Lists {
    fn row(&self, row: usize) -> &[u32] {
        &self.labels[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    fn push(&mut self, labels: impl IntoIterator<Item = u32>) {
        self.labels.extend(labels);
        self.ends.push(self.labels.len());
    }
}

impl Labels {
    /// No rows yet, of `cols` labels.
    pub fn new(cols: usize) -> Self {
        Self { cols, ..Self::default() }
    }

    /// `cell` in every place.
    pub fn filled(rows: usize, cols: usize, cell: Option<bool>) -> Self {
        let mut one = Self::new(cols);
        one.push_cells(&vec![cell; cols]);
        one.select_rows(&vec![0; rows])
    }

    /// The cells `cell(row, label)`, called row after row.
    pub fn from_fn(
        rows: usize,
        cols: usize,
        mut cell: impl FnMut(usize, usize) -> Option<bool>,
    ) -> Self {
        let (mut labels, mut cells) = (Self::new(cols), Vec::with_capacity(cols));
        for row in 0..rows {
            cells.clear();
            cells.extend((0..cols).map(|label| cell(row, label)));
            labels.push_cells(&cells);
        }
        labels
    }

    /// The cells of a matrix.
    pub fn from_dense(cells: &Dense<Option<bool>>) -> Self {
        let mut labels = Self::new(cells.cols());
        cells.iter_rows().for_each(|row| labels.push_cells(row));
        labels
    }

    /// Appends a row that has these labels, in any order and perhaps repeated, and no others.
    ///
    /// # Panics
    /// If a label is out of range.
    pub fn push_tags(&mut self, tags: impl IntoIterator<Item = u32>) {
        let (all, start) =
            (&mut self.positives.labels, self.positives.ends.last().map_or(0, |&n| n));
        all.extend(tags);
        if !all[start..].is_sorted_by(|a, b| a < b) {
            let mut row = all.split_off(start);
            row.sort_unstable();
            row.dedup();
            all.extend(row);
        }
        let last = all[start..].last();
        assert!(last.is_none_or(|&last| (last as usize) < self.cols), "no such label");
        self.positives.ends.push(all.len());
        self.rest_is_unknown.push(false);
        self.exceptions.push([]);
    }

    /// Appends a row of which nothing is known.
    pub fn push_unknown(&mut self) {
        self.push_row([], true);
    }

    /// Appends a row with one cell for each label.
    ///
    /// # Panics
    /// If there are more or fewer cells than labels.
    pub fn push_cells(&mut self, cells: &[Option<bool>]) {
        assert_eq!(cells.len(), self.cols, "a row needs one cell for each label");
        let count = |wanted| cells.iter().filter(|&&cell| cell == wanted).count();
        let places = |wanted| (0..).zip(cells).filter(move |at| *at.1 == wanted).map(|at| at.0);
        let (unknown, no) = (count(None), count(Some(false)));
        let exception = (unknown > no).then_some(false);
        self.positives.push(places(Some(true)).take(cells.len() - unknown - no));
        self.rest_is_unknown.push(unknown > no);
        self.exceptions.push(places(exception).take(unknown.min(no)));
    }

    /// Appends a row of the given `(label, cell)` pairs, in any order. The other labels are unknown
    /// if `rest_is_unknown`, and otherwise no. Of a label given twice, yes beats no beats unknown.
    ///
    /// # Panics
    /// If a label is out of range.
    pub fn push_row(
        &mut self,
        cells: impl IntoIterator<Item = (u32, Option<bool>)>,
        rest_is_unknown: bool,
    ) {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable_by_key(|&(label, cell)| (label, std::cmp::Reverse(cell)));
        cells.dedup_by_key(|&mut (label, _)| label);
        assert!(cells.last().is_none_or(|last| (last.0 as usize) < self.cols), "no such label");
        if 2 * cells.len() >= self.cols {
            // The listed cells may outnumber the rest, and equal rows must be stored alike.
            let mut row = vec![(!rest_is_unknown).then_some(false); self.cols];
            cells.iter().for_each(|&(label, cell)| row[label as usize] = cell);
            return self.push_cells(&row);
        }
        let places = |wanted| cells.iter().filter(move |at| at.1 == wanted).map(|at| at.0);
        self.positives.push(places(Some(true)));
        self.rest_is_unknown.push(rest_is_unknown);
        self.exceptions.push(places(rest_is_unknown.then_some(false)));
    }

    /// Appends the rows of `below`.
    ///
    /// # Panics
    /// If it has another number of labels.
    pub fn append(&mut self, below: &Self) {
        assert_eq!(self.cols, below.cols, "the numbers of labels differ");
        (0..below.rows()).for_each(|row| self.push_copy(below, row));
    }

    fn push_copy(&mut self, source: &Self, row: usize) {
        self.positives.push(source.positives(row).iter().copied());
        self.rest_is_unknown.push(source.rest_is_unknown[row]);
        self.exceptions.push(source.exceptions.row(row).iter().copied());
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rest_is_unknown.len()
    }

    /// The number of labels.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The labels that a row has, rising.
    #[inline]
    pub fn positives(&self, row: usize) -> &[u32] {
        self.positives.row(row)
    }

    /// One cell.
    pub fn get(&self, row: usize, label: usize) -> Option<bool> {
        assert!(label < self.cols, "no such label");
        let is_in = |list: &[u32]| list.binary_search(&(label as u32)).is_ok();
        if is_in(self.positives(row)) {
            return Some(true);
        }
        (is_in(self.exceptions.row(row)) == self.rest_is_unknown[row]).then_some(false)
    }

    /// A row's listed cells, and whether the others are unknown rather than no: the
    /// arguments of [`Self::push_row`].
    pub fn listed(&self, row: usize) -> (impl Iterator<Item = (u32, Option<bool>)>, bool) {
        let rest_is_unknown = self.rest_is_unknown[row];
        let yes = self.positives(row).iter().map(|&label| (label, Some(true)));
        let exception = rest_is_unknown.then_some(false);
        let others = self.exceptions.row(row).iter().map(move |&label| (label, exception));
        (yes.chain(others), rest_is_unknown)
    }

    /// A row's negative cells and true if the rest is unknown, or else its unknown cells and false.
    pub fn exceptions(&self, row: usize) -> (&[u32], bool) {
        (self.exceptions.row(row), self.rest_is_unknown[row])
    }

    /// Every cell of a row.
    pub fn row(&self, row: usize) -> Vec<Option<bool>> {
        let mut cells = vec![None; self.cols];
        self.write_row(row, &mut cells, |cell| cell);
        cells
    }

    /// Writes `value(cell)` for every cell of a row into `out`.
    pub fn write_row<T: Copy>(&self, row: usize, out: &mut [T], value: impl Fn(Option<bool>) -> T) {
        let (listed, rest_is_unknown) = self.listed(row);
        out.fill(value((!rest_is_unknown).then_some(false)));
        listed.for_each(|(label, cell)| out[label as usize] = value(cell));
    }

    /// The number of a row's cells that are unknown.
    pub fn unknown_in_row(&self, row: usize) -> usize {
        let exceptions = self.exceptions.row(row).len();
        match self.rest_is_unknown[row] {
            true => self.cols - self.positives(row).len() - exceptions,
            false => exceptions,
        }
    }

    /// Whether any cell of a row is known.
    pub fn is_labelled(&self, row: usize) -> bool {
        self.unknown_in_row(row) < self.cols
    }

    /// The rows with a known cell.
    pub fn labelled_rows(&self) -> Vec<usize> {
        (0..self.rows()).filter(|&row| self.is_labelled(row)).collect()
    }

    /// The number of cells that say yes.
    pub fn positive_cells(&self) -> usize {
        self.positives.labels.len()
    }

    /// The number of unknown cells.
    pub fn unknown_cells(&self) -> usize {
        (0..self.rows()).map(|row| self.unknown_in_row(row)).sum()
    }

    /// For each label, the rows that say yes and those that say no.
    pub fn counts(&self) -> Vec<LabelCount> {
        let no = self.rest_is_unknown.iter().filter(|&&unknown| !unknown).count();
        let mut counts = vec![LabelCount { yes: 0, no }; self.cols];
        for row in 0..self.rows() {
            let (listed, rest_is_unknown) = self.listed(row);
            for (label, cell) in listed {
                let count = &mut counts[label as usize];
                count.yes += usize::from(cell == Some(true));
                count.no += usize::from(cell == Some(false));
                count.no -= usize::from(!rest_is_unknown);
            }
        }
        counts
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut selected = Self::new(self.cols);
        rows.iter().for_each(|&row| selected.push_copy(self, row));
        selected
    }

    /// The given labels, in the given order.
    pub fn select_cols(&self, labels: &[usize]) -> Self {
        self.rearranged(&Vec::from_iter(labels.iter().copied().map(Some)), false)
    }

    /// A column for each of `sources`: one of these labels, or a new one. A new label is unknown,
    /// or with `new_is_no` a no in the labelled rows.
    pub fn rearranged(&self, sources: &[Option<usize>], new_is_no: bool) -> Self {
        let (mut places, mut new) = (vec![Vec::new(); self.cols], Vec::new());
        for (place, source) in (0_u32..).zip(sources) {
            source.map_or(&mut new, |label| &mut places[label]).push(place);
        }
        let mut rearranged = Self::new(sources.len());
        for row in 0..self.rows() {
            let (listed, rest_is_unknown) = self.listed(row);
            let moved = listed.flat_map(|(label, cell)| {
                places[label as usize].iter().map(move |&place| (place, cell))
            });
            let is_no = new_is_no && self.is_labelled(row);
            let unlike_rest = if is_no == rest_is_unknown { &new[..] } else { &[] };
            let added = unlike_rest.iter().map(|&place| (place, is_no.then_some(false)));
            rearranged.push_row(moved.chain(added), rest_is_unknown);
        }
        rearranged
    }

    /// A copy in which every unknown cell says no.
    pub fn unknown_as_no(&self) -> Self {
        let rows = self.rows();
        let exceptions = Lists { ends: vec![0; rows], labels: Vec::new() };
        let (cols, positives) = (self.cols, self.positives.clone());
        Self { cols, positives, rest_is_unknown: vec![false; rows], exceptions }
    }

    /// Every cell, as a matrix.
    pub fn to_dense(&self) -> Dense<Option<bool>> {
        self.map(|cell| cell)
    }

    /// The matrix of `value(cell)`.
    pub fn map<T: Copy>(&self, value: impl Fn(Option<bool>) -> T) -> Dense<T> {
        let mut dense = Dense::filled(self.rows(), self.cols, value(None));
        dense.iter_rows_mut().enumerate().for_each(|(row, out)| self.write_row(row, out, &value));
        dense
    }

    /// A 1 for each cell that says yes.
    pub fn to_sparse(&self) -> Sparse {
        let mut ones = Sparse::new(self.cols);
        for row in 0..self.rows() {
            ones.push_row(self.positives(row).iter().map(|&label| (label, 1.0)));
        }
        ones
    }
}

impl Index<(usize, usize)> for Labels {
    type Output = Option<bool>;

    fn index(&self, (row, label): (usize, usize)) -> &Option<bool> {
        match self.get(row, label) {
            Some(true) => &Some(true),
            Some(false) => &Some(false),
            None => &None,
        }
    }
}
