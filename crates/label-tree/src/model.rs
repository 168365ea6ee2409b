//! The trained trees, and beam search in them.

use mlc_matrix::Sparse;
use rayon::prelude::*;

use crate::node::{MOST_CHILDREN, Node};
use crate::shape::Shape;

/// A path is given up once its cost is this far above the best of its level.
const HOPELESS: f32 = 7.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    /// The label at each place of the shape.
    pub(crate) labels: Vec<u32>,
    pub(crate) levels: Vec<Vec<Node>>,
}

/// Trees of linear classifiers, which find a row's likeliest labels without scoring the others.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelTrees {
    pub(crate) labels: usize,
    pub(crate) shape: Shape,
    pub(crate) trees: Vec<Tree>,
}

/// A label that the search reached.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its column in the training labels.
    pub label: u32,
    /// From 0 to 1: the mean over all trees, where one that did not reach it gives 0.
    pub score: f32,
    /// The mean `w·x` of its own classifiers, in the trees that reached it.
    pub margin: f32,
    /// The number of those trees.
    pub trees: u32,
}

impl LabelTrees {
    /// Each row's `k` best labels, best first, by a search that follows `beam` nodes of each level.
    pub fn top_k(&self, features: &Sparse, beam: usize, k: usize) -> Vec<Vec<Candidate>> {
        let best = |searcher: &mut Searcher<'_>, row| searcher.best(features.row(row), k).to_vec();
        (0..features.rows()).into_par_iter().map_init(|| self.searcher(beam), best).collect()
    }

    /// What searches row after row on one thread.
    pub fn searcher(&self, beam: usize) -> Searcher<'_> {
        let (paths, longer, found) = Default::default();
        Searcher { model: self, beam, places: vec![0; self.labels], paths, longer, found }
    }
}

/// Searches [`LabelTrees`], and holds the room for that.
#[derive(Debug)]
pub struct Searcher<'a> {
    model: &'a LabelTrees,
    beam: usize,
    /// By label: one more than its place in `found`, or 0.
    places: Vec<u32>,
    /// The cost, which is `−ln score`, the last node and its margin.
    paths: Vec<(f32, u32, f32)>,
    longer: Vec<(f32, u32, f32)>,
    found: Vec<Candidate>,
}

impl Searcher<'_> {
    /// At most `k` labels for the row with these features and values, best first.
    pub fn best(&mut self, row: (&[u32], &[f32]), k: usize) -> &[Candidate] {
        self.found.clear();
        for tree in &self.model.trees {
            self.descend(tree, row, k.saturating_add(k / 2));
            for &(cost, place, margin) in &self.paths {
                let label = tree.labels[place as usize];
                let place = &mut self.places[label as usize];
                if *place == 0 {
                    self.found.push(Candidate { label, ..Candidate::default() });
                    *place = self.found.len() as u32;
                }
                let candidate = &mut self.found[*place as usize - 1];
                candidate.score += (-cost).exp();
                candidate.margin += margin;
                candidate.trees += 1;
            }
        }
        for candidate in &mut self.found {
            self.places[candidate.label as usize] = 0;
            candidate.score /= self.model.trees.len() as f32;
            candidate.margin /= candidate.trees as f32;
        }
        // The bits of numbers that are not negative order as the numbers do.
        let rank = |c: &Candidate| u64::from(!c.score.to_bits()) << 32 | u64::from(c.label);
        keep_least(&mut self.found, k, rank);
        self.found.sort_unstable_by_key(rank);
        &self.found
    }

    /// Leaves in `paths` the best `k` that end at a label.
    fn descend(&mut self, tree: &Tree, row: (&[u32], &[f32]), k: usize) {
        let mut room = [0.0; MOST_CHILDREN];
        self.paths.clear();
        self.paths.push((0.0, 0, 0.0));
        for (level, nodes) in tree.levels.iter().enumerate() {
            let mut bar = f32::INFINITY;
            self.longer.clear();
            for &(cost, node, _) in &self.paths {
                let children = self.model.shape.children(level, node as usize);
                for (child, &margin) in children.zip(nodes[node as usize].margins(row, &mut room)) {
                    let cost = cost + (1.0 - margin).max(0.0).powi(2);
                    if cost < bar {
                        bar = bar.min(cost + HOPELESS);
                        self.longer.push((cost, child as u32, margin));
                    }
                }
            }
            self.longer.retain(|path| path.0 <= bar);
            let width = if level + 1 < tree.levels.len() { self.beam } else { k };
            let rank =
                |path: &(f32, u32, f32)| u64::from(path.0.to_bits()) << 32 | u64::from(path.1);
            keep_least(&mut self.longer, width, rank);
            std::mem::swap(&mut self.paths, &mut self.longer);
        }
    }
}

fn keep_least<T>(items: &mut Vec<T>, count: usize, key: impl Fn(&T) -> u64) {
    if count < items.len() {
        items.select_nth_unstable_by_key(count, key);
        items.truncate(count);
    }
}
