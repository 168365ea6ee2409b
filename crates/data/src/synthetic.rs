//! Seeded data with learnable, correlated labels, for tests, benchmarks and examples.

use mlc_formats::Numbers;
use mlc_matrix::{Dense, Sparse};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Dataset, Labels};

/// How many consecutive labels form a topic, whose labels tend to occur together.
const TOPIC: usize = 3;
/// How many sparse features are typical of each label.
const KEYWORDS: usize = 12;

/// The shape of a [`synthetic`] data set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntheticParams {
    /// The number of rows. Default 300.
    pub rows: usize,
    /// The number of features; 0 is read as 1. Default 20.
    pub features: usize,
    /// The number of labels; 0 is read as 1. Default 6.
    pub labels: usize,
    /// Whether rows are bags of up to about 40 words, not dense measurements. Default false.
    pub sparse: bool,
    /// Fixes every draw. Default 0.
    pub seed: u64,
}

impl Default for SyntheticParams {
    fn default() -> Self {
        Self { rows: 300, features: 20, labels: 6, sparse: false, seed: 0 }
    }
}

/// Generates a fully labelled data set with about two labels per row.
///
/// A row draws its labels mostly from one topic. A dense row is the sum of its labels' prototypes
/// and noise; a sparse row holds some of its labels' keywords among words drawn at random. Every
/// row has a label, and with at least as many rows as labels every label has a row.
pub fn synthetic(params: &SyntheticParams) -> Dataset {
    let mut random = ChaCha8Rng::seed_from_u64(params.seed);
    let labels = draw_labels(params.rows, params.labels.max(1), &mut random);
    let draw_rows = if params.sparse { draw_words } else { draw_measurements };
    let numbers = draw_rows(&labels, params.features.max(1), &mut random);
    let builder = Dataset::builder().any_matrix(numbers, 1);
    builder.numbered_labels(Labels::from_dense(&labels)).assemble(params.rows)
}

fn draw_labels(rows: usize, count: usize, random: &mut ChaCha8Rng) -> Dense<Option<bool>> {
    let mut labels = Dense::filled(rows, count, Some(false));
    for (row, cells) in labels.iter_rows_mut().enumerate() {
        // The power makes early labels commoner than late ones.
        let skewed = (random.random::<f64>().powf(1.5) * count as f64) as usize;
        let main = if row < count { row } else { skewed };
        for cell in cells[main - main % TOPIC..].iter_mut().take(TOPIC) {
            *cell = Some(random.random_bool(0.4));
        }
        cells[main] = Some(true);
        if random.random_bool(0.2) {
            cells[random.random_range(0..count)] = Some(true);
        }
    }
    labels
}

fn positives(cells: &[Option<bool>]) -> impl Iterator<Item = usize> {
    (0..cells.len()).filter(|&label| cells[label] == Some(true))
}

fn draw_measurements(
    labels: &Dense<Option<bool>>,
    features: usize,
    random: &mut ChaCha8Rng,
) -> Numbers {
    // Bell-shaped with variance 1, from arithmetic that is exact on every platform.
    let mut noise = || 2.0 * (0..3).map(|_| random.random::<f64>()).sum::<f64>() - 3.0;
    // Prototypes keep one length at any width, so wide data is no easier than narrow data.
    let strength = 4.0 / (features as f64).sqrt();
    let prototypes = Dense::from_fn(labels.cols(), features, |_, _| strength * noise());
    let mut rows = Dense::from_fn(labels.rows(), features, |_, _| noise());
    for (row, cells) in rows.iter_rows_mut().zip(labels.iter_rows()) {
        for label in positives(cells) {
            row.iter_mut().zip(prototypes.row(label)).for_each(|(x, shift)| *x += shift);
        }
        row.iter_mut().for_each(|x| *x = (*x * 1e6).round() / 1e6);
    }
    Numbers::Dense(rows)
}

fn draw_words(labels: &Dense<Option<bool>>, features: usize, random: &mut ChaCha8Rng) -> Numbers {
    // Narrow vocabularies get shorter rows, so that they stay sparse.
    let (own, stray) = ((features / 25).clamp(1, 5), (features / 20).min(25));
    let keywords = Dense::from_fn(labels.cols(), KEYWORDS.min(2 * own), |_, _| {
        random.random_range(0..features)
    });
    let (mut rows, mut words) = (Sparse::new(features), Vec::new());
    for cells in labels.iter_rows() {
        words.extend((0..stray).map(|_| random.random_range(0..features)));
        for label in positives(cells) {
            words.extend(
                (0..own).map(|_| keywords[(label, random.random_range(0..keywords.cols()))]),
            );
        }
        words.sort_unstable();
        words.dedup();
        rows.push_row(words.drain(..).map(|word| (word as u32, 1.0)));
    }
    Numbers::Sparse(rows)
}
