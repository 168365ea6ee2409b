//! Joining numeric columns into one matrix, without widening or filling in more than it must.

use std::borrow::Cow;
use std::ops::Range;

use mlc_formats::{Numbers, Source};
use mlc_matrix::{Dense, Rows, Sparse};
use rayon::prelude::*;

/// One numeric column. NaN is a missing value.
#[derive(Clone, Debug)]
pub(crate) enum NumberColumn<'a> {
    /// This column of a matrix that is at hand.
    InMatrix(usize),
    Double(Cow<'a, [f64]>),
    Single(Cow<'a, [f32]>),
    /// Rising rows with their values. The other rows hold 0.
    Scattered(Vec<(u32, f64)>),
}

/// The matrix of `columns`. It is sparse if `matrix` is, or if a column is scattered.
pub(crate) fn join(
    rows: usize,
    matrix: Option<Cow<'_, Numbers>>,
    columns: Vec<NumberColumn<'_>>,
) -> Numbers {
    let Some(matrix) = matrix.filter(|matrix| matrix.cols() > 0) else {
        return join_own(rows, &columns);
    };
    let first = if let Some(&NumberColumn::InMatrix(first)) = columns.first() { first } else { 0 };
    let is_at = |(at, column): (usize, &NumberColumn<'_>)| matches!(column, &NumberColumn::InMatrix(col) if col == at);
    // Labels usually lie at one end, which leaves the features side by side.
    if (first..).zip(&columns).all(is_at) {
        return match columns.len() {
            all if all == matrix.cols() => matrix.into_owned(),
            width => column_range(&matrix, first..first + width),
        };
    }
    let source = |column| match column {
        NumberColumn::InMatrix(col) => Source::Column(col),
        NumberColumn::Double(values) => Source::Values(values.into_owned()),
        own => Source::Values((0..rows).map(|row| own.get(row)).collect()),
    };
    matrix.rearranged(&columns.into_iter().map(source).collect::<Vec<_>>())
}

/// The columns `cols` of `matrix`. A sparse one has zeros past its width.
pub(crate) fn column_range(matrix: &Numbers, cols: Range<usize>) -> Numbers {
    match matrix {
        Numbers::Sparse(sparse) => {
            let mut offsets = vec![0];
            let (mut indices, mut values) =
                (Vec::with_capacity(sparse.stored()), Vec::with_capacity(sparse.stored()));
            for (own_indices, own_values) in (0..sparse.rows()).map(|row| sparse.row(row)) {
                let place = |col: usize| own_indices.partition_point(|&own| (own as usize) < col);
                let kept = place(cols.start)..place(cols.end);
                indices
                    .extend(own_indices[kept.clone()].iter().map(|&col| col - cols.start as u32));
                values.extend_from_slice(&own_values[kept]);
                offsets.push(values.len());
            }
            let kept = Sparse::from_parts(cols.len(), offsets, indices, values);
            Numbers::Sparse(kept.expect("part of a sorted row is sorted"))
        }
        Numbers::Dense(dense) => {
            let mut kept = Dense::zeros(dense.rows(), cols.len());
            let copy = |(row, cells): (usize, &mut [f64])| {
                cells.copy_from_slice(&dense.row(row)[cols.clone()]);
            };
            kept.par_rows_mut().enumerate().for_each(copy);
            Numbers::Dense(kept)
        }
        Numbers::Single(_) => matrix.rearranged(&cols.map(Source::Column).collect::<Vec<_>>()),
    }
}

fn join_own(rows: usize, columns: &[NumberColumn<'_>]) -> Numbers {
    if columns.iter().any(|column| matches!(column, NumberColumn::Scattered(_))) {
        let mut transposed = Sparse::new(rows);
        for column in columns {
            match column {
                NumberColumn::Scattered(entries) => transposed.push_row(entries.iter().copied()),
                dense => transposed.push_row((0..rows).map(|row| (row as u32, dense.get(row)))),
            }
        }
        Numbers::Sparse(transposed.transposed())
    } else if !columns.is_empty()
        && columns.iter().all(|column| matches!(column, NumberColumn::Single(_)))
    {
        Numbers::Single(Rows::Dense(side_by_side(rows, columns, |value| value as f32)))
    } else {
        Numbers::Dense(side_by_side(rows, columns, |value| value))
    }
}

/// Works on bands of rows, so that both what it reads and what it writes stay in cache.
fn side_by_side<T: Copy + Default + Send>(
    rows: usize,
    columns: &[NumberColumn<'_>],
    narrow: impl Fn(f64) -> T + Sync,
) -> Dense<T> {
    const BAND: usize = 64;
    let (mut dense, width) = (Dense::zeros(rows, columns.len()), columns.len().max(1));
    dense.as_mut_slice().par_chunks_mut(BAND * width).enumerate().for_each(|(band, cells)| {
        for (col, column) in columns.iter().enumerate() {
            for (row, cell) in (band * BAND..).zip(cells[col..].iter_mut().step_by(width)) {
                *cell = narrow(column.get(row));
            }
        }
    });
    dense
}

impl NumberColumn<'_> {
    /// A cell of a column that holds its own values.
    #[inline]
    fn get(&self, row: usize) -> f64 {
        match self {
            Self::InMatrix(_) => f64::NAN,
            Self::Double(values) => values[row],
            Self::Single(values) => values[row].into(),
            Self::Scattered(entries) => {
                let found = entries.binary_search_by_key(&(row as u32), |&(row, _)| row);
                found.map_or(0.0, |at| entries[at].1)
            }
        }
    }
}
