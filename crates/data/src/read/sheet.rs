//! Named columns of cells that are still text, as CSV and JSON Lines give them.

use std::borrow::Cow;

use rayon::prelude::*;

use super::source::line_of;
use crate::error::Fault;
use crate::output::needs_apostrophe;
use crate::strings::Strings;

pub(super) struct Sheet<'a> {
    pub(super) names: Vec<String>,
    pub(super) text: Cow<'a, str>,
    /// For each row, where each cell starts in `text` and then where a further one would.
    /// One byte lies between a cell and the next.
    pub(super) bounds: Vec<u32>,
    pub(super) syntax: Syntax,
}

pub(super) enum Syntax {
    /// `text` is the file, with this separator between cells that may be in quotes.
    Delimited(u8),
    /// `text` holds bare values. Each row came from this line of the file.
    Json(Vec<usize>),
}

impl Sheet<'_> {
    pub(super) fn rows(&self) -> usize {
        self.bounds.len() / (self.names.len() + 1)
    }

    pub(super) fn separator(&self) -> char {
        match self.syntax {
            Syntax::Delimited(separator) => separator.into(),
            Syntax::Json(_) => ',',
        }
    }

    #[inline]
    pub(super) fn row_bounds(&self, row: usize) -> &[u32] {
        let length = self.names.len() + 1;
        &self.bounds[row * length..][..length]
    }

    /// A cell without its quotes and the space around it.
    #[inline(always)]
    pub(super) fn cell(&self, row: usize, col: usize) -> Cow<'_, str> {
        let raw = raw_cell(&self.text, self.row_bounds(row), col);
        match self.syntax {
            Syntax::Delimited(_) => unquote(raw),
            Syntax::Json(_) => trim(raw).into(),
        }
    }

    pub(super) fn column(&self, col: usize) -> Strings {
        self.columns(&[col]).remove(0)
    }

    /// Copies out whole columns. Each thread takes a share of them through the text in one pass.
    pub(super) fn columns(&self, cols: &[usize]) -> Vec<Strings> {
        let copy = |cols: &[usize]| {
            let empty = |_| Strings::with_capacity(self.rows());
            let mut columns: Vec<Strings> = cols.iter().map(empty).collect();
            for row in 0..self.rows() {
                columns
                    .iter_mut()
                    .zip(cols)
                    .for_each(|(cells, &col)| cells.push(&self.cell(row, col)));
            }
            columns
        };
        let share = cols.len().div_ceil(rayon::current_num_threads()).max(1);
        cols.par_chunks(share).flat_map_iter(copy).collect()
    }

    /// The physical line on which a row starts.
    pub(super) fn line(&self, row: usize) -> usize {
        match &self.syntax {
            Syntax::Delimited(_) => line_of(self.text.as_bytes(), self.row_bounds(row)[0] as usize),
            Syntax::Json(lines) => lines[row],
        }
    }

    pub(super) fn fault(&self, row: usize, message: impl Into<String>) -> Fault {
        Fault::at(self.line(row), message)
    }
}

#[inline]
pub(super) fn raw_cell<'a>(text: &'a str, bounds: &[u32], col: usize) -> &'a str {
    text.get(bounds[col] as usize..bounds[col + 1] as usize - 1).unwrap_or_default()
}

/// Whether a cell has no space at either end, as nearly all have.
#[inline]
fn is_trimmed(cell: &str) -> bool {
    let bytes = cell.as_bytes();
    bytes
        .first()
        .zip(bytes.last())
        .is_none_or(|(first, last)| first.is_ascii_graphic() && last.is_ascii_graphic())
}

#[inline]
fn trim(cell: &str) -> &str {
    if is_trimmed(cell) {
        return cell;
    }
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

#[inline(always)]
pub(super) fn unquote(raw: &str) -> Cow<'_, str> {
    if is_trimmed(raw) && !matches!(raw.bytes().next(), Some(b'"' | b'\'')) {
        raw.into()
    } else {
        unwrap_cell(raw)
    }
}

fn unwrap_cell(raw: &str) -> Cow<'_, str> {
    let cell = trim(raw);
    let Some(inner) = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return without_apostrophe(cell).into();
    };
    if memchr::memchr(b'"', inner.as_bytes()).is_none() {
        without_apostrophe(trim(inner)).into()
    } else if inner.split("\"\"").all(|piece| !piece.contains('"')) {
        without_apostrophe(trim(inner)).replace("\"\"", "\"").into()
    } else {
        cell.into()
    }
}

/// Undoes [`spreadsheet_safe`](crate::spreadsheet_safe).
fn without_apostrophe(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(cell)
}
