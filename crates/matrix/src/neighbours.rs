//! Exact nearest-neighbour search by Euclidean distance.

use rayon::prelude::*;

use crate::{Dense, Dots, Rows, chunk_len, simd};

/// A row found near a query.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbour {
    /// Its index among the rows searched.
    pub row: usize,
    /// Its squared distance from the query.
    pub squared_distance: f32,
}

/// For each query, its `k` nearest `targets` (or all, if fewer), nearest first; ties go to the lower row.
pub fn nearest(targets: &Rows, queries: &Rows, k: usize) -> Dense<Neighbour> {
    search(targets, queries, k, false, &|| false)
}

/// [`nearest`] within one set of rows, where a row is not its own neighbour.
pub fn nearest_others(rows: &Rows, k: usize) -> Dense<Neighbour> {
    search(rows, rows, k, true, &|| false)
}

/// [`nearest_others`], or `None` once `cancel` says to stop.
pub fn nearest_others_with(
    rows: &Rows,
    k: usize,
    cancel: &(dyn Fn() -> bool + Sync),
) -> Option<Dense<Neighbour>> {
    let found = search(rows, rows, k, true, cancel);
    (!cancel()).then_some(found)
}

fn search(
    targets: &Rows,
    queries: &Rows,
    k: usize,
    skip_own: bool,
    cancel: &(dyn Fn() -> bool + Sync),
) -> Dense<Neighbour> {
    let k = k.min(targets.rows().saturating_sub(skip_own.into()));
    let mut found = Dense::zeros(queries.rows(), k);
    if k == 0 {
        return found;
    }
    // `‖a‖² + ‖b‖² − 2a·b` cancels, and a dense product's rounding depends on the batch. So it only
    // draws up a shortlist there, which is measured again directly.
    let dense = match (targets, queries) {
        (Rows::Dense(targets), Rows::Dense(queries)) => Some((targets, queries)),
        _ => None,
    };
    let listed = if dense.is_some() { k + 4 } else { k };
    let (dots, width) = (Dots::with(targets), targets.rows());
    let (target_norms, query_norms) = (targets.squared_norms(), queries.squared_norms());
    let chunk = chunk_len(queries.rows(), if targets.is_sparse() { 4 } else { 96 });

    let blocks = found.as_mut_slice().par_chunks_mut(chunk * k).enumerate().filter(|_| !cancel());
    blocks.for_each_init(<(Vec<f32>, Vec<Neighbour>)>::default, |(cells, list), (index, found)| {
        let rows = index * chunk..index * chunk + found.len() / k;
        cells.clear();
        cells.resize(rows.len() * width, 0.0);
        dots.add(queries, rows.clone(), cells);
        for ((query, cells), found) in rows.zip(cells.chunks_mut(width)).zip(found.chunks_mut(k)) {
            simd::dots_to_squared_distances(cells, query_norms[query], &target_norms);
            shortlist(cells, listed, skip_own.then_some(query), list);
            if let Some((targets, queries)) = dense {
                for near in list.iter_mut() {
                    near.squared_distance =
                        simd::squared_distance(queries.row(query), targets.row(near.row));
                }
                list.sort_by(|a, b| {
                    a.squared_distance.total_cmp(&b.squared_distance).then(a.row.cmp(&b.row))
                });
            }
            found.copy_from_slice(&list[..k]);
        }
    });
    found
}

/// Leaves the `len` smallest distances in `list`, in order.
fn shortlist(distances: &[f32], len: usize, skipped: Option<usize>, list: &mut Vec<Neighbour>) {
    const GROUP: usize = 32;
    list.clear();
    let mut bar = f32::INFINITY;
    for (index, group) in distances.chunks(GROUP).enumerate() {
        // Most groups hold nothing of interest, and this test has no branch per cell.
        if list.len() == len && !group.iter().fold(false, |any, &d| any | (d < bar)) {
            continue;
        }
        for (row, &squared_distance) in (index * GROUP..).zip(group) {
            if (squared_distance < bar || list.len() < len) && Some(row) != skipped {
                list.truncate(len - 1);
                let place = list.partition_point(|near| near.squared_distance <= squared_distance);
                list.insert(place, Neighbour { row, squared_distance });
                bar = list[list.len() - 1].squared_distance;
            }
        }
    }
}
