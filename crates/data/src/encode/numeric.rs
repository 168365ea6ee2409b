//! Numeric columns before they are scaled: clipping outliers, and keeping what a gap says.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashSet;
use foldhash::quality::FixedState;
use mlc_formats::Numbers;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;
use super::cells::{Cells, Clip, Totals};
use super::lexicon::Derived;
use super::outliers::{self, Limit};
use super::scaling::{Overflow, Scaling};

/// Up to this many columns all go to trees, even if they are sparse.
const NARROW: usize = 256;

/// How the numbers, the two-valued columns and the dates' ages become the numeric blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct NumericEncoder {
    /// The number of those columns.
    pub(super) inputs: usize,
    limits: Vec<Limit>,
    /// The columns that were 1 or blank, where a blank is a 0.
    #[serde(with = "crate::packed")]
    ticks: Vec<u32>,
    /// The columns whose gaps get a 0/1 feature of their own.
    #[serde(with = "crate::packed")]
    pub(super) marked: Vec<u32>,
    pub(super) scaling: Scaling,
    #[serde(skip)]
    clips: Derived<Vec<Clip>>,
}

/// The training rows that had outliers.
#[derive(Default)]
pub(super) struct OutlierRows {
    pub(super) rows: Vec<usize>,
    /// A column in which the first of them has one.
    pub(super) col: usize,
}

impl NumericEncoder {
    /// Scaling alone.
    pub(super) fn new(inputs: usize, scaling: Scaling) -> Self {
        let (limits, ticks, marked) = Default::default();
        Self { inputs, limits, ticks, marked, scaling, clips: Derived::default() }
    }

    /// The last `dates` of `derived` are days.
    pub(super) fn fit(
        numbers: &Numbers,
        derived: &[Vec<f64>],
        dates: usize,
    ) -> Result<(Self, OutlierRows), Overflow> {
        let plain = Cells { numbers, derived, clips: &[], marked: &[] };
        let mut totals = Totals::of(plain);
        let limits = outliers::find(plain, &totals);
        let outlier_rows = rows_beyond(plain, &limits);

        let mut encoder = Self::new(plain.inputs(), Scaling::default());
        encoder.limits = limits;
        // New rows are nearly always later than all of these, and a trend must not run on for ever.
        for (col, days) in (numbers.cols()..).zip(derived).skip(derived.len() - dates) {
            let known = days.iter().copied().filter(|day| !day.is_nan());
            if let Some((first, last)) = known.clone().reduce(f64::min).zip(known.reduce(f64::max))
            {
                let (low, high) = outliers::widened(first, last);
                encoder.limits.push(Limit { col, low: Some(low), high: Some(high) });
            }
        }
        let is_ticks = |total: &Totals| {
            let filled = (total.non_zero + total.gaps) as usize == plain.rows();
            filled && !total.non_binary && total.gaps > 0 && total.non_zero > 0
        };
        encoder.ticks =
            (0..numbers.cols() as u32).filter(|&col| is_ticks(&totals[col as usize])).collect();
        encoder.marked = encoder.gap_patterns(plain, &totals);

        let cells = encoder.cells(numbers, derived);
        if !cells.clips.is_empty() || !cells.marked.is_empty() {
            totals = Totals::of(cells);
        }
        encoder.scaling = Scaling::fit(&totals, cells.rows(), cells.inputs())?;
        Ok((encoder, outlier_rows))
    }

    /// The columns with gaps in several rows, and of those with gaps in the same rows the first.
    fn gap_patterns(&self, cells: Cells<'_>, totals: &[Totals]) -> Vec<u32> {
        let has_gaps = |&col: &u32| {
            (2..cells.rows()).contains(&(totals[col as usize].gaps as usize))
                && self.ticks.binary_search(&col).is_err()
        };
        let mut columns: Vec<u32> = (0..totals.len() as u32).filter(has_gaps).collect();
        if !columns.is_empty() {
            let mut patterns = vec![FixedState::default().build_hasher(); columns.len()];
            for row in 0..cells.rows() {
                cells.for_each_in_row(row, |col, value| {
                    if value.is_nan()
                        && let Ok(at) = columns.binary_search(&(col as u32))
                    {
                        patterns[at].write_usize(row);
                    }
                });
            }
            let (mut patterns, mut seen) = (patterns.iter(), HashSet::default());
            columns.retain(|_| seen.insert(patterns.next().map(Hasher::finish)));
        }
        columns
    }

    /// `numbers` and `derived` must have [`Self::inputs`] columns between them.
    pub(super) fn cells<'a>(&'a self, numbers: &'a Numbers, derived: &'a [Vec<f64>]) -> Cells<'a> {
        let clips = self.clips.get(|| {
            let plain = self.limits.is_empty() && self.ticks.is_empty();
            let mut clips = vec![Clip::NONE; if plain { 0 } else { self.inputs }];
            for &Limit { col, low, high } in &self.limits {
                let clip = &mut clips[col];
                clip.low = low.map_or(clip.low, |low| low.max(clip.low));
                clip.high = high.map_or(clip.high, |high| high.min(clip.high));
            }
            self.ticks.iter().for_each(|&col| clips[col as usize].gap = 0.0);
            clips
        });
        Cells { numbers, derived, clips, marked: &self.marked }
    }

    /// The number of features in the dense and the sparse block.
    pub(super) fn width(&self) -> usize {
        self.inputs + self.marked.len()
    }

    /// The column of [`Cells`] behind each feature.
    pub(super) fn order(&self) -> impl Iterator<Item = usize> {
        self.scaling.order(self.width())
    }

    /// The columns that trees get.
    pub(super) fn plain_columns(&self) -> impl Iterator<Item = usize> {
        let count = if self.inputs <= NARROW { self.width() } else { self.scaling.dense_width() };
        self.order().take(count).filter(|&col| col < self.inputs)
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.limits.iter().all(|limit| limit.col < self.inputs)
            && self.ticks.iter().chain(&self.marked).all(|&col| (col as usize) < self.inputs)
            && self.scaling.fits(self.width())
    }

    pub(super) fn visit(&mut self, name: &str, visit: &mut Visit<'_>) {
        visit(format!("{name}.ticks"), &mut self.ticks);
        visit(format!("{name}.marked"), &mut self.marked);
        self.scaling.visit(name, visit);
    }
}

fn rows_beyond(cells: Cells<'_>, limits: &[Limit]) -> OutlierRows {
    let mut found = OutlierRows::default();
    for row in (0..cells.rows()).take_while(|_| !limits.is_empty()) {
        cells.for_each_in_row(row, |col, value| {
            if let Ok(at) = limits.binary_search_by_key(&col, |limit| limit.col)
                && let Limit { low, high, .. } = limits[at]
                && (low.is_some_and(|low| value < low) || high.is_some_and(|high| value > high))
                && found.rows.last() != Some(&row)
            {
                found.col = if found.rows.is_empty() { col } else { found.col };
                found.rows.push(row);
            }
        });
    }
    found
}
