//! Joining numeric columns into one matrix, without widening or filling in more than it must.

use std::borrow::Cow;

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
    let in_place = |(at, column): (usize, &NumberColumn<'_>)| matches!(column, &NumberColumn::InMatrix(col) if col == at);
    if columns.len() == matrix.cols() && columns.iter().enumerate().all(in_place) {
        return matrix.into_owned();
    }
    let source = |column| match column {
        NumberColumn::InMatrix(col) => Source::Column(col),
        NumberColumn::Double(values) => Source::Values(values.into_owned()),
        own => Source::Values((0..rows).map(|row| own.get(row)).collect()),
    };
    matrix.rearranged(&columns.into_iter().map(source).collect::<Vec<_>>())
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
