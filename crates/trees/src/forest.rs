//! The trained model, and prediction.

use mlc_matrix::{Dense, simd};
use rayon::prelude::*;

use crate::bins::Binning;
use crate::tree::Tree;

/// Rows that pass through the trees together. Their bins stay in the fastest cache.
const BLOCK: usize = 512;
/// Fewer rows pass through a tree faster one by one.
const LEAST_TOGETHER: usize = 8;

/// A sum of trees for each label, on bins that all labels share.
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    /// For each column that a tree reads.
    pub(crate) binnings: Vec<Option<Binning>>,
    pub(crate) trees: Vec<Vec<Tree>>,
}

impl Forest {
    pub(crate) fn new(binnings: Vec<Binning>, trees: Vec<Vec<Tree>>) -> Self {
        let mut is_read = vec![false; binnings.len()];
        for branch in trees.iter().flatten().flat_map(|tree| &tree.branches) {
            is_read[branch.column as usize] = true;
        }
        let kept = binnings.into_iter().zip(is_read).map(|(bins, is_read)| is_read.then_some(bins));
        Self { binnings: kept.collect(), trees }
    }

    /// The number of columns that a row has.
    pub fn columns(&self) -> usize {
        self.binnings.len()
    }

    /// The number of labels.
    pub fn labels(&self) -> usize {
        self.trees.len()
    }

    /// The probability of each label for each row: `rows × labels`.
    ///
    /// # Panics
    /// Unless `values` has [`Self::columns`] columns.
    pub fn probabilities(&self, values: &Dense) -> Dense {
        assert_eq!(values.cols(), self.columns(), "the columns differ from those of training");
        let (mut scores, labels) = (Dense::zeros(values.rows(), self.labels()), self.labels());
        let blocks = scores.as_mut_slice().par_chunks_mut(BLOCK * labels.max(1));
        blocks.enumerate().for_each(|(block, scores)| {
            let rows = block * BLOCK..values.rows().min((block + 1) * BLOCK);
            let column = |(col, binning): (usize, &Option<Binning>)| match binning {
                Some(binning) => rows.clone().map(|row| binning.bin(values[(row, col)])).collect(),
                None => Vec::new(),
            };
            let bins: Vec<Vec<u8>> = self.binnings.iter().enumerate().map(column).collect();
            let (mut leaves, mut margins) = (vec![0; rows.len()], vec![0.0; rows.len()]);
            for (label, trees) in self.trees.iter().enumerate() {
                margins.fill(0.0);
                for tree in trees {
                    if rows.len() < LEAST_TOGETHER {
                        for (row, margin) in margins.iter_mut().enumerate() {
                            *margin += tree.value(|column| bins[column][row]);
                        }
                    } else {
                        tree.route(|column| &bins[column], &mut leaves);
                        tree.add(&leaves, &mut margins);
                    }
                }
                let cells = scores[label..].iter_mut().step_by(labels);
                cells.zip(&margins).for_each(|(score, &margin)| *score = margin);
            }
            simd::sigmoid(scores);
        });
        scores
    }
}
