//! The cells of one sheet.

use std::fmt::Display;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, DataRef, Reader, Sheets};
use jiff::civil::DateTime;

use crate::address::letters;
use crate::cell::Cell;
use crate::error::ReadError;
use crate::limits;

pub(super) type Book = Sheets<Cursor<Arc<[u8]>>>;

/// A row of a sheet, with the column of each cell that is not blank.
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: Vec<(usize, Cell<'static>)>,
}

fn unreadable(error: impl Display) -> ReadError {
    ReadError::new(format!("the workbook is damaged ({error})"))
}

/// The first `most` rows of a sheet that are not blank, and a note on any formulas without a value.
pub(super) fn read_rows(
    book: &mut Book,
    sheet: &str,
    most: usize,
) -> Result<(Vec<Row>, Option<String>), ReadError> {
    let (mut first_unsaved, mut unsaved) = (None, 0);
    let (mut rows, mut bytes) = (Vec::<Row>::new(), 0);
    let mut add = |(row, col): (usize, usize), value: Data| -> Result<bool, ReadError> {
        let cell = cell_of(value);
        if cell.borrowed().trimmed().is_null() {
            return Ok(true);
        }
        // Many cells can share one long text.
        bytes += size_of::<Cell<'_>>() + cell.as_str().map_or(0, str::len);
        limits::check_bytes(bytes, limits::UNPACKED_BYTES)?;
        let (line, count) = (row + 1, rows.len());
        match rows.last_mut() {
            Some(last)
                if last.line > line
                    || last.line == line && last.cells[last.cells.len() - 1].0 >= col =>
            {
                return Err(unreadable("its cells are out of order"));
            }
            Some(last) if last.line == line => last.cells.push((col, cell)),
            _ if count == most => return Ok(false),
            _ => rows.push(Row { line, cells: vec![(col, cell)] }),
        }
        Ok(true)
    };
    if let Sheets::Xlsx(book) = book {
        // One cell in a far corner would make the whole range enormous.
        let mut cells = book.worksheet_cells_reader(sheet).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            let (row, col) = (cell.pos.0 as usize, cell.pos.1 as usize);
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                first_unsaved.get_or_insert_with(|| format!("{}{}", letters(col), row + 1));
                unsaved += 1;
            }
            if !add((row, col), cell.value.into())? {
                break;
            }
        }
    } else {
        let range = book.worksheet_range(sheet).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, col, value) in range.used_cells() {
            if !add((top as usize + row, left as usize + col), value.clone())? {
                break;
            }
        }
    }
    Ok((rows, first_unsaved.map(|first| unsaved_note(&first, unsaved))))
}

/// Libraries such as openpyxl write formulas without calculating them.
fn unsaved_note(first: &str, count: usize) -> String {
    let formulas = match count {
        1 => format!("the formula in {first} has no saved value, and reads"),
        _ => format!("{count} formulas, the first in {first}, have no saved value, and read"),
    };
    format!("{formulas} as blank; open the workbook in a spreadsheet program and save it")
}

fn cell_of(value: Data) -> Cell<'static> {
    match value {
        Data::Empty | Data::Error(_) => Cell::Null,
        Data::Bool(value) => Cell::Bool(value),
        Data::Int(value) => Cell::Int(value),
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => Cell::Int(value as i64),
        Data::Float(value) => Cell::float(value),
        Data::DateTime(value) if value.is_duration() => Cell::float(value.as_f64()),
        Data::DateTime(value) => {
            let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
            let [month, day, hour, minute, second] =
                [month, day, hour, minute, second].map(|part| part as i8);
            match DateTime::new(
                year as i16,
                month,
                day,
                hour,
                minute,
                second,
                i32::from(milli) * 1_000_000,
            ) {
                Ok(date) if value.as_f64() < 1.0 => date.time().to_string().into(),
                Ok(date) => Cell::Date(date),
                Err(_) => Cell::float(value.as_f64()),
            }
        }
        Data::DateTimeIso(text) => text.parse().map_or_else(|_| text.into(), Cell::Date),
        Data::String(text) | Data::DurationIso(text) => text.into(),
    }
}
