//! Tables with a row for each tag, as a database join or an exploded data frame gives them.

use foldhash::{HashMap, HashSet};
use mlc_formats::Strings;

use crate::content::{push_features, push_text};
use crate::dataset::{Dataset, Stored};
use crate::labels::Labels;
use crate::schema::{Column, ColumnKind, Unused};

/// The rows that agree in all their features and in any id that repeats, as they first appear.
///
/// `None` unless each row has at most one tag and some rows agree.
pub(super) fn equal_rows(data: &Dataset) -> Option<Vec<Vec<usize>>> {
    data.schema().names_of(&ColumnKind::Tags).next()?;
    if (0..data.rows()).any(|row| data.labels().positives(row).len() > 1) {
        return None;
    }
    let keys: Vec<&Strings> =
        data.columns().filter_map(|(column, stored)| repeating_key(column, &stored)).collect();
    let (features, mut bytes) = (data.other_features(), Vec::new());
    let (mut position, mut sets) = (HashMap::<Vec<u8>, usize>::default(), Vec::<Vec<usize>>::new());
    for row in 0..data.rows() {
        bytes.clear();
        keys.iter().for_each(|cells| push_text(cells.get(row), &mut bytes));
        push_features(&features, &data.table.numbers, row, &mut bytes);
        match position.get(&bytes) {
            Some(&at) => sets[at].push(row),
            None => {
                position.insert(bytes.clone(), sets.len());
                sets.push(vec![row]);
            }
        }
    }
    (sets.len() < data.rows()).then_some(sets)
}

/// Whether [`equal_rows`] agree in the column called `name`.
pub(super) fn is_compared(data: &Dataset, name: &str) -> bool {
    let mut named = data.columns().filter(|(column, _)| column.name == name);
    named.any(|(column, stored)| {
        column.kind.is_feature() || repeating_key(column, &stored).is_some()
    })
}

/// The cells of an id, group or time that repeats. One that never does only counts the tags.
fn repeating_key<'a>(column: &Column, stored: &Stored<'a>) -> Option<&'a Strings> {
    use ColumnKind::{Group, Id, Time};
    let (Id | Group | Time(_) | ColumnKind::Unused(Unused::Identifier), &Stored::Text(cells)) =
        (&column.kind, stored)
    else {
        return None;
    };
    let mut seen = HashSet::default();
    cells.iter().any(|cell| !seen.insert(cell)).then_some(cells)
}

/// A row for each set, with the tags of all its rows.
pub(super) fn merged_labels(labels: &Labels, sets: &[Vec<usize>]) -> Labels {
    let mut merged = Labels::new(labels.cols());
    for rows in sets {
        let tags = rows.iter().flat_map(|&row| labels.positives(row)).map(|&tag| (tag, Some(true)));
        merged.push_row(tags, !rows.iter().any(|&row| labels.is_labelled(row)));
    }
    merged
}
