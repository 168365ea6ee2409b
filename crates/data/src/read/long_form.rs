//! Tables with a row for each tag, as a database join or an exploded data frame gives them.

use foldhash::{HashMap, HashSet};
use mlc_formats::Strings;

use crate::content::{push_features, push_text};
use crate::dataset::{Dataset, Stored};
use crate::labels::Labels;
use crate::schema::{Column, ColumnKind, Unused};

/// The rows that agree in all their features and in their ids, groups and times, as they first appear.
///
/// `None` unless each row has at most one tag and some rows agree.
pub(super) fn equal_rows(data: &Dataset) -> Option<Vec<Vec<usize>>> {
    data.schema().names_of(&ColumnKind::Tags).next()?;
    if (0..data.rows()).any(|row| data.labels().positives(row).len() > 1) {
        return None;
    }
    let keys: Vec<&Strings> =
        data.columns().filter_map(|(column, stored)| key(column, &stored)).collect();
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

/// Whether `merged` has an id and features, in all of which the [`equal_rows`] of `data` agree.
pub(super) fn loses_nothing(data: &Dataset, merged: &Dataset) -> bool {
    let compared: HashSet<&str> = (data.columns())
        .filter(|(column, stored)| column.kind.is_feature() || key(column, stored).is_some())
        .map(|(column, _)| column.name.as_str())
        .collect();
    let mut features = merged.schema().features().peekable();
    (merged.id_column().is_some_and(|id| compared.contains(id)) && features.peek().is_some())
        && features.all(|column| compared.contains(&*column.name))
}

/// The cells of an id, group or time, unless they only count the rows.
fn key<'a>(column: &Column, stored: &Stored<'a>) -> Option<&'a Strings> {
    let &Stored::Text(cells) = stored else { return None };
    let counts_rows = || {
        let numbers = cells.iter().map(|cell| cell.parse::<u64>().ok());
        numbers.is_sorted_by(|a, b| a.is_some() && a < b)
    };
    match column.kind {
        ColumnKind::Id => (!counts_rows()).then_some(cells),
        ColumnKind::Group | ColumnKind::Time(_) | ColumnKind::Unused(Unused::Identifier) => {
            Some(cells)
        }
        _ => None,
    }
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
