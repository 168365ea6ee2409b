//! How likely a tag is to be forgotten, or to be wrong, from its score and its row's other tags.
//!
//! Both weigh their terms by a logistic regression that recovers each known cell from the rest of
//! its row.

use mlc_data::Labels;
use rayon::prelude::*;

use super::cooccurrence::Cooccurrence;
use crate::Error;
use crate::cell_model::Examples;
use crate::prediction::{ScoredLabel, log_odds};
use crate::shortlist::Shortlist;

/// About this many cells are sampled to weigh the terms.
const MOST_CELLS: usize = 1 << 18;
/// Tags seen beside another at which the weight fitted to them counts half.
const HALF_WEIGHT_AT: f32 = 20.0;
/// The wrong tags assumed for each true one: put beside the true ones, and in place of one.
const WRONGLY_ADDED: f32 = 0.04;
const WRONGLY_SWAPPED: f32 = 0.02;

const TERMS: usize = 8;

pub(crate) struct Evidence<'a> {
    labels: &'a Labels,
    shortlist: &'a Shortlist,
    cooccurrence: Cooccurrence<'a>,
    /// The weight of the lift against a forgotten tag's log odds.
    lift_weight: f32,
    /// The weights of [`Self::terms`], and the intercept.
    weights: Vec<f32>,
}

impl<'a> Evidence<'a> {
    pub(crate) fn new(labels: &'a Labels, shortlist: &'a Shortlist) -> Result<Self, Error> {
        let cooccurrence = Cooccurrence::new(labels, shortlist);
        let unweighed =
            Self { labels, shortlist, cooccurrence, lift_weight: 0.0, weights: Vec::new() };
        let rows = labels.labelled_rows();
        let cells: usize = rows.iter().map(|&row| shortlist.row(row).len()).sum();
        let examples_of = |&row: &usize| {
            let known = |cell: &ScoredLabel| {
                let is_true = labels.get(row, cell.label)?;
                let accompanied = labels.positives(row).len() > usize::from(is_true);
                Some((unweighed.terms(row, cell), is_true, accompanied))
            };
            Vec::from_iter(shortlist.best(row).filter_map(known))
        };
        let sampled = rows.par_iter().step_by(cells.div_ceil(MOST_CELLS).max(1));
        let (mut all, mut beside_others) = (Examples::new(TERMS), Examples::new(2));
        let mut pairs = 0.0;
        for (terms, is_true, accompanied) in sampled.flat_map_iter(examples_of).collect::<Vec<_>>()
        {
            all.push(terms, is_true, 1.0);
            if accompanied {
                beside_others.push([terms[0], terms[1]], is_true, 1.0);
                pairs += f32::from(is_true);
            }
        }
        let beside = beside_others.fit()?;
        // If rows have one tag each, there is only "no" to fit, and the weights mean nothing.
        let support = pairs / (pairs + HALF_WEIGHT_AT);
        let lift_weight = support * (beside[1] / beside[0].max(0.25)).max(0.0);
        Ok(Self { lift_weight, weights: all.fit()?, ..unweighed })
    }

    /// About how often a row like this one, with its tags, carries the label. It leaves out the
    /// number of those tags, as forgetting is what lowers that.
    pub(crate) fn of_missing(&self, row: usize, cell: &ScoredLabel) -> f32 {
        let lift = self.cooccurrence.lift(row, cell.label, cell.probability());
        let margin = log_odds(cell.probability()) + self.lift_weight * lift.over_frequency;
        1.0 / (1.0 + (-margin).exp())
    }

    /// About how likely one of the row's own tags is to be wrong.
    ///
    /// A wrong tag is taken to fall on a label as often as its frequency `f` says, whatever the row.
    /// So the odds that it was added are `f / (1 − f)` over the tag's odds given the rest of the
    /// row. Those that it replaced another are `f` times the probabilities of the labels that the
    /// row lacks, over the tag's own.
    pub(crate) fn of_wrong(&self, row: usize, cell: &ScoredLabel) -> f32 {
        let terms = self.terms(row, cell);
        let margin: f32 = terms.iter().chain(&[1.0]).zip(&self.weights).map(|(t, w)| t * w).sum();
        let frequency = self.cooccurrence.frequency(row, cell.label);
        let added = (log_odds(frequency) - margin).min(50.0).exp();
        let swapped = frequency * self.lacking(row, cell).min(1.0) / cell.probability().max(1e-9);
        let odds = WRONGLY_ADDED * added + WRONGLY_SWAPPED * swapped;
        odds / (1.0 + odds)
    }

    fn terms(&self, row: usize, cell: &ScoredLabel) -> [f32; TERMS] {
        let tags = self.labels.positives(row).iter().map(|&tag| tag as usize);
        let others = tags.filter(|&tag| tag != cell.label);
        let (count, odds) = (others.clone().count() as f32, log_odds(cell.probability()));
        let explained = others.filter_map(|tag| self.shortlist.find(row, tag));
        let explained: f32 = explained.map(ScoredLabel::probability).sum();
        let lift = self.cooccurrence.lift(row, cell.label, cell.probability());
        let (alone, frequency) =
            (f32::from(count == 0.0), self.cooccurrence.frequency(row, cell.label));
        [
            odds,
            lift.over_frequency,
            lift.over_scores,
            alone,
            count.ln_1p(),
            explained,
            self.lacking(row, cell),
            log_odds(frequency),
        ]
    }

    /// The sum of the probabilities of the other labels that the row is said not to have.
    fn lacking(&self, row: usize, cell: &ScoredLabel) -> f32 {
        let others = self.shortlist.row(row).iter().filter(|other| other.label != cell.label);
        let likely = others.filter(|other| other.probability() > 0.02);
        let lacking = likely.filter(|other| self.labels.get(row, other.label) == Some(false));
        lacking.map(ScoredLabel::probability).sum()
    }
}
