//! Narrowing wide features, such as those of text, for methods whose cost is cubic in their number.
//!
//! Rows become `X V`, where `V` spans the leading right singular vectors of `X`, as in latent
//! semantic analysis. `V` comes from subspace iteration with a random start (Halko, Martinsson and
//! Tropp, 2011).

use mlc_data::{BlockKind, BlockShape, Features};
use mlc_matrix::{Dense, Rows, Sparse, linalg};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Fitted, ModelShape, Scorer, Task};
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::cost::Size;
use crate::prediction::Scored;

/// Features are used as they are up to this many, which covers the papers' data sets.
const WIDEST: usize = 2000;

/// The dimensions that wider features are projected to.
const RANK: usize = 256;

/// Only the features with the largest sums of squares take part, which keeps the model small.
const MOST_FEATURES: usize = 10_000;

const ITERATIONS: usize = 3;

/// A linear map from some of the features to at most [`RANK`] dimensions.
pub(crate) struct Projection {
    /// Rising.
    features: Vec<usize>,
    /// `features × rank`.
    directions: Dense,
}

impl Projection {
    /// `None` if the rows are narrow enough as they are.
    pub(crate) fn of(rows: &Rows, seed: u64) -> Result<Option<Self>, Error> {
        if rows.cols() <= WIDEST {
            return Ok(None);
        }
        let mut squares = vec![0.0; rows.cols()];
        for row in 0..rows.rows() {
            rows.for_each_in_row(row, |col, value| squares[col] += value * value);
        }
        let mut features = Vec::from_iter(0..rows.cols());
        features.sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
        features.truncate(MOST_FEATURES);
        features.sort_unstable();

        let (kept, mut random) = (select(rows, &features), ChaCha8Rng::seed_from_u64(seed));
        let rank = RANK.min(rows.rows());
        let mut directions = Dense::from_fn(kept.cols(), rank, |_, _| random.random::<f32>() - 0.5);
        for _ in 0..ITERATIONS {
            directions = orthonormal(&kept.transposed_times(&kept.times(&directions)))?;
        }
        Ok(Some(Self { features, directions }))
    }

    pub(crate) fn apply(&self, rows: &Rows) -> Rows {
        select(rows, &self.features).times(&self.directions).into()
    }

    /// The size of a training set after its projection.
    pub(crate) fn size(size: &Size) -> Size {
        if size.features <= WIDEST as f64 {
            return *size;
        }
        let features = size.rows.min(RANK as f64);
        Size { features, stored: size.rows * features, ..*size }
    }

    /// `fit(task)`, on projected features if they are wide.
    pub(crate) fn fit(
        task: &Task<'_>,
        fit: impl FnOnce(&Task<'_>) -> Result<Fitted, Error>,
    ) -> Result<Fitted, Error> {
        let rows = task.features.joined();
        let Some(projection) = Self::of(&rows, task.seed)? else { return fit(task) };
        task.cancelled()?;
        let features = &projection.apply(&rows).into();
        let feature_names = &|| projection.direction_names(&(task.feature_names)());
        let mut fitted = fit(&Task { features, feature_names, ..*task })?;
        let (wide, narrow) = (rows.cols(), projection.directions.cols());
        let note = format!("The {wide} features were projected to their {narrow} main directions.");
        fitted.notes.insert(0, note);
        Ok(Fitted { scorer: Box::new(Projected { projection, scorer: fitted.scorer }), ..fitted })
    }

    /// `load(shape)`, behind the projection if one was saved.
    pub(crate) fn load(
        archive: &Reader<'_>,
        shape: &ModelShape,
        load: impl FnOnce(&ModelShape) -> Result<Box<dyn Scorer>, Error>,
    ) -> Result<Box<dyn Scorer>, Error> {
        if !archive.has("projection.directions") {
            return load(shape);
        }
        let features = archive.indices("projection.features", None, shape.features)?;
        let directions = archive.dense("projection.directions", features.len(), None)?;
        let cols = directions.cols();
        if cols == 0 || features.is_empty() || !features.is_sorted_by(|a, b| a < b) {
            return Err(Error::damaged("its projection is empty or out of order"));
        }
        let blocks = vec![BlockShape { kind: BlockKind::Numeric, cols, sparse: false }];
        let scorer = load(&ModelShape { blocks, features: cols, ..*shape })?;
        Ok(Box::new(Projected { projection: Self { features, directions }, scorer }))
    }

    /// Each direction, named after the feature that weighs most in it.
    fn direction_names(&self, names: &[String]) -> Vec<String> {
        let name = |direction| {
            let weights = self.directions.column(direction).map(f32::abs).zip(&self.features);
            let heaviest = weights.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, &col)| col);
            format!("those like `{}`", names[heaviest])
        };
        (0..self.directions.cols()).map(name).collect()
    }
}

fn select(rows: &Rows, features: &[usize]) -> Rows {
    let Rows::Sparse(sparse) = rows else { return rows.to_dense().select_cols(features).into() };
    let mut selected = Sparse::new(features.len());
    for row in 0..sparse.rows() {
        let place = |col: u32| features.binary_search(&(col as usize)).ok();
        selected.push_row(sparse.entries(row).filter_map(|(col, x)| Some((place(col)? as u32, x))));
    }
    selected.into()
}

/// The left singular vectors of `columns`; zeros where their rank runs out.
fn orthonormal(columns: &Dense) -> Result<Dense, Error> {
    let columns = columns.map(f64::from);
    let gram = linalg::gram(columns.view().transpose());
    let eigen = linalg::symmetric_eigen(gram.view()).map_err(Error::solver)?;
    let least = 1e-12 * eigen.values.iter().copied().fold(0.0, f64::max);
    let whitening = Dense::from_fn(gram.rows(), gram.cols(), |row, col| match eigen.values[col] {
        value if value > least => eigen.vectors[(col, row)] / value.sqrt(),
        _ => 0.0,
    });
    Ok(linalg::product(columns.view(), whitening.view()).map(|value| value as f32))
}

struct Projected {
    projection: Projection,
    scorer: Box<dyn Scorer>,
}

impl Scorer for Projected {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        self.scorer.score(&self.projection.apply(&features.joined()).into())
    }

    fn stores_rows(&self) -> bool {
        self.scorer.stores_rows()
    }

    fn save(&self, archive: &mut Writer) {
        archive.indices("projection.features", &self.projection.features);
        archive.dense("projection.directions", &self.projection.directions);
        self.scorer.save(archive);
    }
}
