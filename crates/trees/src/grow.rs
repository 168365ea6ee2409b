//! Growing one tree, the leaf with most to gain first.

use std::ops::Range;

use crate::bins::Column;
use crate::histogram::{Layout, Sums};
use crate::params::BoostParams;
use crate::sample::RowSample;
use crate::search::Search;
use crate::tree::{Branch, Test};

/// Below the root, a split must gain this many times what a fixed one would by chance.
const MARGIN: f32 = 4.0;

/// The hessian of a leaf that is held to half the margin. Small leaves hold a rare label's exceptions.
const HALF_MARGIN_AT: f32 = 50.0;

struct Leaf {
    /// Its part of the sample.
    span: Range<usize>,
    histogram: Vec<Sums>,
    /// The net gain, column and test of its best split, if that is worth making.
    best: Option<(f32, usize, Test)>,
}

/// Grows trees, and holds the room for that.
pub(crate) struct Grower {
    most_leaves: usize,
    least_rows: usize,
    search: Search,
    spare_histograms: Vec<Vec<Sums>>,
    moved: Vec<(u32, Sums)>,
}

impl Grower {
    pub(crate) fn new(params: &BoostParams) -> Self {
        Self {
            most_leaves: params.leaves,
            least_rows: params.least_rows,
            search: Search::new(params),
            spare_histograms: Vec::new(),
            moved: Vec::new(),
        }
    }

    /// The branches of a tree for `sample`. Notes beside each `chosen` column the most it offered.
    pub(crate) fn grow(
        &mut self,
        columns: &[Column],
        chosen: &mut [(usize, f32)],
        sample: &mut RowSample,
    ) -> Vec<Branch> {
        let layout = Layout::new(columns, chosen.iter().map(|&(column, _)| column));
        chosen.iter_mut().for_each(|(_, gain)| *gain = f32::NEG_INFINITY);
        let mut leaves = vec![self.leaf(&layout, sample, 0..sample.rows.len())];
        self.plan(&mut leaves[0], &layout, chosen, 0.0);

        let mut branches = Vec::new();
        while leaves.len() < self.most_leaves {
            let offers = leaves.iter().enumerate().filter_map(|(i, leaf)| Some((i, leaf.best?)));
            let Some((index, (_, column, test))) = offers.max_by(|a, b| a.1.0.total_cmp(&b.1.0))
            else {
                break;
            };
            branches.push(Branch { leaf: index as u8, column: column as u32, test });
            let old = &mut leaves[index];
            let Range { start, end } = old.span;
            let middle = self.partition(sample, start..end, &columns[column].bins, test);
            // Only the smaller side is summed. The other is what remains of their parent.
            let stays_smaller = middle - start < end - middle;
            let spans = (start..middle, middle..end);
            let (smaller, larger) = if stays_smaller { spans } else { (spans.1, spans.0) };
            let mut new = self.leaf(&layout, sample, smaller);
            old.span = larger;
            old.histogram.iter_mut().zip(&new.histogram).for_each(|(a, &b)| *a = *a - b);
            if stays_smaller {
                std::mem::swap(old, &mut new);
            }
            self.plan(old, &layout, chosen, MARGIN);
            self.plan(&mut new, &layout, chosen, MARGIN);
            leaves.push(new);
        }
        self.spare_histograms.extend(leaves.into_iter().map(|leaf| leaf.histogram));
        branches
    }

    fn leaf(&mut self, layout: &Layout<'_>, sample: &RowSample, span: Range<usize>) -> Leaf {
        let mut histogram = self.spare_histograms.pop().unwrap_or_default();
        layout.fill(&sample.rows[span.clone()], &sample.derivatives[span.clone()], &mut histogram);
        Leaf { span, histogram, best: None }
    }

    /// Finds the leaf's best split, if one gains `margin` times more than chance would.
    fn plan(
        &mut self,
        leaf: &mut Leaf,
        layout: &Layout<'_>,
        gains: &mut [(usize, f32)],
        margin: f32,
    ) {
        leaf.best = None;
        let Some(&(_, first, _)) = layout.columns.first() else { return };
        if leaf.span.len() < 2 * self.least_rows {
            return;
        }
        let total =
            leaf.histogram[..first.binning.len()].iter().fold(Sums::default(), |a, &b| a + b);
        let mut bar = margin * (total.squares / (total.hessian + HALF_MARGIN_AT)).min(1.0);
        for (&(index, column, start), (_, most)) in layout.columns.iter().zip(gains) {
            let bins = &leaf.histogram[start..][..column.binning.len()];
            let (gain, test) = self.search.best(column, bins, total);
            *most = most.max(gain);
            if gain > bar {
                (bar, leaf.best) = (gain, Some((gain, index, test)));
            }
        }
    }

    /// Puts the rows that pass `test` last in `span`, and gives the place of the first.
    fn partition(
        &mut self,
        sample: &mut RowSample,
        span: Range<usize>,
        bins: &[u8],
        test: Test,
    ) -> usize {
        let (rows, sums) = (&mut sample.rows[span.clone()], &mut sample.derivatives[span.clone()]);
        if self.moved.len() < rows.len() {
            self.moved.resize(rows.len(), Default::default());
        }
        let (mut kept, mut moved) = (0, 0);
        for place in 0..rows.len() {
            // Writing to both sides spares a branch that no processor could predict.
            let row = (rows[place], sums[place]);
            ((rows[kept], sums[kept]), self.moved[moved]) = (row, row);
            let moves = usize::from(test.moves(bins[row.0 as usize]));
            (kept, moved) = (kept + 1 - moves, moved + moves);
        }
        for (place, &row) in (kept..).zip(&self.moved[..moved]) {
            (rows[place], sums[place]) = row;
        }
        span.start + kept
    }
}
