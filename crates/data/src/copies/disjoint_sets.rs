//! Union-find.

use foldhash::HashMap;

/// The items `0..count` in sets that can be joined, such as rows that belong together.
#[derive(Clone, Debug)]
pub struct DisjointSets {
    parents: Vec<usize>,
    /// Kept for roots only.
    sizes: Vec<usize>,
}

impl DisjointSets {
    /// Each item in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect(), sizes: vec![1; count] }
    }

    fn root(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    pub(super) fn size(&mut self, item: usize) -> usize {
        let root = self.root(item);
        self.sizes[root]
    }

    /// Makes one set of those that hold `a` and `b`.
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            // The root is the set's first item, which `numbers` relies on.
            self.parents[a.max(b)] = a.min(b);
            self.sizes[a.min(b)] += self.sizes[a.max(b)];
        }
    }

    /// Joins the items that have the same key.
    pub fn join_equal(&mut self, keys: &[u32]) {
        let mut firsts = HashMap::default();
        for (item, key) in keys.iter().enumerate() {
            self.join(item, *firsts.entry(key).or_insert(item));
        }
    }

    /// Each item's set, numbered from 0 in order of appearance.
    pub fn numbers(mut self) -> Vec<u32> {
        let (mut numbers, mut sets) = (Vec::with_capacity(self.parents.len()), 0);
        for item in 0..self.parents.len() {
            let root = self.root(item);
            numbers.push(if root == item { sets } else { numbers[root] });
            sets += u32::from(root == item);
        }
        numbers
    }
}
