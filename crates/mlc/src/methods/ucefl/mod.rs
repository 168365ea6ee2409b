//! uCeFL, CeFL and CeFL-CS (Zhou et al., 2024): a network on features extended by correlated labels.

mod repeats;

use std::ops::ControlFlow;

use mlc_data::Features;
use mlc_lbfgs::Lbfgs;
use mlc_matrix::{Rows, neighbours};
use mlc_nn::{Network, Objective};
use serde::{Deserialize, Serialize};

use self::repeats::{Expansions, Merged};
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::{require, require_count, require_non_negative, require_positive};
use crate::learner::projection::Projection;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task, sparse_positives};
use crate::prediction::Scored;
use crate::{Error, MethodInfo, Origin, Similarity};

pub(super) const UCEFL: Entry<UceflParams> = Entry {
    info: MethodInfo {
        name: "ucefl",
        title: "uCeFL",
        summary: "A network on features and correlated labels, with the correlations updated as it learns.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: false,
    },
    defaults: UceflParams::default,
};

pub(super) const CEFL: Entry<UceflParams> = Entry {
    info: MethodInfo {
        name: "cefl",
        title: "CeFL",
        summary: "uCeFL with the label correlations computed once.",
        ..UCEFL.info
    },
    defaults: UceflParams::cefl,
};

pub(super) const CEFL_CS: Entry<UceflParams> = Entry {
    info: MethodInfo {
        name: "cefl-cs",
        title: "CeFL-CS",
        summary: "CeFL with correlations from the cosine between label columns.",
        ..UCEFL.info
    },
    defaults: UceflParams::cefl_cs,
};

/// Settings of uCeFL and its two simpler forms.
///
/// With `K` the similarity of the labels, a network learns the labels `y` from `[x; sigmoid(K y)]`.
/// A new row borrows `y` from its nearest training row, so the model holds the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UceflParams {
    /// How labels are compared. Default log-Euclidean.
    pub similarity: Similarity,
    /// The base point of the log-Euclidean map, as a share of the mean variance. Default 10⁻³.
    pub epsilon: f64,
    /// Units in each hidden layer; at least one layer. Default 300 and 120.
    pub hidden: Vec<usize>,
    /// The penalty `λ` on the last layer's weights. Default 2·10⁻⁴.
    pub weight_decay: f64,
    /// Each round after the first takes `K` from the last hidden layer. Default 5.
    pub rounds: usize,
    /// L-BFGS iterations in a round. Default 30.
    pub iterations: usize,
    /// Past steps that L-BFGS keeps. Default 10.
    pub memory: usize,
    /// Stop when a round changes the loss by less than this. Default 10⁻⁵.
    pub tolerance: f64,
    /// Whether expanded labels become 1 above their row's mean, else 0. By default, on sparse data.
    pub binarise: Option<bool>,
    /// A row gets the labels that score at least this share of its best. Default 0.2.
    pub share_of_top: f32,
}

impl Default for UceflParams {
    fn default() -> Self {
        Self {
            similarity: Similarity::LogEuclidean,
            epsilon: Similarity::EPSILON,
            hidden: vec![300, 120],
            weight_decay: 2e-4,
            rounds: 5,
            iterations: 30,
            memory: 10,
            tolerance: 1e-5,
            binarise: None,
            share_of_top: 0.2,
        }
    }
}

impl UceflParams {
    /// The defaults of CeFL: one round of 150 iterations.
    pub fn cefl() -> Self {
        Self { rounds: 1, iterations: 150, ..Self::default() }
    }

    /// The defaults of CeFL-CS: CeFL's, with the cosine between label columns.
    pub fn cefl_cs() -> Self {
        Self { similarity: Similarity::Cosine, ..Self::cefl() }
    }

    fn layer_sizes(&self, features: usize, labels: usize) -> Vec<usize> {
        [&[features + labels], &self.hidden[..], &[labels]].concat()
    }

    fn optimiser(&self) -> Lbfgs {
        Lbfgs { memory: self.memory, max_iterations: self.iterations, ..Lbfgs::default() }
    }
}

