//! Training: cluster the labels, and then fit every node.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use mlc_matrix::Sparse;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::model::Tree;
use crate::problem::Gatherer;
use crate::shape::Shape;
use crate::{Error, LabelTrees, TreeParams, cluster, solver};

/// What to learn from.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// `rows × features`, all finite.
    pub features: &'a Sparse,
    /// `rows × labels`, with an entry for each label that a row has.
    pub labels: &'a Sparse,
    /// A number for each row, which its copies share. Copies count as a single row.
    pub copies: Option<&'a [u32]>,
    /// Told the share of the work that is done before each node, from several threads. It may
    /// cancel the training.
    pub progress: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync),
}

impl<'a> Training<'a> {
    /// Training with no copies and no callback.
    pub fn new(features: &'a Sparse, labels: &'a Sparse) -> Self {
        Self { features, labels, copies: None, progress: &|_| ControlFlow::Continue(()) }
    }
}

impl TreeParams {
    /// Trains the trees, in time about `stored features × labels per row × log(labels)`. The result
    /// is the same at any thread count.
    ///
    /// # Errors
    /// If a setting is out of range, the parts of `training` disagree, or its callback cancels.
    pub fn fit(&self, training: &Training<'_>) -> Result<LabelTrees, Error> {
        self.validate()?;
        let Training { features, labels, copies, progress } = *training;
        let mut lengths = copies.map(<[u32]>::len).into_iter().chain([labels.rows()]);
        if let Some(other) = lengths.find(|&rows| rows != features.rows()) {
            return Err(Error::Rows { features: features.rows(), other });
        }
        let rows_of_labels = labels.transposed();
        let is_learned = |&label: &usize| {
            let original = |&row: &u32| copies.map_or(row, |copies| copies[row as usize]);
            let mut rows = rows_of_labels.row(label).0.iter().map(original);
            rows.next().is_some_and(|first| self.single_rows || rows.any(|row| row != first))
        };
        let learned: Vec<usize> = (0..labels.cols()).filter(is_learned).collect();
        let rows_of_labels = rows_of_labels.select_rows(&learned);
        let (shape, profiles) =
            (Shape::new(learned.len()), cluster::profiles(features, &rows_of_labels));

        let (done, work) = (AtomicUsize::new(0), self.trees * shape.levels() * learned.len());
        let tree = |index: usize| {
            let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
            rng.set_stream(index as u64);
            let (cluster_seed, node_seed) = (rng.random(), rng.random());
            let order = cluster::order(&profiles, &shape, cluster_seed);
            let node = |gatherer: &mut Gatherer<'_>, level: usize, node: usize| {
                let share = done.load(Ordering::Relaxed) as f64 / work.max(1) as f64;
                progress(share).continue_value().ok_or(Error::Cancelled)?;
                let children = shape.children(level, node);
                let places = (children.clone().enumerate()).flat_map(|(nth, child)| {
                    shape.under_child(level, child).map(move |p| (p, nth))
                });
                let positives = places.clone().flat_map(|(place, nth)| {
                    rows_of_labels.row(order[place] as usize).0.iter().map(move |&row| (row, nth))
                });
                let problem = gatherer.gather(positives, level == 0);
                let mut rng = ChaCha8Rng::seed_from_u64(node_seed);
                rng.set_stream((level as u64) << 32 | node as u64);
                let node = solver::solve(&problem, children.len(), self, &mut rng);
                done.fetch_add(places.count(), Ordering::Relaxed);
                Ok(node)
            };
            let level = |level: usize| {
                let gatherer = || Gatherer::new(features, copies, self.single_rows);
                let nodes = (0..shape.nodes(level)).into_par_iter();
                nodes.map_init(gatherer, |gatherer, index| node(gatherer, level, index)).collect()
            };
            let levels =
                (0..shape.levels()).into_par_iter().map(level).collect::<Result<_, _>>()?;
            Ok(Tree { labels: order.iter().map(|&i| learned[i as usize] as u32).collect(), levels })
        };
        let trees = (0..self.trees).into_par_iter().map(tree).collect::<Result<_, Error>>()?;
        Ok(LabelTrees { labels: labels.cols(), shape, trees })
    }
}
