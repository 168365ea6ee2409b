//! Kernel centres that each average five rows, so that a model holds no row.

use std::collections::HashSet;

use mlc_linear::Points;
use mlc_matrix::{Dense, Rows, Sparse, simd};

use super::problem::Problem;
use crate::Error;
use crate::archive::round_to_half;

/// The rows in a cluster.
pub(super) const CLUSTER_ROWS: usize = 5;

/// The most centres, unless the settings say otherwise.
pub(super) const MOST_CENTRES: usize = 2048;

/// The same for a kernel that is one of several, and so worth less time.
pub(super) const FEWER_CENTRES: usize = 768;

/// Clusters whose distances are measured together.
const BATCH: usize = 128;

pub(super) type Cluster = [usize; CLUSTER_ROWS];

/// Up to `count` clusters with no row in common, and no two copies of a row among them.
///
/// In a random order, each row that is still free takes the four nearest that are.
pub(super) fn clusters(problem: &Problem<'_>, points: &Points, count: usize) -> Vec<Cluster> {
    let (mut seen, copies) = (HashSet::new(), problem.folds.copies());
    let distinct = problem.sample(usize::MAX).iter().filter(|&&row| seen.insert(copies[row]));
    let mut free: Vec<usize> = distinct.take(count.saturating_mul(6)).copied().collect();
    let (count, mut clusters) = (count.min(free.len() / CLUSTER_ROWS), Vec::new());
    while clusters.len() < count {
        let seeds = &free[..BATCH.min(count - clusters.len())];
        let distances = points.select_rows(seeds).squared_distances(&points.select_rows(&free));
        let mut taken = vec![false; free.len()];
        for (seed, distances) in distances.iter_rows().enumerate() {
            if !taken[seed] {
                let members = nearest(distances, &taken, seed);
                members.iter().for_each(|&member| taken[member] = true);
                clusters.push(members.map(|member| free[member]));
            }
        }
        free =
            free.into_iter().zip(taken).filter(|(_, taken)| !taken).map(|(row, _)| row).collect();
    }
    clusters
}

/// `seed`, and the others nearest to it that are not taken.
fn nearest(distances: &[f32], taken: &[bool], seed: usize) -> Cluster {
    let mut best = [(f32::INFINITY, seed); CLUSTER_ROWS];
    best[0].0 = f32::NEG_INFINITY;
    for (row, &distance) in distances.iter().enumerate() {
        if distance < best[CLUSTER_ROWS - 1].0 && !taken[row] && row != seed {
            best[CLUSTER_ROWS - 1] = (distance, row);
            best.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    best.map(|(_, row)| row)
}

/// The centre of each cluster.
pub(super) fn centres(points: &Points, clusters: &[Cluster]) -> Result<Points, Error> {
    let part = |part: &Rows| match part {
        Rows::Dense(rows) => dense_means(rows, clusters).into(),
        Rows::Sparse(rows) => shared_means(rows, clusters).into(),
    };
    Points::new(points.parts().iter().map(part).collect()).map_err(Error::solver)
}

fn dense_means(rows: &Dense, clusters: &[Cluster]) -> Dense {
    let mut means = Dense::zeros(clusters.len(), rows.cols());
    for (mean, cluster) in means.iter_rows_mut().zip(clusters) {
        cluster.iter().for_each(|&row| simd::axpy(mean, 1.0 / CLUSTER_ROWS as f32, rows.row(row)));
    }
    round_to_half(means.as_mut_slice());
    means
}

/// Sums over the columns that at least two members have, brought to the members' mean length.
///
/// The other columns' values would tell which of them belong to the same row.
fn shared_means(rows: &Sparse, clusters: &[Cluster]) -> Sparse {
    let (mut means, length) = (Sparse::new(rows.cols()), |v: &[f32]| simd::dot(v, v).sqrt());
    for cluster in clusters {
        let mut entries: Vec<_> = cluster.iter().flat_map(|&row| rows.entries(row)).collect();
        entries.sort_by_key(|&(col, _)| col);
        let shared = entries.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
        means.push_row(shared.map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum())));
        let lengths: f32 = cluster.iter().map(|&row| length(rows.row(row).1)).sum();
        let (_, values) = means.row_mut(means.rows() - 1);
        let scale = lengths / CLUSTER_ROWS as f32 / length(values).max(1e-12);
        simd::map(values, |value| scale * value);
    }
    means
}
