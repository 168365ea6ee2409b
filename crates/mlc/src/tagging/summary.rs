//! What tagging a sheet came to.

use std::fmt;

use mlc_data::formats::counted;
use mlc_data::{Hint, Labels, Note, OptionName};

use super::verdict::TaggedRow;
use crate::shortlist::Shortlist;
use crate::{PrecisionCurve, PrecisionStep};

/// The held-out F1 below which a tag needs more examples.
const WEAK_F1: f32 = 0.5;
const WEAK_TAGS_SHOWN: usize = 8;

/// The counts of a [`Tagging`](crate::Tagging). It displays as a few lines for its owner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TagSummary {
    /// The precision that was asked for.
    pub precision: f32,
    /// The threshold that assures it; `None` if it is out of reach.
    pub step: Option<PrecisionStep>,
    /// The tags added.
    pub added: usize,
    /// The rows that they were added to.
    pub rows_added_to: usize,
    /// The likely tags.
    pub maybe: usize,
    /// Those of them that are for rows which say no to them.
    pub maybe_forgotten: usize,
    /// The tags that look wrong.
    pub doubted: usize,
    /// The rows that are unlike the training rows.
    pub unfamiliar: usize,
    /// The rows with a likely or a doubted tag, or still without any. They come first in the review.
    pub to_review: usize,
    /// The tags that are found poorly on held-out rows, each with its rows, the commonest first.
    pub weak_tags: Vec<(String, usize)>,
}

impl TagSummary {
    pub(super) fn new(
        rows: &[TaggedRow],
        labels: &Labels,
        precision: f32,
        curve: &PrecisionCurve,
    ) -> Self {
        let total = |count: fn(&TaggedRow) -> usize| rows.iter().map(count).sum();
        let forgotten = |(row, verdict): (usize, &TaggedRow)| {
            verdict.maybe.iter().filter(|&&label| labels.get(row, label).is_some()).count()
        };
        Self {
            precision,
            step: curve.step_for(precision),
            added: total(|row| row.added.len()),
            rows_added_to: total(|row| usize::from(!row.added.is_empty())),
            maybe: total(|row| row.maybe.len()),
            maybe_forgotten: rows.iter().enumerate().map(forgotten).sum(),
            doubted: total(|row| row.doubt.len()),
            unfamiliar: total(|row| usize::from(row.unfamiliar)),
            to_review: (0..rows.len()).filter(|&row| needs_review(rows, labels, row)).count(),
            weak_tags: Vec::new(),
        }
    }
}

pub(super) fn needs_review(rows: &[TaggedRow], labels: &Labels, row: usize) -> bool {
    let TaggedRow { added, maybe, doubt, .. } = &rows[row];
    !maybe.is_empty() || !doubt.is_empty() || (added.is_empty() && !labels.is_labelled(row))
}

pub(super) fn weak_tags(
    labels: &Labels,
    shortlist: &Shortlist,
    names: &[String],
) -> Vec<(String, usize)> {
    let (mut right, mut chosen) = (vec![0.0; names.len()], vec![0.0; names.len()]);
    for row in 0..labels.rows() {
        for cell in shortlist.row(row).iter().filter(|cell| cell.chosen) {
            let truth = labels.get(row, cell.label);
            right[cell.label] += f32::from(truth == Some(true));
            chosen[cell.label] += f32::from(truth.is_some());
        }
    }
    let counts = labels.counts();
    let is_weak =
        |&label: &usize| 2.0 * right[label] < WEAK_F1 * (chosen[label] + counts[label].yes as f32);
    let weak =
        (0..names.len()).filter(is_weak).map(|label| (names[label].clone(), counts[label].yes));
    let mut weak = Vec::from_iter(weak);
    weak.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
    weak
}

impl PrecisionCurve {
    /// Says that `precision` is out of reach and what could be had, if it is.
    pub fn shortfall(&self, precision: f32) -> Option<Note> {
        if self.step_for(precision).is_some() {
            return None;
        }
        let problem = format!("a precision of {precision} is out of reach, so no tag is sure");
        let offer = self.best().map(|best| (best.assured * 100.0).floor() / 100.0);
        let Some((offer, step)) = offer
            .filter(|&offer| offer > 0.0)
            .and_then(|offer| Some((offer, self.step_for(offer)?)))
        else {
            return Some(Note::new(format!("{problem}; that takes more tagged rows")));
        };
        let purpose =
            format!("for the most that can be had, on {} of rows", percent(step.coverage));
        Some(
            Note::new(problem)
                .with_hint(Hint::new(purpose, OptionName::Precision).with_value(offer)),
        )
    }
}

impl fmt::Display for TagSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step.filter(|_| self.added > 0) {
            Some(step) => write!(
                f,
                "Added {} to {}. Expect {} of them to be right, where {} was asked for.",
                counted(self.added, "tag"),
                counted(self.rows_added_to, "row"),
                percent(step.expected),
                percent(self.precision),
            )?,
            None => write!(f, "Added no tags.")?,
        }
        if self.unfamiliar > 0 {
            let rows = counted(self.unfamiliar, "row");
            write!(f, "\nUnlike any tagged row, and so given no sure tags: {rows}.")?;
        }
        write!(
            f,
            "\nTo review: {}, with {} ({} probably forgotten) and {}.",
            counted(self.to_review, "row"),
            counted(self.maybe, "likely tag"),
            self.maybe_forgotten,
            counted(self.doubted, "doubtful tag"),
        )?;
        if !self.weak_tags.is_empty() {
            let shown = self.weak_tags.iter().take(WEAK_TAGS_SHOWN);
            let shown = shown.map(|(name, rows)| format!("{name} ({})", counted(*rows, "row")));
            write!(f, "\nTags that need more examples: {}", Vec::from_iter(shown).join(", "))?;
            match self.weak_tags.len().saturating_sub(WEAK_TAGS_SHOWN) {
                0 => write!(f, ".")?,
                more => write!(f, " and {more} more.")?,
            }
        }
        Ok(())
    }
}

fn percent(share: f32) -> String {
    format!("{}%", (f64::from(share) * 1000.0).round() / 10.0)
}
