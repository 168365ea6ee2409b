//! Finding the tags that were probably forgotten, and those that are probably wrong.

mod cooccurrence;
mod evidence;

use mlc_data::Dataset;
use rayon::prelude::*;

pub(crate) use self::evidence::Evidence;
use crate::prediction::ScoredLabel;
use crate::shortlist::{Shortlist, train_to_judge};
use crate::training::Learned;
use crate::{Error, FitOptions, Method};

/// Which cells to look through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    /// Tags that a row lacks.
    #[default]
    Missing,
    /// The same, but not where the row is known to say no.
    Unknown,
    /// Tags that a row has, and probably should not.
    Wrong,
}

/// A cell that is probably not as it should be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// The row, from 0.
    pub row: usize,
    /// The label, as an index into [`Dataset::label_names`].
    pub label: usize,
    /// From 0 to 1: about how often a row like this one carries the tag, or, under
    /// [`Search::Wrong`], how likely the tag is to be wrong.
    pub score: f32,
}

/// The `count` likeliest of all cells that do not say yes, best first.
///
/// The default method scores each row as if it were new. That is combined with how often the label
/// accompanies the row's present tags. Rows with no tags are covered by their features alone.
///
/// # Errors
/// Those of [`Model::fit`](crate::Model::fit).
pub fn suggest(
    data: &Dataset,
    count: usize,
    options: &FitOptions<'_>,
) -> Result<Vec<Suggestion>, Error> {
    suggest_with(data, count, Search::Missing, options)
}

/// [`suggest`] among other cells.
///
/// # Errors
/// Those of [`Model::fit`](crate::Model::fit).
pub fn suggest_with(
    data: &Dataset,
    count: usize,
    search: Search,
    options: &FitOptions<'_>,
) -> Result<Vec<Suggestion>, Error> {
    let Learned { model, held_out, features, labels } =
        &train_to_judge(data, &Method::default(), options)?;
    let length = (count / data.rows()).saturating_mul(4).max(Shortlist::USUAL_LENGTH);
    let shortlist = Shortlist::new(model, features, labels, held_out.as_ref(), length)?;
    let evidence = Evidence::new(labels, &shortlist)?;

    let judge = |row, cell: &ScoredLabel| {
        let score = match (search, data.labels().get(row, cell.label)) {
            (Search::Wrong, Some(true)) => evidence.of_wrong(row, cell),
            (Search::Missing, Some(false)) | (Search::Missing | Search::Unknown, None) => {
                evidence.of_missing(row, cell)
            }
            _ => return None,
        };
        Some(Suggestion { row, label: cell.label, score })
    };
    let of_row = |row| shortlist.row(row).iter().filter_map(move |cell| judge(row, cell));
    let mut found: Vec<_> = (0..labels.rows()).into_par_iter().flat_map_iter(of_row).collect();
    let best_first = |a: &Suggestion, b: &Suggestion| {
        b.score.total_cmp(&a.score).then((a.row, a.label).cmp(&(b.row, b.label)))
    };
    if count < found.len() {
        found.select_nth_unstable_by(count, best_first);
        found.truncate(count);
    }
    found.sort_unstable_by(best_first);
    Ok(found)
}
