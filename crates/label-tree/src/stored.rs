//! Label trees as one array of 32-bit words.

use crate::model::Tree;
use crate::node::{Node, Weight};
use crate::shape::Shape;
use crate::{Error, LabelTrees};

impl LabelTrees {
    /// The trees as words. The number of learned labels gives the nodes, and their children.
    ///
    /// ```text
    /// words   = count of trees, count of learned labels, each tree
    /// tree    = the learned labels in its order, each node from the root level by level
    /// node    = each child's intercept as f32, count of features, each feature
    /// feature = column, count of weights, each weight as f32 whose lowest byte is its child
    /// ```
    pub fn to_words(&self) -> Vec<u32> {
        let mut words = vec![self.trees.len() as u32, self.trees[0].labels.len() as u32];
        for tree in &self.trees {
            words.extend(&tree.labels);
            for node in tree.levels.iter().flatten() {
                let features = node.features();
                words.extend(node.intercepts.iter().map(|intercept| intercept.to_bits()));
                words.push(features.len() as u32);
                for column in features {
                    let count = words.len() + 1;
                    words.extend([column, 0]);
                    node.for_each_weight(column, |weight| words.push(weight.0));
                    words[count] = (words.len() - count - 1) as u32;
                }
            }
        }
        words
    }

    /// Reads what [`Self::to_words`] gave for training data with `labels` labels.
    ///
    /// # Errors
    /// [`Error::Damaged`] unless the words describe trees that can score any row.
    pub fn from_words(words: &[u32], labels: usize) -> Result<Self, Error> {
        Reader(words).trees(labels).ok_or(Error::Damaged)
    }
}

/// The words that are left.
struct Reader<'a>(&'a [u32]);

impl<'a> Reader<'a> {
    /// A number of things that each take a word or more.
    fn count(&mut self) -> Option<usize> {
        Some(*self.0.split_off_first()? as usize).filter(|&count| count <= self.0.len())
    }

    fn take(&mut self, count: usize, is_valid: impl Fn(u32) -> bool) -> Option<&'a [u32]> {
        self.0.split_off(..count).filter(|words| words.iter().all(|&word| is_valid(word)))
    }

    fn trees(&mut self, labels: usize) -> Option<LabelTrees> {
        let (count, learned) = (self.count()?, self.count()?);
        let shape = Shape::new(learned);
        let mut tree = || {
            let labels = self.take(learned, |label| (label as usize) < labels)?.to_vec();
            let level = |level| {
                (0..shape.nodes(level)).map(|i| self.node(shape.children(level, i).len())).collect()
            };
            Some(Tree { labels, levels: (0..shape.levels()).map(level).collect::<Option<_>>()? })
        };
        let trees = (0..count).map(|_| tree()).collect::<Option<_>>()?;
        (count > 0 && self.0.is_empty()).then_some(LabelTrees { labels, shape, trees })
    }

    fn node(&mut self, children: usize) -> Option<Node> {
        let intercepts = self.take(children, |bits| f32::from_bits(bits).is_finite())?;
        let features = self.count()?;
        let mut node =
            Node::new(intercepts.iter().copied().map(f32::from_bits).collect(), features);
        let mut weights = Vec::new();
        for _ in 0..features {
            let (column, count) = (*self.0.split_off_first()?, self.count()?);
            let is_valid =
                |bits| Weight(bits).child() < children && Weight(bits).value().is_finite();
            weights.clear();
            weights.extend(self.take(count, is_valid)?.iter().copied().map(Weight));
            node.push(column, &weights);
        }
        Some(node)
    }
}
