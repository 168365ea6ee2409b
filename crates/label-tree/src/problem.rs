//! What one node learns from: the rows with a label below it, and the features that they share.

use foldhash::HashSet;
use mlc_matrix::Sparse;

const ABSENT: u32 = u32::MAX;

/// A bit for each child of a node.
pub(crate) type Children = u64;

/// The children for which a feature has been seen in one row, and in two.
#[derive(Clone, Copy, Default)]
struct Seen {
    once: Children,
    twice: Children,
}

impl Seen {
    fn add(&mut self, children: Children) {
        self.twice |= self.once & children;
        self.once |= children;
    }
}

pub(crate) struct Feature {
    /// Its column among all features.
    pub(crate) column: u32,
    /// The children that may keep a positive weight for it, and those that may keep a negative one.
    pub(crate) may_rise: Children,
    pub(crate) may_fall: Children,
}

pub(crate) struct Row {
    /// Its part of [`Problem::entries`].
    pub(crate) span: (usize, usize),
    /// The children that it has a label under.
    pub(crate) positive: Children,
    /// The squared length of its entries, and of the features that were left out.
    pub(crate) kept: f32,
    pub(crate) left_out: f32,
}

#[derive(Default)]
pub(crate) struct Problem {
    pub(crate) features: Vec<Feature>,
    pub(crate) rows: Vec<Row>,
    /// An index into `features`, and a value.
    pub(crate) entries: Vec<(u32, f32)>,
}

/// Gathers problems, and holds the room for that.
pub(crate) struct Gatherer<'a> {
    features: &'a Sparse,
    copies: Option<&'a [u32]>,
    single_rows: bool,
    /// By row and by column: its place in the problem. All are [`ABSENT`] between problems.
    row_places: Vec<u32>,
    column_places: Vec<u32>,
}

impl<'a> Gatherer<'a> {
    pub(crate) fn new(features: &'a Sparse, copies: Option<&'a [u32]>, single_rows: bool) -> Self {
        let (row_places, column_places) =
            (vec![ABSENT; features.rows()], vec![ABSENT; features.cols()]);
        Self { features, copies, single_rows, row_places, column_places }
    }

    /// The problem of the given `(row, child)` positives, and with `every_row` of the other rows too.
    pub(crate) fn gather(
        &mut self,
        positives: impl Iterator<Item = (u32, usize)>,
        every_row: bool,
    ) -> Problem {
        let rows = self.rows(positives, every_row);
        let mut problem = Problem { features: self.shared_features(&rows), ..Problem::default() };
        for (place, feature) in (0..).zip(&problem.features) {
            self.column_places[feature.column as usize] = place;
        }
        for (row, positive) in rows {
            let (start, mut kept, mut left_out) = (problem.entries.len(), 0.0, 0.0);
            for (column, value) in self.features.entries(row as usize) {
                match self.column_places[column as usize] {
                    ABSENT => left_out += value * value,
                    place => {
                        problem.entries.push((place, value));
                        kept += value * value;
                    }
                }
            }
            problem.rows.push(Row {
                span: (start, problem.entries.len()),
                positive,
                kept,
                left_out,
            });
        }
        problem.features.iter().for_each(|f| self.column_places[f.column as usize] = ABSENT);
        problem
    }

    fn rows(
        &mut self,
        positives: impl Iterator<Item = (u32, usize)>,
        every_row: bool,
    ) -> Vec<(u32, Children)> {
        let others =
            (0..if every_row { self.features.rows() as u32 } else { 0 }).map(|row| (row, 0));
        let mut rows = Vec::new();
        for (row, children) in others.chain(positives.map(|(row, child)| (row, 1 << child))) {
            let place = &mut self.row_places[row as usize];
            if *place == ABSENT {
                *place = rows.len() as u32;
                rows.push((row, 0));
            }
            rows[*place as usize].1 |= children;
        }
        rows.iter().for_each(|&(row, _)| self.row_places[row as usize] = ABSENT);
        rows
    }

    /// The features that may get a weight, by rising column. A positive value in a row that is under
    /// a child raises the child's weight, and two different rows must do so for it to be kept.
    fn shared_features(&mut self, rows: &[(u32, Children)]) -> Vec<Feature> {
        let (mut seen, mut counted) = (Vec::<(u32, [Seen; 2])>::new(), HashSet::default());
        for &(row, positive) in rows {
            if self.copies.is_some_and(|copies| !counted.insert((copies[row as usize], positive))) {
                continue;
            }
            for (column, value) in self.features.entries(row as usize) {
                let place = &mut self.column_places[column as usize];
                if *place == ABSENT {
                    *place = seen.len() as u32;
                    seen.push((column, Default::default()));
                }
                let raised = if value > 0.0 { positive } else { !positive };
                let [up, down] = &mut seen[*place as usize].1;
                up.add(raised);
                down.add(!raised);
            }
        }
        seen.iter().for_each(|&(column, _)| self.column_places[column as usize] = ABSENT);
        let allowed = |seen: Seen| if self.single_rows { seen.once } else { seen.twice };
        let feature = |&(column, [up, down]): &(u32, [Seen; 2])| {
            let (may_rise, may_fall) = (allowed(up), allowed(down));
            (may_rise | may_fall != 0).then_some(Feature { column, may_rise, may_fall })
        };
        let mut features: Vec<_> = seen.iter().filter_map(feature).collect();
        features.sort_unstable_by_key(|feature| feature.column);
        features
    }
}
