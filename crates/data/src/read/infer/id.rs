//! Picking the column that names the rows. This alone goes by columns' names.

use foldhash::HashSet;

use super::guess::Evidence;
use super::numbers::is_count;
use super::words::{SAMPLE, distinct_and_filled, mean_words};
use crate::read::roles::Role;
use crate::schema::{Column, ColumnKind, Unused};
use crate::spelling::fold;

/// Makes an id of the column that could be one and is named most like one, or else of the first
/// identifier or running number with no blank cell. `columns` has one for each field.
pub(super) fn pick(evidence: &Evidence<'_, '_>, columns: &mut [Column]) {
    let rank = |at: usize| {
        let (field, kind) = (&evidence.fields[at], &columns[at].kind);
        let identifies = matches!(kind, ColumnKind::Unused(Unused::Identifier | Unused::RowNumber));
        let likeness = name_likeness(&field.name);
        if evidence.roles.roles[at] != Role::Open || !identifies && likeness == 0 {
            return None;
        }
        let (distinct, filled) = match (kind, evidence.plain.values(at)) {
            (ColumnKind::Number(_) | ColumnKind::Unused(Unused::RowNumber), Some(values)) => {
                let values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
                let whole = values.iter().map(|&x| is_count(x).then_some(x as u64));
                (whole.collect::<Option<HashSet<_>>>()?.len(), values.len())
            }
            (ColumnKind::Text, _) if mean_words(&field.sample(SAMPLE))? >= 4.0 => return None,
            (ColumnKind::Number(_), None)
                if field.filled().any(|(_, cell)| cell.to_string().contains(['.', ','])) =>
            {
                return None;
            }
            (ColumnKind::Number(_) | ColumnKind::Text | ColumnKind::Category { .. }, _) => {
                distinct_and_filled(field)
            }
            _ if identifies => {
                let filled = field.filled().count();
                (filled, filled)
            }
            _ => return None,
        };
        let is_unique = identifies || distinct == filled;
        // An export with some rows twice still has its ids.
        let could_be = 2 * distinct > field.rows() && (is_unique || likeness == 3);
        (could_be && (likeness > 0 || filled == field.rows())).then_some((is_unique, likeness))
    };
    let ranked = (0..columns.len()).rev().filter_map(|at| Some((rank(at)?, at)));
    if let Some((_, at)) = ranked.max_by_key(|&(rank, _)| rank) {
        columns[at] = Column::new(&columns[at].name, ColumnKind::Id);
    }
}

/// How plainly a name says that its column names the row: 3 for `id`, 2 for `ticketID` or
/// `Issue key`, 1 for `Order No.` or a data frame's index, and otherwise 0.
fn name_likeness(name: &str) -> u8 {
    // Most of a wide table's names are words or `x17`, and not worth taking apart.
    if name.len() > 5 && name.bytes().all(|byte| byte.is_ascii_lowercase()) && name != "number" {
        return 0;
    }
    let (mut spaced, mut after_lower) = (String::new(), false);
    for character in name.chars() {
        spaced.extend((after_lower && character.is_uppercase()).then_some(' '));
        spaced.push(character);
        after_lower = character.is_lowercase();
    }
    let spaced = fold(&spaced);
    let words = spaced.split(|c: char| !c.is_alphanumeric() && c != '#');
    match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["id"] => 3,
        [.., "id"] | ["issue", "key"] => 2,
        [.., "uuid" | "guid" | "#"]
        | ["id" | "unnamed", ..]
        | ["row" | "index" | "idx" | "key" | "no" | "nr" | "number" | "rowid"]
        | ["index", "level", _]
        | ["row" | "ticket" | "order" | "case" | "serial", "no" | "nr" | "num" | "number"] => 1,
        _ => 0,
    }
}
