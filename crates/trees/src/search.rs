//! The best way to split one leaf on one column.
//!
//! If a column has no bearing on a label, a fixed split gains about `φ = Σg² / Σh`, times a χ²
//! variable. The best of many splits gains more, and by far the most if it may pick any set of bins.
//! Each gain is net of that, so that columns with many values win only on merit.

use mlc_matrix::simd;

use crate::bins::Column;
use crate::histogram::Sums;
use crate::params::BoostParams;
use crate::tree::Test;

/// What the best cut is taken to gain by chance, in units of `φ · ln(bins)`.
const CHANCE_OF_CUT: f32 = 0.5;

/// What the best set gains by chance, in units of `φ` for each bin: `2 / π`, and a little more.
const CHANCE_OF_SET: f32 = 0.7;

/// Finds splits, and holds the room for that.
pub(crate) struct Search {
    ridge: f32,
    least_rows: f32,
    /// Running sums over the bins in the order tried, a field to an array.
    gradients: [f32; 256],
    hessians: [f32; 256],
    rows: [f32; 256],
    worths: [f32; 256],
    order: Vec<(f32, u8)>,
}

impl Search {
    pub(crate) fn new(params: &BoostParams) -> Self {
        Self {
            ridge: params.ridge,
            least_rows: params.least_rows as f32,
            gradients: [0.0; 256],
            hessians: [0.0; 256],
            rows: [0.0; 256],
            worths: [0.0; 256],
            order: Vec::new(),
        }
    }

    /// The best test and its net gain, for a leaf with these `bins` of `column` that sum to `total`.
    pub(crate) fn best(&mut self, column: &Column, bins: &[Sums], total: Sums) -> (f32, Test) {
        let unsplit = total.gradient.powi(2) / (total.hessian + self.ridge);
        let chance = total.squares / (total.hessian + self.ridge);
        let mut best = (f32::NEG_INFINITY, Test::Above { bin: u8::MAX, gaps: false });
        if !column.binning.categorical {
            let (worth, test) = self.best_cut(bins, total);
            let luck = CHANCE_OF_CUT * chance.min(1.0) * (bins.len() as f32 - 1.0).ln();
            best = (worth - unsplit - luck, test);
        }
        if column.unordered {
            // No set gains more than a leaf for every bin would, which mostly spares the sorting.
            let (mut filled, mut bound, ridge) = (0.0, 0.0, self.ridge / bins.len() as f32);
            for bin in bins.iter().filter(|bin| bin.rows > 0.0) {
                filled += 1.0;
                bound += bin.gradient.powi(2) / (bin.hessian.max(0.0) + ridge);
            }
            let cost = unsplit + chance * CHANCE_OF_SET * (filled - 1.0);
            if bound - cost > best.0.max(0.0) {
                let (worth, test) = self.best_set(bins, total);
                if worth - cost > best.0 {
                    best = (worth - cost, test);
                }
            }
        }
        best
    }

    fn best_cut(&mut self, bins: &[Sums], total: Sums) -> (f32, Test) {
        let (gap, count) = (bins[0], bins.len() - 1);
        self.accumulate(bins[1..].iter().copied());
        let (worth, place) = self.best_prefix(count, Sums::default(), total);
        let above = |place: usize, gaps| Test::Above { bin: place as u8 + 1, gaps };
        if gap.rows == 0.0 {
            // With nothing to go by, a later gap joins the larger side.
            return (worth, above(place, 2.0 * self.rows[place] < total.rows));
        }
        match self.best_prefix(count, gap, total) {
            (with_gaps, place) if with_gaps > worth => (with_gaps, above(place, false)),
            _ => (worth, above(place, true)),
        }
    }

    /// The best set is a prefix of the bins in the order of their own values (Fisher, 1958).
    fn best_set(&mut self, bins: &[Sums], total: Sums) -> (f32, Test) {
        let mut order = std::mem::take(&mut self.order);
        let mean = total.gradient / (total.hessian + self.ridge);
        let value = |bin: &Sums| (bin.gradient - mean * bin.hessian) / (bin.hessian + self.ridge);
        let filled = bins.iter().zip(0..=u8::MAX).filter(|(bin, _)| bin.rows > 0.0);
        order.clear();
        order.extend(filled.map(|(bin, index)| (value(bin), index)));
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.accumulate(order.iter().map(|&(_, bin)| bins[usize::from(bin)]));
        let (worth, place) = self.best_prefix(order.len(), Sums::default(), total);
        // The smaller side moves, so that a category that is new to this leaf stays with the larger.
        let (low, high) = order.split_at(place + 1);
        let moved = if 2.0 * self.rows[place] < total.rows { low } else { high };
        let test = Test::among(moved.iter().map(|&(_, bin)| bin));
        self.order = order;
        (worth, test)
    }

    fn accumulate(&mut self, bins: impl Iterator<Item = Sums>) {
        let mut sums = Sums::default();
        for (place, bin) in (0..256).zip(bins) {
            sums = sums + bin;
            (self.gradients[place], self.hessians[place]) = (sums.gradient, sums.hessian);
            self.rows[place] = sums.rows;
        }
    }

    /// The worth and last place of the best prefix of `count` running sums, when `extra` joins it.
    /// Of equal ones it takes the middle, which leaves room on both sides of the cut.
    fn best_prefix(&mut self, count: usize, extra: Sums, total: Sums) -> (f32, usize) {
        let Self { ridge, least_rows, .. } = *self;
        let worths = &mut self.worths[..count];
        let sums = self.gradients.iter().zip(&self.hessians).zip(&self.rows);
        let best = simd::vectorised(
            #[inline(always)]
            || {
                for (worth, ((g, h), n)) in worths.iter_mut().zip(sums) {
                    let (g, h, n) = (g + extra.gradient, h + extra.hessian, n + extra.rows);
                    let (other_g, other_h) = (total.gradient - g, (total.hessian - h).max(0.0));
                    let both = g * g / (h.max(0.0) + ridge) + other_g * other_g / (other_h + ridge);
                    let allowed = (n >= least_rows) & (total.rows - n >= least_rows);
                    *worth = if allowed { both } else { 0.0 };
                }
                // The bits of numbers that are not negative order as the numbers do, and vectorise.
                f32::from_bits(worths.iter().map(|worth| worth.to_bits()).fold(0, u32::max))
            },
        );
        let first = worths.iter().position(|&worth| worth == best).unwrap_or(0);
        let equal = self.rows[first..count].partition_point(|&rows| rows == self.rows[first]);
        (if best > 0.0 { best } else { f32::NEG_INFINITY }, first + (equal - 1) / 2)
    }
}
