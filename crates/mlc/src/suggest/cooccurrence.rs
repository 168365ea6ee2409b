//! What a row's tags say about each other.

use mlc_data::Labels;
use rayon::prelude::*;

use crate::shortlist::Shortlist;

/// Rows with a tag at which what accompanies it counts as much as the labels' plain frequencies.
const PRIOR_ROWS: f32 = 2.0;

/// How often labels occur together, and how often their scores said they would.
pub(super) struct Cooccurrence<'a> {
    labels: &'a Labels,
    /// For each tag, the labels that its rows have or are scored for, rising.
    pairs: Vec<Vec<Pair>>,
    /// Each label's rows.
    counts: Vec<f32>,
    labelled_rows: f32,
}

/// A label in the rows that have some tag.
#[derive(Clone, Copy, Default)]
struct Pair {
    label: u32,
    /// The rows that have it.
    together: f32,
    /// The sum of its probabilities.
    expected: f32,
}

/// How much likelier a row's other tags make a label, in logs, going by the other rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Lift {
    /// Than its frequency, on average over those tags.
    pub(super) over_frequency: f32,
    /// Than its scores, summed over those tags.
    pub(super) over_scores: f32,
}

impl<'a> Cooccurrence<'a> {
    pub(super) fn new(labels: &'a Labels, shortlist: &Shortlist) -> Self {
        let rows_of = labels.to_sparse().transposed();
        let pairs_of = |tag| {
            let mut pairs = Vec::new();
            for row in rows_of.row(tag).0.iter().map(|&row| row as usize) {
                let tags = labels.positives(row).iter();
                pairs.extend(tags.map(|&label| Pair { label, together: 1.0, expected: 0.0 }));
                pairs.extend(shortlist.row(row).iter().map(|cell| Pair {
                    label: cell.label as u32,
                    together: 0.0,
                    expected: cell.probability(),
                }));
            }
            pairs.sort_by_key(|pair| pair.label);
            let sum = |same: &[Pair]| Pair {
                label: same[0].label,
                together: same.iter().map(|pair| pair.together).sum(),
                expected: same.iter().map(|pair| pair.expected).sum(),
            };
            pairs.chunk_by(|a, b| a.label == b.label).map(sum).collect()
        };
        Self {
            labels,
            pairs: (0..labels.cols()).into_par_iter().map(pairs_of).collect(),
            counts: labels.counts().iter().map(|count| count.yes as f32).collect(),
            labelled_rows: labels.labelled_rows().len().max(1) as f32,
        }
    }

    /// The share of the other labelled rows that have `label`.
    pub(super) fn frequency(&self, row: usize, label: usize) -> f32 {
        let own = f32::from(self.labels.get(row, label) == Some(true));
        (self.counts[label] - own + 0.5) / self.labelled_rows
    }

    /// For a label of that `probability` in `row`. It is 0 where the row has no other tag.
    pub(super) fn lift(&self, row: usize, label: usize, probability: f32) -> Lift {
        let own = f32::from(self.labels.get(row, label) == Some(true));
        let frequency = self.frequency(row, label);
        let (mut shares, mut over_scores, mut others) = (0.0, 0.0, 0.0);
        for &tag in self.labels.positives(row).iter().filter(|&&tag| tag as usize != label) {
            let pairs = &self.pairs[tag as usize];
            let place = pairs.binary_search_by_key(&(label as u32), |pair| pair.label);
            let pair = place.map_or(Pair::default(), |place| pairs[place]);
            let (together, rows) = (pair.together - own, self.counts[tag as usize] - 1.0);
            let expected = (pair.expected - probability).max(0.0);
            shares += (together + PRIOR_ROWS * frequency) / (rows + PRIOR_ROWS);
            over_scores += ((together + PRIOR_ROWS) / (expected + PRIOR_ROWS)).ln();
            others += 1.0;
        }
        if others == 0.0 {
            return Lift::default();
        }
        Lift { over_frequency: ((shares / others / frequency + 0.1) / 1.1).ln(), over_scores }
    }
}
