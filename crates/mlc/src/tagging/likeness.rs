//! Which rows are alike, by the cosine of their texts or, without any, of all their features.

use mlc_data::{BlockKind, Features};
use mlc_matrix::Rows;
use mlc_matrix::neighbours::nearest;

use crate::sample::evenly;

/// About the most pairs of rows that one search compares. Past it, targets are sampled.
const MOST_PAIRS: usize = 1 << 24;
const LEAST_TARGETS: usize = 500;

pub(super) struct Likeness {
    /// Of length 1, or 0 for a row with no features.
    rows: Rows,
    squared_norms: Vec<f32>,
}

impl Likeness {
    pub(super) fn new(features: &Features) -> Self {
        let has = |kind: &BlockKind| features.blocks.iter().any(|block| block.kind == *kind);
        let text = [BlockKind::Characters, BlockKind::Text].into_iter().find(has);
        let blocks =
            features.blocks.iter().filter(|block| text.is_none_or(|kind| block.kind == kind));
        let joined =
            blocks.map(|block| block.rows.clone()).reduce(|left, right| left.beside(&right));
        let rows = joined.expect("a model has features").unit_rows();
        Self { squared_norms: rows.squared_norms(), rows }
    }

    /// For each of `queries`, up to `count` other rows among `targets` with their cosines, best first.
    pub(super) fn nearest(
        &self,
        queries: &[usize],
        targets: &[usize],
        count: usize,
    ) -> Vec<Vec<(usize, f32)>> {
        let mut targets = evenly(targets, (MOST_PAIRS / queries.len().max(1)).max(LEAST_TARGETS));
        targets.retain(|&row| self.squared_norms[row] > 0.0);
        if targets.is_empty() || queries.is_empty() {
            return vec![Vec::new(); queries.len()];
        }
        let found =
            nearest(&self.rows.select_rows(&targets), &self.rows.select_rows(queries), count + 1);
        let of_query = |(at, &query): (usize, &usize)| {
            let with_cosine = found.row(at).iter().map(|neighbour| {
                let cosine = (self.squared_norms[query] + 1.0 - neighbour.squared_distance) / 2.0;
                (targets[neighbour.row], cosine)
            });
            with_cosine.filter(|&(row, _)| row != query).take(count).collect()
        };
        queries.iter().enumerate().map(of_query).collect()
    }
}
