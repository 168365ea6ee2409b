//! The area under the ROC curve, as the share of true-false pairs that are in the right order.

use std::iter::zip;

use rayon::prelude::*;

use crate::Score;
use crate::grid::Grid;
use crate::ladder::{Ladder, key};

/// The AUC of each label, and of all cells together. It takes both classes to have one.
pub(crate) fn per_label_and_micro<T: Score>(grid: Grid<'_, T>) -> (Vec<Option<f64>>, Option<f64>) {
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
}
