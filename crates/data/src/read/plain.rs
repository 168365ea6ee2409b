//! The columns whose numbers need no interpreting: typed ones, and those that CSV spells plainly.
//!
//! They are nearly all cells of a large file, so CSV's are read once, row by row and in parallel.
//! Its words for yes and no are read in the same pass.

use std::borrow::Cow;

use mlc_formats::{Cell, Numbers, Table, Values};
use mlc_matrix::Dense;
use rayon::iter::Either;
use rayon::prelude::*;

use super::fields::Field;
use crate::number_columns::NumberColumn;
use crate::spelling::{bytes_yes_or_no, is_missing};
use crate::values::{could_be_grouped, plain};

/// Whole numbers from here on are codes, which a float might round.
const LONGEST_WHOLE: u64 = 1_000_000_000_000_000;

/// The numbers of the fields that hold nothing else.
pub(super) struct PlainNumbers<'t> {
    pub(super) matrix: Option<Cow<'t, Numbers>>,
    /// One for each field. A scattered column has its blanks, and only those, as NaN or absent.
    pub(super) columns: Vec<Option<NumberColumn<'t>>>,
    /// For each field that has only words for yes and no, its column of 1 and 0 in the matrix.
    pub(super) yes_no: Vec<Option<usize>>,
    /// Whether one of them has a point that can only be a decimal mark.
    pub(super) shows_point: bool,
}

impl<'t> PlainNumbers<'t> {
    /// Looks at the fields for which `is_wanted` holds.
    pub(super) fn read(table: &'t Table, fields: &[Field<'t>], is_wanted: &[bool]) -> Self {
        let typed =
            |(field, &is_wanted): (&Field<'t>, &bool)| is_wanted.then(|| typed(field)).flatten();
        let mut columns: Vec<_> =
            fields.par_iter().zip(is_wanted).with_min_len(16).map(typed).collect();
        let delimited = |(at, field): (usize, &Field<'_>)| match field.values() {
            Some(&Values::Delimited(col)) if is_wanted[at] => Some((at, col, first_look(field)?)),
            _ => None,
        };
        let (places, cols, start): (Vec<_>, Vec<_>, Vec<_>) =
            fields.iter().enumerate().filter_map(delimited).collect();
        let mut yes_no = vec![None; fields.len()];
        if cols.is_empty() {
            let matrix = table.block().map(|block| Cow::Borrowed(&**block));
            return Self { matrix, columns, yes_no, shows_point: false };
        }
        let (matrix, findings) = read_delimited(table, &cols, &start);
        for (slot, (&at, found)) in places.iter().zip(&findings).enumerate() {
            match found.yes_no {
                true => yes_no[at] = found.is_settled().then_some(slot),
                false => columns[at] = found.is_settled().then_some(NumberColumn::InMatrix(slot)),
            }
        }
        let shows_point = findings.iter().any(|found| found.decimal_point && !found.other);
        Self { matrix: Some(Cow::Owned(Numbers::Dense(matrix))), columns, yes_no, shows_point }
    }

    /// The values of a field, if it is plain. Of a scattered one, only those that are there.
    pub(super) fn values(&self, at: usize) -> Option<impl Iterator<Item = f64> + Clone> {
        Some(match self.columns[at].as_ref()? {
            NumberColumn::InMatrix(col) => {
                Either::Left(Either::Left(self.matrix.as_ref()?.column(*col)))
            }
            NumberColumn::Double(values) => Either::Left(Either::Right(values.iter().copied())),
            NumberColumn::Single(values) => {
                Either::Right(Either::Left(values.iter().map(|&x| x.into())))
            }
            NumberColumn::Scattered(entries) => {
                Either::Right(Either::Right(entries.iter().map(|entry| entry.1)))
            }
        })
    }

    /// Takes the column of a field, if it is plain or has only words for yes and no.
    pub(super) fn take(
        &mut self,
        at: usize,
        rows: usize,
        blank_is_zero: bool,
    ) -> Option<NumberColumn<'t>> {
        if let Some(col) = self.yes_no[at] {
            self.columns[at] = Some(NumberColumn::InMatrix(col));
        }
        let is_scattered = matches!(self.columns[at], Some(NumberColumn::Scattered(_)));
        if blank_is_zero && !is_scattered {
            let filled = self.values(at)?.map(|value| if value.is_nan() { 0.0 } else { value });
            return Some(NumberColumn::Double(filled.collect()));
        }
        Some(match self.columns[at].take()? {
            NumberColumn::Scattered(mut entries) if blank_is_zero => {
                entries.retain(|(_, value)| !value.is_nan());
                NumberColumn::Scattered(entries)
            }
            NumberColumn::Scattered(entries) => {
                let mut values = vec![f64::NAN; rows];
                entries.into_iter().for_each(|(row, value)| values[row as usize] = value);
                NumberColumn::Double(values.into())
            }
            column => column,
        })
    }
}

