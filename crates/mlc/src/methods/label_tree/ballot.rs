//! Each row's candidate labels, and what speaks for each.

use mlc_data::Features;
use mlc_label_tree::{Candidate, Searcher};
use mlc_matrix::Dense;
use rayon::prelude::*;

use super::association::keep_highest;
use super::evidence::Evidence;
use super::input::join;

/// The numbers that describe a candidate.
pub(super) const TERMS: usize = 20;

/// A candidate's score before the blend: that of its classifiers, or of its name if that is higher.
pub(super) fn plain_score(terms: &[f32]) -> f32 {
    terms[0].max(terms[1])
}

/// The trees' best labels, which vote for their usual companions.
const VOTERS: usize = 8;

/// About this many candidates are described at a time.
const BATCH_CELLS: usize = 4096;

/// Finds and describes the candidates of rows.
pub(super) struct Ranker {
    pub(super) evidence: Evidence,
    pub(super) beam: usize,
    /// The candidates of a row; from 1 to the number of labels.
    pub(super) width: usize,
}

impl Ranker {
    /// The candidates of each of `rows`, rising, and what `finish` makes of their [`TERMS`].
    pub(super) fn rank(
        &self,
        features: &Features,
        rows: &[usize],
        finish: impl Fn(Dense) -> Vec<f32> + Sync,
    ) -> (Vec<u32>, Vec<f32>) {
        let batch = |ballot: &mut Ballot<'_>, rows: &[usize]| {
            let (candidates, terms) = ballot.describe(features, rows);
            (candidates, finish(terms))
        };
        let batches = rows.par_chunks(BATCH_CELLS.div_ceil(self.width));
        let (candidates, values): (Vec<_>, Vec<_>) =
            batches.map_init(|| Ballot::new(self), batch).unzip();
        (candidates.concat(), values.concat())
    }
}

/// What one row says for one label.
#[derive(Clone, Copy, Default)]
struct Votes {
    label: u32,
    trees: Candidate,
    /// The inverse of its rank in the trees.
    standing: f32,
    head: Candidate,
    /// The share of its name that the row has, and about how often such a mention is right.
    mention: f32,
    name: f32,
    /// The largest share that one of the row's features gives it, and their weighted mean.
    best_feature: f32,
    features: f32,
    /// The same from the labels that the trees expect.
    best_companion: f32,
    companions: f32,
}

impl Votes {
    fn score(&self) -> f32 {
        if self.head.trees > 0 {
            0.4 * self.trees.score + 0.6 * self.head.score
        } else {
            self.trees.score
        }
    }

    /// Decides which labels become candidates.
    fn promise(&self) -> f32 {
        let others = self.name + 0.1 * (self.best_feature + self.best_companion);
        self.trees.score + self.head.score + others.max(0.0)
    }
}

/// The votes of one row.
struct Tally {
    votes: Vec<Votes>,
    /// By label: one more than its place in `votes`, or 0.
    places: Vec<u32>,
}

impl Tally {
    fn of(&mut self, label: u32) -> &mut Votes {
        let place = &mut self.places[label as usize];
        if *place == 0 {
            self.votes.push(Votes { label, ..Votes::default() });
            *place = self.votes.len() as u32;
        }
        &mut self.votes[*place as usize - 1]
    }
}

/// Describes rows on one thread.
struct Ballot<'a> {
    evidence: &'a Evidence,
    width: usize,
    trees: Searcher<'a>,
    head: Option<Searcher<'a>>,
    tally: Tally,
}

impl<'a> Ballot<'a> {
    fn new(&Ranker { ref evidence, beam, width }: &'a Ranker) -> Self {
        let head = evidence.head.as_ref().map(|head| head.searcher(beam));
        let tally = Tally { votes: Vec::new(), places: vec![0; evidence.counts.rows()] };
        Self { evidence, width, trees: evidence.trees.searcher(beam), head, tally }
    }

