//! Dot products of many queries with one fixed set of rows.

use std::ops::Range;

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use crate::linalg::{self, Write};
use crate::{Dense, Rows, Sparse, chunk_len};

/// Rows laid out for taking dot products with blocks of other rows.
#[derive(Debug)]
pub struct Dots<'a>(Targets<'a>);

#[derive(Debug)]
enum Targets<'a> {
    Dense(&'a Dense),
    /// For each column, the rows that use it: a query touches only rows it shares a column with.
    Inverted(Sparse),
    Sparse(&'a Sparse),
}

impl<'a> Dots<'a> {
    /// Prepares `targets`, in time linear in their stored values.
    pub fn with(targets: &'a Rows) -> Self {
        Self(match targets {
            Rows::Dense(x) => Targets::Dense(x),
            Rows::Sparse(x) => Targets::Inverted(x.transposed()),
        })
    }

    /// [`Self::with`], for this many queries in all. Very few do not repay any preparation.
    pub fn for_queries(targets: &'a Rows, queries: usize) -> Self {
        match targets {
            Rows::Sparse(x) if queries < 4 => Self(Targets::Sparse(x)),
            _ => Self::with(targets),
        }
    }

    /// `out += queries[rows] · targetsᵀ`, row-major, on this thread.
    pub fn add(&self, queries: &Rows, rows: Range<usize>, out: &mut [f32]) {
        match (&self.0, queries) {
            (Targets::Dense(targets), Rows::Dense(x)) => {
                dense_dots(x.view().subrows(rows.start, rows.len()), targets, out);
            }
            (Targets::Dense(targets), Rows::Sparse(x)) => {
                let block = x.select_rows(&rows.collect::<Vec<_>>()).to_dense();
                dense_dots(block.view(), targets, out);
            }
            (Targets::Sparse(targets), _) => {
                assert_eq!(queries.cols(), targets.cols(), "widths differ");
                assert_eq!(out.len(), rows.len() * targets.rows(), "`out` has the wrong shape");
                for (row, out) in rows.zip(out.chunks_exact_mut(targets.rows().max(1))) {
                    let mut query = vec![0.0; targets.cols()];
                    queries.for_each_in_row(row, |col, value| query[col] = value);
                    for (target, out) in out.iter_mut().enumerate() {
                        let add = |sum, (col, value): (u32, f32)| sum + query[col as usize] * value;
                        *out = targets.entries(target).fold(*out, add);
                    }
                }
            }
            (Targets::Inverted(by_column), _) => {
                assert_eq!(queries.cols(), by_column.rows(), "widths differ");
                assert_eq!(out.len(), rows.len() * by_column.cols(), "`out` has the wrong shape");
                for (row, out) in rows.zip(out.chunks_exact_mut(by_column.cols().max(1))) {
                    queries.for_each_in_row(row, |col, query| {
                        for (target, value) in by_column.entries(col) {
                            out[target as usize] += query * value;
                        }
                    });
                }
            }
        }
    }
}

fn dense_dots(queries: MatRef<'_, f32>, targets: &Dense, out: &mut [f32]) {
    let out = MatMut::from_row_major_slice_mut(out, queries.nrows(), targets.rows());
    linalg::matmul_serial(out, Write::Add, queries, targets.view().transpose());
}

impl Rows {
    /// `self · otherᵀ`: the dot product of each row with each of `other`'s, in parallel.
    pub fn dot_rows(&self, other: &Self) -> Dense {
        let (dots, width) = (Dots::with(other), other.rows().max(1));
        let mut out = Dense::zeros(self.rows(), other.rows());
        let chunk = chunk_len(self.rows(), 256);
        out.as_mut_slice().par_chunks_mut(chunk * width).enumerate().for_each(|(index, out)| {
            dots.add(self, index * chunk..index * chunk + out.len() / width, out);
        });
        out
    }
}