impl Learner for UceflParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("similarity", "log-euclidean, correlation-matrix or cosine"),
            ("epsilon", "base point of the logarithm, as a share of the mean variance"),
            ("hidden", "units in each hidden layer"),
            ("weight_decay", "penalty on the last layer's weights"),
            ("rounds", "times that the label similarity is computed"),
            ("iterations", "L-BFGS iterations in a round"),
            ("memory", "past steps that L-BFGS keeps"),
            ("tolerance", "stop when a round changes the loss by less"),
            ("binarise", "make expanded labels 0 or 1: true, false, or auto for sparse data"),
            ("share_of_top", "keep labels that score this share of the row's best"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        let Self { hidden, memory, share_of_top: share, .. } = self;
        let sized = !hidden.is_empty() && hidden.iter().all(|units| (1..1 << 20).contains(units));
        require(sized, "hidden", format!("{hidden:?}"), "one or more sizes from 1 to a million")?;
        require((1..=1000).contains(memory), "memory", memory, "from 1 to 1000")?;
        require((0.0..=1.0).contains(share), "share-of-top", share, "from 0 to 1")?;
        require_positive("epsilon", self.epsilon)?;
        require_non_negative("weight-decay", self.weight_decay)?;
        require_non_negative("tolerance", self.tolerance)?;
        require_count("rounds", self.rounds)?;
        require_count("iterations", self.iterations)
    }

    fn cost(&self, size: &Size) -> Cost {
        let size = &Projection::size(size);
        let sizes = self.layer_sizes(size.features as usize, size.labels as usize);
        let weights: f64 = sizes.windows(2).map(|pair| pair[0] as f64 * pair[1] as f64).sum();
        let (first, upper) = (sizes[1] as f64, weights - size.features * sizes[1] as f64);
        let history = 2.0 * self.memory as f64 + 4.0;
        let step = 12.0 * size.stored * first + 6.0 * size.rows * upper + 50.0 * history * weights;
        let similarity = self.similarity.cost(size);
        let training = 4.0 * history * weights + size.rows * (4.0 * first + 16.0 * size.labels);
        Cost {
            bytes: similarity.bytes.max(training),
            operations: similarity.operations + self.rounds as f64 * self.iterations as f64 * step,
        }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let is_sparse = || task.features.joined().is_sparse();
        let binarise = self.binarise.unwrap_or_else(is_sparse);
        Projection::fit(task, |task| self.fit_narrow(task, binarise))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Projection::load(archive, shape, |shape| self.load_narrow(archive, shape))
    }
}

impl UceflParams {
    fn fit_narrow(&self, task: &Task<'_>, binarise: bool) -> Result<Fitted, Error> {
        let (rows, labels) = (task.features.joined().into_owned(), task.positives());
        let positives = sparse_positives(task.labels);
        let expand = |basis: &Rows| {
            let similarity = self.similarity.between(&labels, basis, self.epsilon)?;
            Ok::<_, Error>(Expansions::new(&positives, &similarity, binarise))
        };
        let sizes = self.layer_sizes(rows.cols(), labels.cols());
        let mut network = Network::new(&sizes, task.seed).map_err(Error::solver)?;
        let merged = Merged::new(&rows);
        let mut narrow = Network::from_parameters(
            &self.layer_sizes(merged.rows.cols(), labels.cols()),
            merged.narrow(network.parameters(), self.hidden[0]),
        )
        .map_err(Error::solver)?;
        let (mut expansions, mut last_loss) = (expand(&rows)?, f64::INFINITY);

        for round in 1..=self.rounds {
            let input = expansions.after(&merged.rows, &expansions.of_row)?;
            let mut objective = Objective::new(&narrow, input, &labels, self.weight_decay)
                .map_err(Error::solver)?;
            let report = self.optimiser().minimize_with(
                narrow.parameters_mut(),
                |parameters, gradient| objective.evaluate(parameters, gradient),
                |step| {
                    let done = (round - 1) as f64 + step.iteration as f64 / self.iterations as f64;
                    (task.progress)(done / self.rounds as f64);
                    if (task.cancel)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
            task.cancelled()?;
            let loss = report.map_err(Error::solver)?.value;
            if round == self.rounds || (last_loss - loss).abs() < self.tolerance {
                break;
            }
            last_loss = loss;
            if let Some(hidden) = narrow.last_hidden(input).map_err(Error::solver)? {
                expansions = expand(&hidden.into())?;
            }
        }
        merged.follow(network.parameters_mut(), narrow.parameters(), self.hidden[0]);
        Ok(Fitted::new(Ucefl { rows, expansions, network }, Rule::share_of_top(self.share_of_top)))
    }

    fn load_narrow(
        &self,
        archive: &Reader<'_>,
        shape: &ModelShape,
    ) -> Result<Box<dyn Scorer>, Error> {
        let rows = archive.training_rows("rows", shape.features)?;
        let distinct = archive.dense("expansions", None, shape.labels)?;
        let of_row = archive.indices("expansion_of_row", rows.rows(), distinct.rows())?;
        let sizes = self.layer_sizes(shape.features, shape.labels);
        let network = Network::from_parameters(&sizes, archive.vector("network", None)?)
            .map_err(Error::damaged)?;
        let expansions = Expansions { distinct: distinct.into(), of_row };
        Ok(Box::new(Ucefl { rows, expansions, network }))
    }
}

struct Ucefl {
    rows: Rows,
    expansions: Expansions,
    network: Network,
}

impl Scorer for Ucefl {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let rows = features.joined();
        let nearest = neighbours::nearest(&self.rows, &rows, 1);
        let index: Vec<_> =
            nearest.column(0).map(|near| self.expansions.of_row[near.row]).collect();
        let input = self.expansions.after(&rows, &index)?;
        Ok(self.network.probabilities(input).map_err(Error::solver)?.into())
    }

    fn stores_rows(&self) -> bool {
        true
    }

    fn save(&self, archive: &mut Writer) {
        archive.rows("rows", &self.rows);
        archive.rows("expansions", &self.expansions.distinct);
        archive.indices("expansion_of_row", &self.expansions.of_row);
        archive.vector("network", self.network.parameters());
    }
}
