//! From the residuals of one fit to those of the fits without each group of rows.
//!
//! With `H` the matrix that maps targets to fitted values and `r` the residuals, a group `S` has
//! the held-out residuals `((I − H)[S, S])⁻¹ r[S]`.

use mlc_matrix::linalg::{self, Cholesky};
use mlc_matrix::{Dense, simd};
use rayon::prelude::*;

use crate::error::check_cancel;
use crate::{Cancel, Error};

/// Groups are gathered into batches of about this many rows, which keeps the products efficient.
const BATCH_ROWS: usize = 192;

/// How a system gives `I − H`, up to the factor that its residuals also have.
#[derive(Clone, Copy)]
pub(super) enum Slack {
    /// The dot products of the rows' factors.
    Products,
    /// The identity less those.
    Complement,
}

/// For each group, its rows and the inverse of its block of `I − H`.
#[derive(Debug)]
pub(super) struct LeaveOut(Vec<(Vec<usize>, Dense)>);

impl LeaveOut {
    /// `factors(rows)` gives a vector for each of those rows, as `slack` describes.
    pub(super) fn new(
        groups: &[u32],
        slack: Slack,
        cancel: Cancel<'_>,
        factors: impl Fn(&[usize]) -> Dense + Sync,
    ) -> Result<Self, Error> {
        let invert_batch = |batch: Vec<Vec<usize>>| {
            check_cancel(cancel)?;
            let (factors, mut first) = (factors(&batch.concat()), 0);
            let invert_group = |rows: Vec<usize>| {
                first += rows.len();
                let inverse = invert(&factors, first - rows.len(), rows.len(), slack)?;
                Ok((rows, inverse))
            };
            batch.into_iter().map(invert_group).collect::<Result<Vec<_>, Error>>()
        };
        let batches = batches(groups).into_par_iter().with_max_len(1).map(invert_batch);
        Ok(Self(batches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()))
    }

    /// The held-out predictions.
    pub(super) fn predictions(&self, targets: &Dense, residuals: &Dense) -> Dense {
        let mut predictions = targets.clone();
        for (rows, inverse) in &self.0 {
            for (&row, weights) in rows.iter().zip(inverse.iter_rows()) {
                for (&other, &weight) in rows.iter().zip(weights) {
                    simd::axpy(predictions.row_mut(row), -weight, residuals.row(other));
                }
            }
        }
        predictions
    }
}

/// The groups' rows, ordered by their first.
fn batches(groups: &[u32]) -> Vec<Vec<Vec<usize>>> {
    let mut rows: Vec<usize> = (0..groups.len()).collect();
    rows.sort_by_key(|&row| groups[row]);
    let mut members: Vec<&[usize]> = rows.chunk_by(|&a, &b| groups[a] == groups[b]).collect();
    members.sort_unstable_by_key(|rows| rows[0]);
    let (mut batches, mut batch, mut size) = (Vec::new(), Vec::new(), 0);
    for rows in members {
        if size >= BATCH_ROWS {
            batches.push(std::mem::take(&mut batch));
            size = 0;
        }
        size += rows.len();
        batch.push(rows.to_vec());
    }
    batches.push(batch);
    batches
}

fn invert(factors: &Dense, first: usize, size: usize, slack: Slack) -> Result<Dense, Error> {
    // Rounding can take a leverage past 1.
    const LEAST_SLACK: f32 = 1e-3;
    let cell = |product: f32, diagonal: bool| match (slack, diagonal) {
        (Slack::Products, _) => product,
        (Slack::Complement, true) => (1.0 - product).max(LEAST_SLACK),
        (Slack::Complement, false) => -product * (1.0 - LEAST_SLACK),
    };
    if size == 1 {
        let own = factors.row(first);
        return Ok(Dense::filled(1, 1, cell(simd::dot(own, own), true).recip()));
    }
    let products = linalg::gram(factors.view().subrows(first, size));
    let block = Dense::from_fn(size, size, |i, j| cell(products[(i, j)], i == j));
    let factor = Cholesky::new(block).map_err(|_| Error::NotFinite)?;
    Ok(factor.solve(&Dense::from_fn(size, size, |i, j| f32::from(i == j))))
}
