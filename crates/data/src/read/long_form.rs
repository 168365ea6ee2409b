//! Tables with a row for each tag, as a database join or an exploded data frame gives them.

use foldhash::HashMap;

use crate::content::{push_features, push_text};
use crate::dataset::Dataset;
use crate::labels::Labels;

/// The rows that agree in their id and all their features, in order of first appearance.
///
/// `None` unless each row has at most one tag and some rows agree.
pub(super) fn equal_rows(data: &Dataset) -> Option<Vec<Vec<usize>>> {
    let labels = data.labels();
    if !data.origin.labels_are_listed || (0..data.rows()).any(|row| labels.positives(row).len() > 1)
    {
        return None;
    }
    let (features, mut bytes) = (data.other_features(), Vec::new());
    let (mut position, mut sets) = (HashMap::<Vec<u8>, usize>::default(), Vec::<Vec<usize>>::new());
    let mut ids = foldhash::HashSet::default();
    if data.id_column().is_some() && (0..data.rows()).all(|row| ids.insert(data.id(row))) {
        return None;
    }
    for row in 0..data.rows() {
        bytes.clear();
        if data.id_column().is_some() {
            push_text(&data.id(row), &mut bytes);
        }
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

/// A row for each set, with the tags of all its rows.
pub(super) fn merged_labels(labels: &Labels, sets: &[Vec<usize>]) -> Labels {
    let mut merged = Labels::new(labels.cols());
    for rows in sets {
        let tags = rows.iter().flat_map(|&row| labels.positives(row)).map(|&tag| (tag, Some(true)));
        merged.push_row(tags, !rows.iter().any(|&row| labels.is_labelled(row)));
    }
    merged
}