fn typed<'t>(field: &Field<'t>) -> Option<NumberColumn<'t>> {
    let number = |(row, cell): (usize, Cell<'_>)| match cell {
        Cell::Null => Some((row as u32, f64::NAN)),
        Cell::Int(whole) if whole.unsigned_abs() >= LONGEST_WHOLE => None,
        number => number.as_f64().filter(|number| number.is_finite()).map(|x| (row as u32, x)),
    };
    match field.values() {
        Some(&Values::Block { col, levels: None }) => Some(NumberColumn::InMatrix(col)),
        Some(Values::Block { .. } | Values::Delimited(_)) => None,
        Some(Values::F64(values)) => {
            (!values.iter().any(|x| x.is_infinite())).then_some(NumberColumn::Double(values.into()))
        }
        Some(Values::F32(values)) => {
            (!values.iter().any(|x| x.is_infinite())).then_some(NumberColumn::Single(values.into()))
        }
        Some(Values::Int(values)) => (values.iter().all(|x| x.unsigned_abs() < LONGEST_WHOLE))
            .then(|| NumberColumn::Double(values.iter().map(|&x| x as f64).collect())),
        _ if field.is_scattered() => {
            field.present().map(number).collect::<Option<_>>().map(NumberColumn::Scattered)
        }
        _ => field
            .present()
            .map(|cell| Some(number(cell)?.1))
            .collect::<Option<_>>()
            .map(NumberColumn::Double),
    }
}

/// How to read a column, if it starts with a plain number or with words for yes and no.
fn first_look(field: &Field<'_>) -> Option<Findings> {
    let cells = field.cells().take(100).map(Cell::into_text);
    let mut cells = cells.filter(|cell| !is_missing(cell)).peekable();
    if cells.peek().is_none_or(|cell| plain(cell.as_bytes(), cell.len()).is_some()) {
        return Some(Findings::default());
    }
    let yes_no = cells.all(|cell| bytes_yes_or_no(cell.as_bytes()).is_some());
    yes_no.then_some(Findings { yes_no, ..Findings::default() })
}

/// What reading a column as plain numbers came across.
#[derive(Clone, Copy, Default)]
struct Findings {
    /// Whether it is read as words for yes and no instead.
    yes_no: bool,
    /// A cell that is neither a plain number nor missing.
    other: bool,
    /// A point that can only be a decimal mark.
    decimal_point: bool,
    /// A point that might separate thousands.
    doubtful_point: bool,
}

impl Findings {
    fn is_settled(self) -> bool {
        !self.other && (self.decimal_point || !self.doubtful_point)
    }

    #[inline(always)]
    fn number(&mut self, text: &[u8], length: usize) -> Option<f64> {
        if length == 0 {
            return Some(f64::NAN);
        }
        if self.yes_no {
            return bytes_yes_or_no(&text[..length]).map(f64::from);
        }
        let (number, cell) = (plain(text, length)?, &text[..length]);
        if !self.decimal_point
            && cell.len() > 1
            && cell.iter().any(|byte| !byte.is_ascii_digit())
            && cell.contains(&b'.')
        {
            *(if could_be_grouped(cell) {
                &mut self.doubtful_point
            } else {
                &mut self.decimal_point
            }) = true;
        }
        Some(number)
    }

    /// A cell that was not a bare number: it may be one in quotes or spaces, or missing.
    #[cold]
    fn wrapped(&mut self, cell: &str) -> f64 {
        self.number(cell.as_bytes(), cell.len()).unwrap_or_else(|| {
            self.other = self.other || !is_missing(cell);
            f64::NAN
        })
    }
}

fn read_delimited(
    table: &Table,
    cols: &[usize],
    start: &[Findings],
) -> (Dense<f64>, Vec<Findings>) {
    const CELLS_PER_JOB: usize = 1 << 15;
    let mut matrix = Dense::zeros(table.rows(), cols.len());
    let rows_per_job = CELLS_PER_JOB.div_ceil(cols.len()).max(16);
    let read_piece = |(job, piece): (usize, &mut [f64])| {
        let mut findings = start.to_vec();
        for (row, numbers) in (job * rows_per_job..).zip(piece.chunks_mut(cols.len())) {
            let Some(raw) = table.raw_row(row) else { continue };
            for ((number, &col), found) in numbers.iter_mut().zip(cols).zip(&mut findings) {
                let (text, length) = raw.get(col);
                *number = (found.number(text, length))
                    .unwrap_or_else(|| found.wrapped(&table.cell(row, col).into_text()));
            }
        }
        findings
    };
    let merge = |mut all: Vec<Findings>, more: Vec<Findings>| {
        for (all, more) in all.iter_mut().zip(more) {
            all.other |= more.other;
            all.decimal_point |= more.decimal_point;
            all.doubtful_point |= more.doubtful_point;
        }
        all
    };
    let jobs = matrix.as_mut_slice().par_chunks_mut(rows_per_job * cols.len()).enumerate();
    let findings = jobs.map(read_piece).reduce(|| start.to_vec(), merge);
    (matrix, findings)
}
