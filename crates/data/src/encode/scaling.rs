//! Scaling the numeric block, and filling its gaps with training means.

use mlc_matrix::{Dense, Rows, Sparse};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::Grid;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scaling {
    /// A dense block. A deviation of 0 marks a 0/1 column, which is left as it is.
    Standardised { means: Vec<f64>, deviations: Vec<f64> },
    /// A sparse block, whose zeros must stay zeros.
    Bounded {
        /// The largest magnitude of each column in which it exceeds 1.
        divisors: Listed,
        /// The scaled mean of each column in which it is not 0.
        means: Listed,
    },
}

/// Values for some columns, which ascend. Most columns of a very wide block need none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Listed {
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
    missing: Vec<usize>,
}

impl Totals {
    fn of(grid: &Grid) -> Result<Self, Overflow> {
        let cols = grid.cols();
        let (mut means, mut largest, mut missing) =
            (vec![0.0; cols], vec![0.0; cols], vec![0; cols]);
        for row in 0..grid.rows() {
            grid.for_each_in_row(row, |col, value| {
                let known = if value.is_nan() { 0.0 } else { value };
                missing[col] += usize::from(value.is_nan());
                means[col] += known;
                largest[col] = if known.abs() > largest[col] { known.abs() } else { largest[col] };
            });
        }
        if let Some(col) = largest.iter().position(|&value| value > f32::MAX.into()) {
            return Err(Overflow(col));
        }
        for (sum, missing) in means.iter_mut().zip(&missing).filter(|(sum, _)| **sum != 0.0) {
            *sum /= (grid.rows() - missing) as f64;
        }
        Ok(Self { means, largest, missing })
    }
}

impl Scaling {
    pub(super) fn fit(grid: &Grid) -> Result<Self, Overflow> {
        let totals = Totals::of(grid)?;
        Ok(if grid.is_mostly_zero() {
            Self::bounded(&totals)
        } else {
            Self::standardised(grid, totals)
        })
    }

    fn bounded(totals: &Totals) -> Self {
        let (mut divisors, mut means) = (Listed::default(), Listed::default());
        for (col, (&mean, &largest)) in totals.means.iter().zip(&totals.largest).enumerate() {
            if largest > 1.0 {
                divisors.push(col, largest);
            }
            if mean != 0.0 {
                means.push(col, mean / largest.max(1.0));
            }
        }
        Self::Bounded { divisors, means }
    }

    fn standardised(grid: &Grid, Totals { means, largest, missing }: Totals) -> Self {
        let cols = grid.cols();
        let (mut squares, mut binary, mut cells) =
            (vec![0.0; cols], vec![true; cols], vec![0.0; cols]);
        for row in 0..grid.rows() {
            cells.fill(0.0);
            grid.for_each_in_row(row, |col, value| cells[col] = value);
            for (col, &value) in cells.iter().enumerate() {
                squares[col] += if value.is_nan() { 0.0 } else { (value - means[col]).powi(2) };
                binary[col] &= (value == 0.0) | (value == 1.0) | value.is_nan();
            }
        }
        let deviation = |col: usize| {
            let deviation = (squares[col] / (grid.rows() - missing[col]) as f64).sqrt();
            // Rounding gives a constant column a tiny deviation, which must not magnify anything.
            let constant = deviation <= 1e-10 * largest[col];
            match (binary[col], constant) {
                (true, _) => 0.0,
                (false, true) => largest[col].max(1.0),
                (false, false) => deviation,
            }
        };
        Self::Standardised { deviations: (0..cols).map(deviation).collect(), means }
    }

    pub(super) fn is_sparse(&self) -> bool {
        matches!(self, Self::Bounded { .. })
    }

    /// Whether this could have been fitted on `width` columns.
    pub(super) fn fits(&self, width: usize) -> bool {
        match self {
            Self::Standardised { means, deviations } => {
                [means, deviations].iter().all(|list| list.len() == width)
                    && means.iter().chain(deviations).all(|value| value.is_finite())
            }
            Self::Bounded { divisors, means } => {
                divisors.fits(width, |value| value >= 1.0) && means.fits(width, f32::is_finite)
            }
        }
    }

    pub(super) fn apply(&self, grid: &Grid) -> Result<Rows, Overflow> {
        let rows = match self {
            Self::Standardised { means, deviations } => {
                Rows::Dense(standardise(grid, means, deviations))
            }
            Self::Bounded { divisors, means } => Rows::Sparse(bound(grid, divisors, means)),
        };
        let mut overflow = None;
        if !rows.values().iter().fold(true, |finite, value| finite & value.is_finite()) {
            for row in 0..rows.rows() {
                rows.for_each_in_row(row, |col, value| {
                    overflow = overflow.or((!value.is_finite()).then_some(col));
                });
            }
        }
        overflow.map_or(Ok(rows), |col| Err(Overflow(col)))
    }
}

fn standardise(grid: &Grid, means: &[f64], deviations: &[f64]) -> Dense {
    let (centres, factors): (Vec<f64>, Vec<f64>) = (means.iter().zip(deviations))
        .map(
            |(&mean, &deviation)| {
                if deviation == 0.0 { (0.0, 1.0) } else { (mean, 1.0 / deviation) }
            },
        )
        .unzip();
    let scale = |col: usize, value: f64| {
        let value = if value.is_nan() { means[col] } else { value };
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

fn bound(grid: &Grid, divisors: &Listed, means: &Listed) -> Sparse {
    let mut by_column = vec![1.0; divisors.columns.iter().max().map_or(0, |&col| col as usize + 1)];
    for (&col, &divisor) in divisors.columns.iter().zip(&divisors.values) {
        by_column[col as usize] = divisor;
    }
    let (mut rows, mut entries) = (Sparse::new(grid.cols()), Vec::new());
    for row in 0..grid.rows() {
        grid.for_each_in_row(row, |col, value| {
            if value.is_nan() {
                entries.push((col as u32, means.get(col).unwrap_or(0.0)));
            } else if value != 0.0 {
                entries.push((col as u32, value as f32 / by_column.get(col).unwrap_or(&1.0)));
            }
        });
        rows.push_row(entries.drain(..));
    }
    rows
}