    /// The candidates of each of `rows`, rising, and a row of [`TERMS`] for each candidate.
    fn describe(&mut self, features: &Features, rows: &[usize]) -> (Vec<u32>, Dense) {
        let light = join(features, rows, false);
        let heavy = self.head.is_some().then(|| join(features, rows, true));
        let mut terms = Dense::zeros(rows.len() * self.width, TERMS);
        let (mut candidates, mut best) = (Vec::with_capacity(terms.rows()), Vec::new());
        for (place, &row) in rows.iter().enumerate() {
            if let (Some(head), Some(heavy)) = (&mut self.head, &heavy) {
                for &candidate in head.best(heavy.row(place), self.width) {
                    self.tally.of(candidate.label).head = candidate;
                }
            }
            let (top, total) = self.ask_trees(light.row(place));
            self.ask_features(light.entries(place));
            let best_name =
                self.ask_names(features.mentions.iter().flat_map(|all| all.entries(row)));
            for label in 0..self.width as u32 {
                if self.tally.votes.len() < self.width {
                    self.tally.of(label);
                }
            }
            best.extend(self.tally.votes.iter().map(|votes| (votes.label, votes.promise())));
            keep_highest(&mut best, self.width);
            let size = light.row(place).1.iter().map(|value| value.abs()).sum();
            for (label, _) in best.drain(..) {
                let own = self.terms(label, [top, total, best_name, size]);
                terms.row_mut(candidates.len()).copy_from_slice(&own);
                candidates.push(label);
            }
            let Tally { votes, places } = &mut self.tally;
            votes.drain(..).for_each(|votes| places[votes.label as usize] = 0);
        }
        (candidates, terms)
    }

    /// Gives the trees' best score, and the sum of their scores.
    fn ask_trees(&mut self, row: (&[u32], &[f32])) -> (f32, f32) {
        let found = self.trees.best(row, self.width);
        for (rank, &candidate) in (1..).zip(found) {
            let votes = self.tally.of(candidate.label);
            (votes.trees, votes.standing) = (candidate, (rank as f32).recip());
        }
        for voter in found.iter().take(VOTERS) {
            let companions = self.evidence.by_label.entries(voter.label as usize);
            for (label, share) in companions.filter(|&(label, _)| label != voter.label) {
                let votes = self.tally.of(label);
                votes.best_companion = votes.best_companion.max(voter.score * share);
                votes.companions += voter.score * share;
            }
        }
        (found.first().map_or(0.0, |best| best.score), found.iter().map(|own| own.score).sum())
    }

    fn ask_features(&mut self, features: impl Iterator<Item = (u32, f32)>) {
        for (feature, value) in features {
            for (label, share) in self.evidence.by_feature.entries(feature as usize) {
                let votes = self.tally.of(label);
                votes.best_feature = votes.best_feature.max(share);
                votes.features += value * value * share;
            }
        }
    }

    /// Gives the best chance that a name has.
    fn ask_names(&mut self, mentions: impl Iterator<Item = (u32, f32)>) -> f32 {
        let mut best = 0.0_f32;
        for (label, share) in mentions {
            let counts = self.evidence.counts.row(label as usize);
            // Among held-out rows, a label that training lacks is known only because they have it.
            if counts[0] > 0.0 {
                let votes = self.tally.of(label);
                votes.mention = share;
                votes.name = share * share * (counts[2] + 0.3) / (counts[1] + 2.0);
                best = best.max(votes.name);
            }
        }
        best
    }

    fn terms(&mut self, label: u32, [top, total, best_name, size]: [f32; 4]) -> [f32; TERMS] {
        let (votes, counts) = (self.tally.of(label), self.evidence.counts.row(label as usize));
        let Votes { trees, head, .. } = *votes;
        let gap_unless = |is_known: bool, value: f32| if is_known { value } else { f32::NAN };
        [
            votes.score(),
            votes.name,
            trees.score,
            trees.score / top.max(1e-9),
            gap_unless(trees.trees > 0, trees.margin),
            votes.standing,
            gap_unless(head.trees > 0, head.margin),
            gap_unless(head.trees > 0, head.score - trees.score),
            counts[0].ln_1p(),
            votes.mention,
            gap_unless(votes.mention > 0.0, counts[1]),
            votes.name / best_name.max(1e-9),
            votes.best_feature,
            votes.features,
            votes.best_companion,
            votes.companions / total.max(1e-9),
            top,
            total,
            best_name,
            size,
        ]
    }
}
