//! Scaling the numeric columns, and filling their gaps with training means.

use mlc_matrix::{Dense, Rows, Sparse};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::arrays::Visit;
use super::cells::{Cells, Totals};
use super::lexicon::Derived;
use super::support::SMALL_TABLE;

/// Up to this many non-binary columns among sparse ones are all taken for measurements.
const FEW_MEASURES: usize = 32;
/// The mean and deviation of fewer non-zero values would give them away.
const LEAST_VALUES: u32 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scaling {
    /// One dense block.
    Standardised(Standardiser),
    /// A sparse block, whose zeros must stay zeros, perhaps after a dense one of measurements.
    Bounded(Bounds),
}

impl Default for Scaling {
    fn default() -> Self {
        Self::Standardised(Standardiser::default())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Standardiser {
    means: Vec<f64>,
    /// 0 marks a 0/1 column, which is left as it is.
    deviations: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Bounds {
    /// The largest magnitude, rounded up, of each column in which it exceeds 1.
    divisors: Listed,
    /// The scaled mean of each column in which it is not 0.
    means: Listed,
    /// The columns that are standardised apart, ascending. Divided by its largest value, a year or
    /// a price beside a bag of words would be all but constant.
    #[serde(default)]
    measures: Vec<usize>,
    #[serde(default)]
    standardiser: Standardiser,
    /// The divisor of every column up to the last that has one.
    #[serde(skip)]
    all_divisors: Derived<Vec<f32>>,
}

/// Values for some columns, which ascend. Most columns of a very wide block need none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Listed {
    #[serde(with = "crate::packed")]
    columns: Vec<u32>,
    #[serde(with = "crate::packed")]
    values: Vec<f32>,
}

impl Listed {
    fn push(&mut self, col: usize, value: f64) {
        self.columns.push(col as u32);
        self.values.push(value as f32);
    }

    fn get(&self, col: usize) -> Option<f32> {
        self.columns.binary_search(&(col as u32)).ok().map(|at| self.values[at])
    }

    fn fits(&self, width: usize, allowed: impl Fn(f32) -> bool) -> bool {
        self.columns.len() == self.values.len()
            && self.columns.iter().all(|&col| (col as usize) < width)
            && self.values.iter().all(|&value| allowed(value))
    }
}

/// The column of a value that is too large for 32-bit arithmetic.
pub(super) struct Overflow(pub(super) usize);

/// The next of eight steps in each doubling, so that what is stored is no row's value.
fn rounded_up(magnitude: f64) -> f64 {
    ((8.0 * magnitude.log2()).ceil() / 8.0).exp2().min(f32::MAX.into())
}

fn would_reveal(total: &Totals, rows: usize) -> bool {
    total.non_binary && total.non_zero < LEAST_VALUES && rows >= SMALL_TABLE
}

impl Scaling {
    /// The first `inputs` columns decide between dense and sparse.
    pub(super) fn fit(totals: &[Totals], rows: usize, inputs: usize) -> Result<Self, Overflow> {
        if let Some(col) = totals.iter().position(|total| total.largest() > f32::MAX.into()) {
            return Err(Overflow(col));
        }
        let filled = totals[..inputs].iter().map(|total| (total.non_zero + total.gaps) as usize);
        Ok(if 4 * filled.sum::<usize>() < rows.saturating_mul(inputs) {
            Self::Bounded(Bounds::fit(totals, rows))
        } else {
            Self::Standardised(Standardiser::fit(totals.iter(), rows))
        })
    }

    pub(super) fn visit(&mut self, name: &str, visit: &mut Visit<'_>) {
        let standardiser = match self {
            Self::Standardised(standardiser) => standardiser,
            Self::Bounded(Bounds { divisors, means, standardiser, .. }) => {
                for (list, listed) in [("divisors", divisors), ("fills", means)] {
                    visit(format!("{name}.{list}.columns"), &mut listed.columns);
                    visit(format!("{name}.{list}.values"), &mut listed.values);
                }
                standardiser
            }
        };
        visit(format!("{name}.means"), &mut standardiser.means);
        visit(format!("{name}.deviations"), &mut standardiser.deviations);
    }

    /// Whether this could have been fitted on `width` columns.
    pub(super) fn fits(&self, width: usize) -> bool {
        match self {
            Self::Standardised(standardiser) => standardiser.fits(width),
            Self::Bounded(Bounds { divisors, means, measures, standardiser, .. }) => {
                divisors.fits(width, |value| value >= 1.0)
                    && means.fits(width, f32::is_finite)
                    && measures.is_sorted_by(|a, b| a < b)
                    && measures.last().is_none_or(|&last| last < width)
                    && standardiser.fits(measures.len())
            }
        }
    }

    /// How many columns make the dense block. The rest make the sparse one.
    pub(super) fn dense_width(&self) -> usize {
        match self {
            Self::Standardised(standardiser) => standardiser.means.len(),
            Self::Bounded(bounds) => bounds.measures.len(),
        }
    }

    /// The column behind each feature of the dense block and then of the sparse one.
    pub(super) fn order(&self, width: usize) -> impl Iterator<Item = usize> {
        let first: &[usize] = match self {
            Self::Standardised(_) => &[],
            Self::Bounded(bounds) => &bounds.measures,
        };
        first.iter().copied().chain((0..width).filter(|col| first.binary_search(col).is_err()))
    }

    /// The dense block and the sparse block. Either may have no columns.
    pub(super) fn apply(&self, cells: Cells<'_>) -> Result<[Rows; 2], Overflow> {
        let (dense, sparse) = match self {
            Self::Standardised(standardiser) => (standardiser.apply(cells), Sparse::new(0)),
            Self::Bounded(bounds) => (bounds.scale_measures(cells), bounds.apply(cells)),
        };
        let (_, indices, values) = sparse.parts();
        let feature = (first_not_finite(dense.as_slice()).map(|at| at % dense.cols()))
            .or_else(|| Some(dense.cols() + indices[first_not_finite(values)?] as usize));
        match feature.and_then(|feature| self.order(cells.cols()).nth(feature)) {
            Some(col) => Err(Overflow(col)),
            None => Ok([Rows::Dense(dense), Rows::Sparse(sparse)]),
        }
    }
}

fn first_not_finite(values: &[f32]) -> Option<usize> {
    // Without an early exit, the usual case vectorises.
    let all_finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
    if all_finite { None } else { values.iter().position(|value| !value.is_finite()) }
}

impl Standardiser {
    fn fit<'a>(totals: impl Iterator<Item = &'a Totals>, rows: usize) -> Self {
        let moments = |total: &Totals| match total.non_binary {
            false => (total.mean, 0.0),
            true if would_reveal(total, rows) => (0.0, rounded_up(total.largest())),
            true if total.is_constant() => (total.mean, total.largest().max(1.0)),
            true => (total.mean, total.deviation),
        };
        let (means, deviations) = totals.map(moments).unzip();
        Self { means, deviations }
    }

    fn fits(&self, width: usize) -> bool {
        let is_sound = |list: &[f64]| list.len() == width && list.iter().all(|x| x.is_finite());
        is_sound(&self.means) && is_sound(&self.deviations)
    }

    #[inline]
    fn scale(&self, col: usize, value: f64) -> f32 {
        let (mean, deviation) = (self.means[col], self.deviations[col]);
        let value = if value.is_nan() { mean } else { value };
        (if deviation == 0.0 { value } else { (value - mean) / deviation }) as f32
    }

    fn apply(&self, cells: Cells<'_>) -> Dense {
        let zeros: Vec<f32> = (0..cells.cols()).map(|col| self.scale(col, 0.0)).collect();
        let mut rows = Dense::zeros(cells.rows(), cells.cols());
        rows.par_rows_mut().enumerate().with_min_len(64).for_each(|(row, scaled)| {
            scaled.copy_from_slice(&zeros);
            cells.for_each_in_row(row, |col, value| scaled[col] = self.scale(col, value));
        });
        rows
    }
}

impl Bounds {
    fn fit(totals: &[Totals], rows: usize) -> Self {
        let (mut divisors, mut means) = (Listed::default(), Listed::default());
        for (col, total) in totals.iter().enumerate() {
            let divisor = if total.largest() > 1.0 { rounded_up(total.largest()) } else { 1.0 };
            if divisor > 1.0 {
                divisors.push(col, divisor);
            }
            if total.mean != 0.0 && !would_reveal(total, rows) {
                means.push(col, total.mean / divisor);
            }
        }
        let mut measures: Vec<usize> =
            (0..totals.len()).filter(|&col| totals[col].non_binary).collect();
        if measures.len() > FEW_MEASURES {
            measures
                .retain(|&col| 10 * (totals[col].non_zero + totals[col].gaps) as usize > 9 * rows);
        }
        let standardiser = Standardiser::fit(measures.iter().map(|&col| &totals[col]), rows);
        Self { divisors, means, measures, standardiser, all_divisors: Derived::default() }
    }

    fn scale_measures(&self, cells: Cells<'_>) -> Dense {
        Dense::from_fn(cells.rows(), self.measures.len(), |row, at| {
            self.standardiser.scale(at, cells.get(row, self.measures[at]))
        })
    }

    fn apply(&self, cells: Cells<'_>) -> Sparse {
        let divisors = self.all_divisors.get(|| {
            let Listed { columns, values } = &self.divisors;
            let mut all = vec![1.0; columns.iter().max().map_or(0, |&col| col as usize + 1)];
            columns.iter().zip(values).for_each(|(&col, &divisor)| all[col as usize] = divisor);
            all
        });
        let (mut rows, mut entries) = (Sparse::new(cells.cols() - self.measures.len()), Vec::new());
        for row in 0..cells.rows() {
            cells.for_each_in_row(row, |col, value| {
                if value != 0.0
                    && let Err(measures_before) = self.measures.binary_search(&col)
                {
                    let scaled = match value {
                        _ if value.is_nan() => self.means.get(col).unwrap_or(0.0),
                        _ => value as f32 / divisors.get(col).unwrap_or(&1.0),
                    };
                    entries.push(((col - measures_before) as u32, scaled));
                }
            });
            rows.push_row(entries.drain(..));
        }
        rows
    }
}
