//! Scaling the numeric columns, and filling their gaps with training means.

use mlc_matrix::{Dense, Rows, Sparse};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::Grid;

/// Up to this many non-binary columns among sparse ones are all taken for measurements.
const FEW_MEASURES: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scaling {
    /// One dense block.
    Standardised(Standardiser),
    /// A sparse block, whose zeros must stay zeros, perhaps after a dense one of measurements.
    Bounded(Bounds),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Standardiser {
    means: Vec<f64>,
    /// 0 marks a 0/1 column, which is left as it is.
    deviations: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Bounds {
    /// The largest magnitude of each column in which it exceeds 1.
    divisors: Listed,
    /// The scaled mean of each column in which it is not 0.
    means: Listed,
    /// The columns that are standardised apart, ascending. Divided by its largest value, a year or
    /// a price beside a bag of words would be all but constant.
    #[serde(default)]
    measures: Vec<usize>,
    #[serde(default)]
    standardiser: Standardiser,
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

/// Column statistics, over the cells that are not missing.
struct Totals {
    means: Vec<f64>,
    largest: Vec<f64>,
    missing: Vec<u32>,
    /// Whether any value is neither 0 nor 1.
    non_binary: Vec<bool>,
}

impl Totals {
    fn of(grid: &Grid) -> Self {
        let cols = grid.cols();
        let (mut means, mut largest) = (vec![0.0; cols], vec![0.0; cols]);
        let (mut missing, mut non_binary) = (vec![0; cols], vec![false; cols]);
        for row in 0..grid.rows() {
            grid.for_each_in_row(row, |col, value| {
                let known = if value.is_nan() { 0.0 } else { value };
                missing[col] += u32::from(value.is_nan());
                means[col] += known;
                largest[col] = if known.abs() > largest[col] { known.abs() } else { largest[col] };
                non_binary[col] |= (known != 0.0) & (known != 1.0);
            });
        }
        for (sum, &missing) in means.iter_mut().zip(&missing).filter(|(sum, _)| **sum != 0.0) {
            *sum /= (grid.rows() - missing as usize) as f64;
        }
        Self { means, largest, missing, non_binary }
    }
}

impl Scaling {
    pub(super) fn fit(grid: &Grid) -> Result<Self, Overflow> {
        let totals = Totals::of(grid);
        match totals.largest.iter().position(|&value| value > f32::MAX.into()) {
            Some(col) => Err(Overflow(col)),
            None if grid.is_mostly_zero() => Ok(Self::Bounded(Bounds::fit(grid, &totals))),
            None => Ok(Self::Standardised(Standardiser::fit(grid, totals))),
        }
    }

    /// Whether this could have been fitted on `width` columns.
    pub(super) fn fits(&self, width: usize) -> bool {
        match self {
            Self::Standardised(standardiser) => standardiser.fits(width),
            Self::Bounded(Bounds { divisors, means, measures, standardiser }) => {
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
    pub(super) fn apply(&self, grid: &Grid) -> Result<[Rows; 2], Overflow> {
        let (dense, sparse) = match self {
            Self::Standardised(standardiser) => (standardiser.apply(grid), Sparse::new(0)),
            Self::Bounded(bounds) => {
                (bounds.standardiser.apply(&select(grid, &bounds.measures)), bounds.apply(grid))
            }
        };
        let (_, indices, values) = sparse.parts();
        let feature = (first_not_finite(dense.as_slice()).map(|at| at % dense.cols()))
            .or_else(|| Some(dense.cols() + indices[first_not_finite(values)?] as usize));
        match feature.and_then(|feature| self.order(grid.cols()).nth(feature)) {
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

fn select(grid: &Grid, cols: &[usize]) -> Grid {
    Grid::Dense(Dense::from_fn(grid.rows(), cols.len(), |row, at| grid.get(row, cols[at])))
}

impl Standardiser {
    fn fit(grid: &Grid, Totals { means, largest, missing, non_binary }: Totals) -> Self {
        let (mut squares, mut cells) = (vec![0.0; grid.cols()], vec![0.0; grid.cols()]);
        for row in 0..grid.rows() {
            cells.fill(0.0);
            grid.for_each_in_row(row, |col, value| cells[col] = value);
            for ((square, value), mean) in squares.iter_mut().zip(&cells).zip(&means) {
                *square += if value.is_nan() { 0.0 } else { (value - mean).powi(2) };
            }
        }
        let deviation = |col: usize| {
            let deviation = (squares[col] / (grid.rows() - missing[col] as usize) as f64).sqrt();
            // Rounding gives a constant column a tiny deviation, which must not magnify anything.
            let constant = deviation <= 1e-12 * largest[col];
            match (non_binary[col], constant) {
                (false, _) => 0.0,
                (true, true) => largest[col].max(1.0),
                (true, false) => deviation,
            }
        };
        Self { deviations: (0..grid.cols()).map(deviation).collect(), means }
    }

    fn fits(&self, width: usize) -> bool {
        let is_sound = |list: &[f64]| list.len() == width && list.iter().all(|x| x.is_finite());
        is_sound(&self.means) && is_sound(&self.deviations)
    }

    fn apply(&self, grid: &Grid) -> Dense {
        let (centres, factors): (Vec<f64>, Vec<f64>) = (self.means.iter().zip(&self.deviations))
            .map(
                |(&mean, &deviation)| {
                    if deviation == 0.0 { (0.0, 1.0) } else { (mean, 1.0 / deviation) }
                },
            )
            .unzip();
        let scale = |col: usize, value: f64| {
            let value = if value.is_nan() { self.means[col] } else { value };
            ((value - centres[col]) * factors[col]) as f32
        };
        let zeros: Vec<f32> = (0..grid.cols()).map(|col| scale(col, 0.0)).collect();
        let mut rows = Dense::zeros(grid.rows(), grid.cols());
        rows.par_rows_mut().enumerate().for_each(|(row, cells)| {
            cells.copy_from_slice(&zeros);
            grid.for_each_in_row(row, |col, value| cells[col] = scale(col, value));
        });
        rows
    }
}

impl Bounds {
    fn fit(grid: &Grid, totals: &Totals) -> Self {
        let (mut divisors, mut means) = (Listed::default(), Listed::default());
        for (col, (&mean, &largest)) in totals.means.iter().zip(&totals.largest).enumerate() {
            if largest > 1.0 {
                divisors.push(col, largest);
            }
            if mean != 0.0 {
                means.push(col, mean / largest.max(1.0));
            }
        }
        let mut measures: Vec<usize> =
            (0..grid.cols()).filter(|&col| totals.non_binary[col]).collect();
        if measures.len() > FEW_MEASURES {
            let mut non_zero = vec![0_usize; grid.cols()];
            for row in 0..grid.rows() {
                grid.for_each_in_row(row, |col, value| non_zero[col] += usize::from(value != 0.0));
            }
            measures.retain(|&col| 10 * non_zero[col] > 9 * grid.rows());
        }
        let dense = select(grid, &measures);
        Self {
            divisors,
            means,
            measures,
            standardiser: Standardiser::fit(&dense, Totals::of(&dense)),
        }
    }

    fn apply(&self, grid: &Grid) -> Sparse {
        let Listed { columns, values } = &self.divisors;
        let mut divisors = vec![1.0; columns.iter().max().map_or(0, |&col| col as usize + 1)];
        columns.iter().zip(values).for_each(|(&col, &divisor)| divisors[col as usize] = divisor);
        let (mut rows, mut entries) = (Sparse::new(grid.cols() - self.measures.len()), Vec::new());
        for row in 0..grid.rows() {
            grid.for_each_in_row(row, |col, value| {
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
