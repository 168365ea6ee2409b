//! All of a table's numeric cells as one matrix, without copying them, and their column totals.

use mlc_formats::Numbers;

/// The range that a column's cells are clipped to, and the value of its gaps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clip {
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) gap: f64,
}

impl Clip {
    pub(super) const NONE: Self =
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY, gap: f64::NAN };

    #[inline]
    fn apply(self, value: f64) -> f64 {
        if value.is_nan() { self.gap } else { value.max(self.low).min(self.high) }
    }
}

/// The columns of `numbers`, then those of `derived`, then a 0/1 marker for each of `marked`.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub(super) numbers: &'a Numbers,
    /// Two-valued columns as 0 and 1, and dates as days.
    pub(super) derived: &'a [Vec<f64>],
    /// One for each column before the markers, or none.
    pub(super) clips: &'a [Clip],
    /// The columns whose gaps are marked.
    pub(super) marked: &'a [u32],
}

impl Cells<'_> {
    pub(super) fn rows(&self) -> usize {
        self.numbers.rows()
    }

    /// The number of columns before the markers.
    pub(super) fn inputs(&self) -> usize {
        self.numbers.cols() + self.derived.len()
    }

    pub(super) fn cols(&self) -> usize {
        self.inputs() + self.marked.len()
    }

    pub(super) fn get(&self, row: usize, col: usize) -> f64 {
        let value = match col.checked_sub(self.numbers.cols()) {
            None => self.numbers.get(row, col),
            Some(at) if at < self.derived.len() => self.derived[at][row],
            Some(at) => {
                self.get(row, self.marked[at - self.derived.len()] as usize).is_nan().into()
            }
        };
        self.clips.get(col).map_or(value, |clip| clip.apply(value))
    }

    /// Calls `f` with the cells of `row` in order. Zeros may be left out.
    #[inline]
    pub(super) fn for_each_in_row(&self, row: usize, mut f: impl FnMut(usize, f64)) {
        match self.clips {
            [] => self.numbers.for_each_in_row(row, &mut f),
            all => self.numbers.for_each_in_row(row, |col, value| f(col, all[col].apply(value))),
        }
        (self.numbers.cols()..self.cols()).for_each(|col| f(col, self.get(row, col)));
    }

    /// Whether `row` has any value. The zeros that sparse rows leave out are values.
    pub(super) fn has_value(&self, row: usize) -> bool {
        (0..self.inputs()).any(|col| !self.get(row, col).is_nan())
    }
}

/// What one column holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    /// The mean of the cells that are not gaps.
    pub(super) mean: f64,
    /// Their standard deviation.
    pub(super) deviation: f64,
    /// The least of the cells, or 0 if that is less.
    pub(super) low: f64,
    /// The greatest of the cells, or 0 if that is greater.
    pub(super) high: f64,
    pub(super) gaps: u32,
    /// The cells that are neither gaps nor 0.
    pub(super) non_zero: u32,
    /// Whether any value is neither 0 nor 1.
    pub(super) non_binary: bool,
}

impl Totals {
    pub(super) fn of(cells: Cells<'_>) -> Vec<Self> {
        let mut totals = vec![Self::default(); cells.cols()];
        for row in 0..cells.rows() {
            cells.for_each_in_row(row, |col, value| {
                let (total, known) = (&mut totals[col], if value.is_nan() { 0.0 } else { value });
                total.mean += known;
                total.low = if known < total.low { known } else { total.low };
                total.high = if known > total.high { known } else { total.high };
                total.gaps += u32::from(value.is_nan());
                total.non_zero += u32::from(known != 0.0);
                total.non_binary |= (known != 0.0) & (known != 1.0);
            });
        }
        let known = |total: &Self| f64::from(cells.rows() as u32 - total.gaps);
        totals.iter_mut().for_each(|total| total.mean /= known(total).max(1.0));
        for row in 0..cells.rows() {
            cells.for_each_in_row(row, |col, value| {
                let total = &mut totals[col];
                total.deviation +=
                    if value.abs() > 0.0 { (value - total.mean).powi(2) } else { 0.0 };
            });
        }
        for total in &mut totals {
            let zeros = (known(total) - f64::from(total.non_zero)) * total.mean.powi(2);
            total.deviation = ((total.deviation + zeros) / known(total).max(1.0)).sqrt();
        }
        totals
    }

    pub(super) fn largest(&self) -> f64 {
        self.high.max(-self.low)
    }

    /// Rounding gives a constant column a tiny deviation, which must not magnify anything.
    pub(super) fn is_constant(&self) -> bool {
        self.deviation <= 1e-12 * self.largest()
    }
}
