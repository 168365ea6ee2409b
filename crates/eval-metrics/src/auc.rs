//! The area under the ROC curve, as the share of true-false pairs that are in the right order.

use std::iter::zip;

use rayon::prelude::*;

use crate::Score;
use crate::grid::Grid;
use crate::ladder::{Ladder, UNSCORED, key};

/// The AUC of each label, and of all cells together. It takes both classes to have one.
pub(crate) type Aucs = (Vec<Option<f64>>, Option<f64>);

pub(crate) fn per_label_and_micro<T: Score>(grid: Grid<'_, T>) -> Aucs {
    let positives = positives_by_label(grid);
    let (ladders, pooled) = rayon::join(
        || positives.par_iter().map(|keys| Ladder::new(keys.iter().copied())).collect::<Vec<_>>(),
        || Ladder::new(positives.iter().flatten().copied()),
    );

    let chunks = grid.map_chunks(|chunk| {
        let (mut per_label, mut micro) = (vec![Pairs::default(); grid.labels], Pairs::default());
        for (truth, scores) in chunk.rows() {
            for ((&cell, &score), (ladder, pairs)) in
                zip(zip(truth, scores), zip(&ladders, &mut per_label))
            {
                if cell == Some(false) {
                    pairs.add_negative(ladder, key(score));
                    micro.add_negative(&pooled, key(score));
                }
            }
        }
        (per_label, micro)
    });

    let (mut per_label, mut micro) = (vec![Pairs::default(); grid.labels], Pairs::default());
    for (chunk_per_label, chunk_micro) in chunks {
        zip(&mut per_label, chunk_per_label).for_each(|(total, part)| total.merge(part));
        micro.merge(chunk_micro);
    }
    (
        zip(per_label, &ladders).map(|(pairs, ladder)| pairs.auc(ladder)).collect(),
        micro.auc(&pooled),
    )
}

fn positives_by_label<T: Score>(grid: Grid<'_, T>) -> Vec<Vec<u64>> {
    let mut positives = vec![Vec::new(); grid.labels];
    for (truth, scores) in grid.rows() {
        for ((&cell, &score), keys) in zip(zip(truth, scores), &mut positives) {
            if cell == Some(true) {
                keys.push(key(score));
            }
        }
    }
    positives
}

/// The keys of every true cell, and of the scored false cells in an even sample of the rows.
pub(crate) struct ScoreSample {
    positives: Vec<Vec<u64>>,
    /// `(label, key)`, row after row.
    negatives: Vec<(u32, u64)>,
    /// Where each sampled row ends in `negatives`.
    row_ends: Vec<usize>,
    /// Each label's scored false cells, sampled or not.
    scored: Vec<usize>,
    rows: usize,
    /// Every `stride`th row is sampled.
    stride: usize,
}

impl ScoreSample {
    const MOST_NEGATIVES: usize = 1 << 22;

    pub(crate) fn new(labels: usize) -> Self {
        let (positives, scored) = (vec![Vec::new(); labels], vec![0; labels]);
        Self { positives, negatives: Vec::new(), row_ends: Vec::new(), scored, rows: 0, stride: 1 }
    }

    pub(crate) fn add_positive(&mut self, label: usize, key: u64) {
        self.positives[label].push(key);
    }

    pub(crate) fn add_negative(&mut self, label: usize, key: u64) {
        self.scored[label] += 1;
        if self.row_is_sampled() {
            self.negatives.push((label as u32, key));
        }
    }

    fn row_is_sampled(&self) -> bool {
        self.rows & (self.stride - 1) == 0
    }

    pub(crate) fn end_row(&mut self) {
        if self.row_is_sampled() {
            self.row_ends.push(self.negatives.len());
        }
        self.rows += 1;
        if self.negatives.len() + self.positives.len() > Self::MOST_NEGATIVES
            && self.row_ends.len() > 1
        {
            self.drop_every_other_row();
        }
    }

    fn drop_every_other_row(&mut self) {
        let (ends, mut kept) = (std::mem::take(&mut self.row_ends), 0);
        for row in (0..ends.len()).step_by(2) {
            let span = row.checked_sub(1).map_or(0, |above| ends[above])..ends[row];
            self.negatives.copy_within(span.clone(), kept);
            kept += span.len();
            self.row_ends.push(kept);
        }
        self.negatives.truncate(kept);
        self.stride *= 2;
    }

    /// `negatives` is each label's number of false cells, with or without a score.
    pub(crate) fn aucs(&self, negatives: &[usize]) -> Aucs {
        let ladders = Vec::from_iter(self.positives.iter().map(|keys| Ladder::new(keys.clone())));
        let pooled = Ladder::new(self.positives.concat());
        let (mut per_label, mut micro) = (vec![Pairs::default(); ladders.len()], Pairs::default());
        for &(label, key) in &self.negatives {
            per_label[label as usize].add_negative(&ladders[label as usize], key);
            micro.add_negative(&pooled, key);
        }
        let of_label = |label: usize| {
            per_label[label].scaled_auc(&ladders[label], self.scored[label], negatives[label])
        };
        let (scored, all) = (self.scored.iter().sum(), negatives.iter().sum());
        ((0..ladders.len()).map(of_label).collect(), micro.scaled_auc(&pooled, scored, all))
    }
}

/// How the false cells seen so far compare with a ladder of true ones.
#[derive(Clone, Copy, Default)]
struct Pairs {
    negatives: u64,
    /// Two for each pair in the wrong order, and one for a tie.
    half_faults: u64,
}

impl Pairs {
    #[inline]
    fn add_negative(&mut self, positives: &Ladder, key: u64) {
        let place = positives.place(key);
        self.negatives += 1;
        self.half_faults += (place.below + place.reached) as u64;
    }

    fn merge(&mut self, other: Self) {
        self.negatives += other.negatives;
        self.half_faults += other.half_faults;
    }

    fn auc(self, positives: &Ladder) -> Option<f64> {
        let half_pairs = 2 * self.negatives * positives.rungs().len() as u64;
        (half_pairs > 0).then(|| (half_pairs - self.half_faults) as f64 / half_pairs as f64)
    }

    /// The AUC among `all` false cells, if these are a sample of the `scored` ones.
    fn scaled_auc(self, positives: &Ladder, scored: usize, all: usize) -> Option<f64> {
        let mut unscored = Self::default();
        unscored.add_negative(positives, UNSCORED);
        let (of_unscored, share) = (unscored.auc(positives)?, scored as f64 / all as f64);
        (all > 0).then(|| share * self.auc(positives).unwrap_or(0.5) + (1.0 - share) * of_unscored)
    }
}
