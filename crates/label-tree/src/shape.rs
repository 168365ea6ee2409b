//! The shape of a balanced tree, which follows from its number of labels.
//!
//! The labels stand in a row. Halving it `d` times gives `2ᵈ` parts, and each level of the tree has
//! a node for each part at some depth `d`.

use std::ops::Range;

use crate::node::MOST_CHILDREN;

/// The most halvings from one level to the next.
const MOST_HALVINGS: u32 = 5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    labels: usize,
    /// The halvings above each level, from the root's 0.
    depths: Vec<u32>,
}

impl Shape {
    pub(crate) fn new(labels: usize) -> Self {
        let halvings = labels.div_ceil(MOST_CHILDREN).next_power_of_two().ilog2();
        let steps = halvings.div_ceil(MOST_HALVINGS);
        let depths = (0..=steps).map(|step| (step * halvings).div_ceil(steps.max(1))).collect();
        Self { labels, depths }
    }

    pub(crate) fn levels(&self) -> usize {
        self.depths.len()
    }

    /// The halvings above the last level.
    pub(crate) fn halvings(&self) -> u32 {
        self.depths[self.levels() - 1]
    }

    pub(crate) fn nodes(&self, level: usize) -> usize {
        1 << self.depths[level]
    }

    /// The places of the labels in one of the parts at `depth`.
    pub(crate) fn part(&self, depth: u32, index: usize) -> Range<usize> {
        let start = |index: usize| ((index as u64 * self.labels as u64) >> depth) as usize;
        start(index)..start(index + 1)
    }

    /// A node's children: nodes of the next level, or after the last the places of labels.
    pub(crate) fn children(&self, level: usize, node: usize) -> Range<usize> {
        match self.depths.get(level + 1).map(|next| next - self.depths[level]) {
            Some(halvings) => node << halvings..(node + 1) << halvings,
            None => self.part(self.depths[level], node),
        }
    }

    /// The places of the labels under one of the [`Self::children`] of a node of `level`.
    pub(crate) fn under_child(&self, level: usize, child: usize) -> Range<usize> {
        self.depths.get(level + 1).map_or(child..child + 1, |&depth| self.part(depth, child))
    }
}
