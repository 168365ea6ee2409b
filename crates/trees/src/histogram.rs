//! Sums of the loss's derivatives, by bin.

use std::ops::{Add, Sub};

use crate::bins::Column;

/// Sums over some rows, laid out for one vector addition.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
pub(crate) struct Sums {
    pub(crate) gradient: f32,
    pub(crate) hessian: f32,
    pub(crate) rows: f32,
    /// Of the squared gradients.
    pub(crate) squares: f32,
}

impl Sums {
    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            gradient: f(self.gradient, other.gradient),
            hessian: f(self.hessian, other.hessian),
            rows: f(self.rows, other.rows),
            squares: f(self.squares, other.squares),
        }
    }
}

impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, f32::add)
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, f32::sub)
    }
}

/// The columns that one tree may use. A histogram holds their bins end to end.
pub(crate) struct Layout<'a> {
    /// Each column's index, its bins, and where they start in a histogram.
    pub(crate) columns: Vec<(usize, &'a Column, usize)>,
    len: usize,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(all: &'a [Column], chosen: impl IntoIterator<Item = usize>) -> Self {
        let mut layout = Self { columns: Vec::new(), len: 0 };
        for index in chosen {
            layout.columns.push((index, &all[index], layout.len));
            layout.len += all[index].binning.len();
        }
        layout
    }

    /// Replaces `histogram` by that of `rows`, which have the given derivatives.
    pub(crate) fn fill(&self, rows: &[u32], derivatives: &[Sums], histogram: &mut Vec<Sums>) {
        histogram.clear();
        histogram.resize(self.len, Sums::default());
        // Several columns at once keep the processor busy while a crowded bin awaits its last sum.
        let (groups, rest) = self.columns.as_chunks::<4>();
        groups.iter().for_each(|group| fill_group(*group, rows, derivatives, histogram));
        rest.iter().for_each(|&column| fill_group([column], rows, derivatives, histogram));
    }
}

fn fill_group<const N: usize>(
    group: [(usize, &Column, usize); N],
    rows: &[u32],
    derivatives: &[Sums],
    histogram: &mut [Sums],
) {
    let len = group[0].1.bins.len();
    let group = group.map(|(_, column, start)| (&column.bins[..len], start));
    for (&row, &sums) in rows.iter().zip(derivatives) {
        for (bins, start) in group {
            let bin = &mut histogram[start + usize::from(bins[row as usize])];
            *bin = *bin + sums;
        }
    }
}
