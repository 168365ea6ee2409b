//! The data of Ikuta et al., section 5.

use std::f64::consts::TAU;

use mlc_clustered_reduction::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const LABELS: usize = 10;
/// The share of labels that are flipped, and so the least Hamming loss to be expected.
pub(super) const NOISE_FLOOR: f64 = 0.1;
/// The first of the two true groups.
pub(super) const FIRST_GROUP: [usize; LABELS / 2] = [0, 1, 2, 3, 4];

/// The paper's `n`, `c` and `noise`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pattern {
    pub(super) rows: usize,
    pub(super) informative: usize,
    pub(super) noise: usize,
}

#[derive(Clone)]
pub(super) struct Sample {
    pub(super) features: DMatrix<f64>,
    pub(super) labels: DMatrix<bool>,
}

/// One run's data.
#[derive(Clone)]
pub(super) struct Trial {
    pub(super) train: Sample,
    pub(super) test: Sample,
}

impl Pattern {
    /// All 48, in the order of the paper's tables.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        [30, 60, 90, 300].into_iter().flat_map(|rows| {
            [6, 12, 18].into_iter().flat_map(move |informative| {
                [1, 5, 10, 50].map(|noise| Self { rows, informative, noise })
            })
        })
    }

    /// The same data for the same pattern and run, whatever else is simulated.
    pub(super) fn trial(self, run: usize) -> Trial {
        let key = (self.rows * 100 + self.informative) * 100 + self.noise;
        let mut random = ChaCha8Rng::seed_from_u64(key as u64);
        random.set_stream(run as u64);
        Trial { train: self.sample(&mut random), test: self.sample(&mut random) }
    }

    fn sample(self, random: &mut ChaCha8Rng) -> Sample {
        let Self { rows, informative, noise } = self;
        // The first group is on in the first half of the rows, and the second in the middle third.
        let is_on = |row: usize, first_group: bool| {
            if first_group { row < rows / 2 } else { (rows / 3..2 * rows / 3).contains(&row) }
        };
        let features = DMatrix::from_fn(rows, informative + noise, |row, col| {
            if col >= informative {
                return random.random_range(0.0..300.0);
            }
            let mean = if is_on(row, col < informative / 2) { 100.0 } else { 200.0 };
            mean + 20.0 * standard_normal(random)
        });
        let labels = DMatrix::from_fn(rows, LABELS, |row, label| {
            is_on(row, label < LABELS / 2) != random.random_bool(NOISE_FLOOR)
        });
        Sample { features, labels }
    }
}

impl Trial {
    /// Divides each feature by its standard deviation in the training rows. The fit centres them.
    pub(super) fn standardised(mut self) -> Self {
        for col in 0..self.train.features.ncols() {
            let deviation = self.train.features.column(col).variance().sqrt();
            for sample in [&mut self.train, &mut self.test] {
                sample.features.column_mut(col).unscale_mut(deviation);
            }
        }
        self
    }
}

/// By the Box–Muller transform.
fn standard_normal(random: &mut ChaCha8Rng) -> f64 {
    (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt() * (TAU * random.random::<f64>()).cos()
}
