//! Sorting one row's labels into sure, likely and doubtful.

use mlc_data::Labels;

use crate::prediction::ScoredLabel;
use crate::shortlist::Shortlist;
use crate::suggest::Evidence;

/// How likely a tag that was left off must be for a person to be asked about it.
const LIKELY_FORGOTTEN: f32 = 0.5;
/// How likely a tag must be to be wrong for the same. Checking one is cheap.
const LIKELY_WRONG: f32 = 0.3;

/// What is said of one row. Labels are indices into
/// [`Tagging::label_names`](crate::Tagging::label_names), likeliest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaggedRow {
    /// The tags that it came with, in the labels' order.
    pub own: Vec<usize>,
    /// New tags that are right as often as was asked.
    pub added: Vec<usize>,
    /// Likely tags, for a person to judge.
    pub maybe: Vec<usize>,
    /// Those of its own tags that look wrong.
    pub doubt: Vec<usize>,
    /// The words or columns behind the above, and a similar tagged row.
    pub why: String,
    /// Its place in the order in which rows repay a look, from 1.
    pub review: usize,
    /// Whether it is unlike the training rows, and so has no sure tags.
    pub unfamiliar: bool,
}

pub(super) struct Judge<'a> {
    pub(super) labels: &'a Labels,
    pub(super) shortlist: &'a Shortlist,
    pub(super) evidence: &'a Evidence<'a>,
    /// The score that makes a tag sure where nothing is known of it, if any does.
    pub(super) sure_if_unknown: Option<f32>,
    /// The same where the row says no.
    pub(super) sure_if_no: Option<f32>,
}

impl Judge<'_> {
    /// All but the row's own tags, its reasons and its place.
    pub(super) fn verdict(&self, row: usize, unfamiliar: bool) -> TaggedRow {
        let mut cells = self.shortlist.row(row).to_vec();
        cells.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut verdict = TaggedRow { unfamiliar, ..TaggedRow::default() };
        for cell in &cells {
            let reaches =
                |threshold: Option<f32>| threshold.is_some_and(|least| cell.score >= least);
            let list = match self.labels.get(row, cell.label) {
                Some(true) if self.looks_wrong(row, cell) => &mut verdict.doubt,
                None if unfamiliar && reaches(self.sure_if_unknown) => &mut verdict.maybe,
                _ if unfamiliar => continue,
                None if reaches(self.sure_if_unknown) => &mut verdict.added,
                Some(false) if reaches(self.sure_if_no) => &mut verdict.added,
                None if cell.chosen => &mut verdict.maybe,
                Some(false) if self.looks_forgotten(row, cell) => &mut verdict.maybe,
                _ => continue,
            };
            list.push(cell.label);
        }
        verdict
    }

    /// The expected number of errors among a row's unknown cells, up to a factor.
    pub(super) fn uncertainty(&self, row: usize) -> f32 {
        let cells = self.shortlist.row(row).iter();
        let unknown = cells.filter(|cell| self.labels.get(row, cell.label).is_none());
        unknown.map(ScoredLabel::probability).map(|p| p * (1.0 - p)).sum()
    }

    /// The expected number of a row's doubted and likely tags that a person would change.
    pub(super) fn suspicion(&self, row: usize, verdict: &TaggedRow) -> f32 {
        let cell = |label: &usize| self.shortlist.find(row, *label);
        let wrong = verdict.doubt.iter().filter_map(cell).map(|c| self.evidence.of_wrong(row, c));
        let missing =
            verdict.maybe.iter().filter_map(cell).map(|c| self.evidence.of_missing(row, c));
        wrong.chain(missing).sum()
    }

    fn looks_wrong(&self, row: usize, cell: &ScoredLabel) -> bool {
        !cell.chosen && self.evidence.of_wrong(row, cell) >= LIKELY_WRONG
    }

    fn looks_forgotten(&self, row: usize, cell: &ScoredLabel) -> bool {
        cell.chosen && self.evidence.of_missing(row, cell) >= LIKELY_FORGOTTEN
    }
}
