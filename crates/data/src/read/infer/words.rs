//! Telling categories, free text and identifiers apart.

use std::borrow::Cow;

use foldhash::HashSet;
use mlc_formats::Cell;

use crate::encode::is_unspaced;
use crate::read::fields::{Field, text_of};
use crate::schema::{ColumnKind, Unused};
use crate::spelling::is_plainly_missing;

/// How many cells, spread over the column, are looked at closely.
pub(super) const SAMPLE: usize = 200;
/// From this many rows on, how often values repeat means something.
pub(super) const ENOUGH_ROWS: usize = 20;

/// Roughly how many words the cells have on average. Two characters of a script without spaces
/// make one. `None` if none has a value.
pub(super) fn mean_words(sample: &[Cell<'_>]) -> Option<f64> {
    let words = |cell: Cow<'_, str>| {
        let pieces = cell.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|'));
        let spaced =
            pieces.filter(|piece| piece.chars().any(|c| c.is_alphabetic() && !is_unspaced(c)));
        spaced.count() as f64 + cell.chars().filter(|&c| is_unspaced(c)).count() as f64 / 2.0
    };
    let cells = sample.iter().map(|cell| text_of(cell.borrowed()));
    let counts: Vec<f64> = cells.filter(|cell| !is_plainly_missing(cell)).map(words).collect();
    (!counts.is_empty()).then(|| counts.iter().sum::<f64>() / counts.len() as f64)
}

fn values<'a>(field: &'a Field<'_>) -> impl Iterator<Item = Cow<'a, str>> + Clone {
    field.filled().map(|(_, cell)| text_of(cell)).filter(|cell| !is_plainly_missing(cell))
}

/// How many different values a field has, and how many rows have one.
pub(super) fn distinct_and_filled(field: &Field<'_>) -> (usize, usize) {
    let (mut distinct, mut filled) = (HashSet::default(), 0);
    for value in values(field) {
        // So many values in so few rows promise as many again, and growing the set is slow.
        if filled == 1000 && distinct.len() > 950 {
            distinct.reserve(field.present().len());
        }
        distinct.insert(value);
        filled += 1;
    }
    (distinct.len(), filled)
}

pub(super) fn category(field: &Field<'_>) -> ColumnKind {
    // Among codes such as `EU` and `APAC`, `NA` is a region or a country.
    let is_code =
        |cell: &str| (2..=5).contains(&cell.len()) && cell.bytes().all(|b| b.is_ascii_uppercase());
    let na_is_value = values(field).all(|cell| is_code(&cell))
        && values(field).any(|cell| cell.len() == 2 || cell == "EMEA");
    ColumnKind::Category { na_is_value }
}

/// Keeps a category that the file declares with so many `levels`, unless hardly any repeat.
pub(super) fn declared_category(field: &Field<'_>, levels: usize) -> ColumnKind {
    let hardly_repeats = levels > 2 && {
        let (distinct, filled) = distinct_and_filled(field);
        2 * distinct > filled
    };
    if hardly_repeats { by_cells(field, &field.sample(SAMPLE)) } else { ColumnKind::CATEGORY }
}

pub(super) fn by_cells(field: &Field<'_>, sample: &[Cell<'_>]) -> ColumnKind {
    let mean_words = mean_words(sample).unwrap_or(1.0);
    if mean_words >= 4.0 {
        return ColumnKind::Text;
    }
    let (distinct, filled) = distinct_and_filled(field);
    let all_differ = distinct == field.rows() && distinct > 2;
    let unique = all_differ || distinct >= ENOUGH_ROWS && 10 * distinct >= 9 * filled;
    let varied =
        distinct > 100 || 2 * distinct > filled && (filled >= ENOUGH_ROWS || distinct == filled);
    // The items of a list recur in other lists, as words do in texts.
    let has_lists = sample.iter().any(|cell| matches!(cell, Cell::List(items) if items.len() > 1));
    if filled == 0 {
        ColumnKind::Unused(Unused::Empty)
    } else if has_lists || mean_words >= 1.5 && varied {
        ColumnKind::Text
    } else if unique {
        ColumnKind::Unused(Unused::Identifier)
    } else {
        category(field)
    }
}
