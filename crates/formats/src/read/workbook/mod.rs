//! Workbooks: choosing a sheet, and finding the table on it.

mod cells;

use std::collections::BTreeSet;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Reader, SheetType, SheetVisible};

use self::cells::{Book, Row, read_rows};
use super::header::{self, Expected, Record, SAMPLE_ROWS, loosely};
use super::options::ReadOptions;
use crate::cell::Cell;
use crate::column::{Column, Values};
use crate::error::{Problem, ReadError, listed, quoted};
use crate::limits;
use crate::original::{Original, Placement};
use crate::table::Table;

/// A workbook's cells take several times the room of those of a CSV file.
const MOST_CELLS: usize = limits::DENSE_CELLS / 10;

pub(super) fn read(file: Arc<[u8]>, options: &ReadOptions) -> Result<Table, ReadError> {
    if let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(&file)) {
        let sizes =
            (0..archive.len()).map(|at| archive.by_index_raw(at).map_or(0, |part| part.size()));
        limits::check_bytes(sizes.fold(0, u64::saturating_add) as usize, limits::UNPACKED_BYTES)?;
    }
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(file.clone())).map_err(|_| {
        ReadError::new("this is no workbook, or it is damaged or has a password; if it is a zip archive, unpack it")
    })?;
    let expected = Expected::new(options);
    let (sheet, mut notes) = choose_sheet(&mut book, &expected, options)?;
    let (mut rows, unsaved) = read_rows(&mut book, &sheet, usize::MAX)?;
    let sample = sample(&rows);
    let at = header::find(&sample, &expected, options.no_header);
    let Some(&Record { line: top, .. }) = sample.get(at) else {
        return Err(ReadError::new(
            unsaved.unwrap_or_else(|| "there are no rows of data".to_owned()),
        ));
    };
    if !options.no_header {
        header::check(&sample[at..])?;
    }
    notes.extend((at > 0).then(|| header::title_note(top)));
    notes.extend(unsaved);
    rows.drain(..at);

    let mut cols = used_columns(&rows);
    if let (true, &[first, .., last]) = (options.no_header, &cols[..]) {
        cols = (first..=last).collect();
    }
    if options.keep_blank_rows {
        rows = with_blank_rows(rows)?;
    }
    limits::check("cells", rows.len().saturating_mul(cols.len()), MOST_CELLS)?;
    let mut names: Vec<String> = (1..=cols.len()).map(|number| number.to_string()).collect();
    if !options.no_header {
        let (header, before) = (rows.remove(0), rows.len());
        rows.retain(|row| row.cells.len() < 2 || row.cells != header.cells);
        notes.extend(header::repeats_note(before - rows.len()));
        names = spread(header, &cols).map(|name| name.trimmed().into_text().into_owned()).collect();
    }
    let lines: Vec<usize> = rows.iter().map(|row| row.line).collect();
    let mut columns: Vec<_> = cols.iter().map(|_| Vec::with_capacity(rows.len())).collect();
    for row in rows {
        columns.iter_mut().zip(spread(row, &cols)).for_each(|(column, cell)| column.push(cell));
    }
    let columns =
        names.into_iter().zip(columns).map(|(name, cells)| Column::new(name, Values::Cells(cells)));
    let table = Table::from_header(lines.len(), columns.collect());
    let header = (!options.no_header).then_some(top);
    let original = Original::Workbook(Placement { file, sheet, header, cols });
    Ok(Table { lines, notes, no_header: options.no_header, original, ..table })
}

fn used_columns(rows: &[Row]) -> Vec<usize> {
    let cols = rows.iter().flat_map(|row| &row.cells).map(|&(col, _)| col);
    BTreeSet::from_iter(cols).into_iter().collect()
}

/// `rows` with the blank ones that lie between them.
fn with_blank_rows(rows: Vec<Row>) -> Result<Vec<Row>, ReadError> {
    let mut all = Vec::<Row>::with_capacity(rows.len());
    for row in rows {
        limits::check("rows", row.line, limits::ROWS)?;
        let next = all.last().map_or(row.line, |last| last.line + 1);
        all.extend((next..row.line).map(|line| Row { line, cells: Vec::new() }));
        all.push(row);
    }
    Ok(all)
}

/// A row's cell in each of `cols`.
fn spread(row: Row, cols: &[usize]) -> impl Iterator<Item = Cell<'static>> {
    let mut cells = row.cells.into_iter().peekable();
    cols.iter().map(move |&col| cells.next_if(|&(at, _)| at == col).unwrap_or_default().1)
}

/// The first rows, as they would be in a CSV file.
fn sample(rows: &[Row]) -> Vec<Record<'static>> {
    let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
    let cols = used_columns(rows);
    let record = |&Row { line, ref cells }| {
        let cells = spread(Row { line, cells: cells.clone() }, &cols);
        Record { line, cells: cells.map(|cell| cell.trimmed().into_text()).collect() }
    };
    rows.iter().map(record).collect()
}

/// The sheet that was asked for, or else the visible one whose header has the most expected names.
fn choose_sheet(
    book: &mut Book,
    expected: &Expected,
    options: &ReadOptions,
) -> Result<(String, Vec<String>), ReadError> {
    let all = book.sheet_names();
    if let Some(wanted) = &options.sheet {
        let alike = || all.iter().find(|name| loosely(name) == loosely(wanted));
        let found = all.iter().find(|&name| name == wanted).or_else(alike);
        let missing =
            || format!("there is no sheet {}; the sheets are {}", quoted(wanted), listed(&all));
        return Ok((found.ok_or_else(|| ReadError::new(missing()))?.clone(), Vec::new()));
    }
    let shown = book.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let mut sheets: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    if let [only] = &sheets[..] {
        return Ok((only.clone(), Vec::new()));
    }
    let mut ranks = Vec::new();
    for name in &sheets {
        let sample = sample(&read_rows(book, name, SAMPLE_ROWS)?.0);
        let table = &sample[header::find(&sample, expected, options.no_header)..];
        let named = table.first().map_or(0, |top| expected.count_in(&top.cells));
        let width = table.first().map_or(0, Record::filled);
        ranks.push((table.len().min(2), named, width > 1));
    }
    let (best, mut ranks) = (ranks.iter().copied().max(), ranks.into_iter());
    sheets.retain(|_| ranks.next() == best);
    match &sheets[..] {
        _ if best.is_none_or(|(rows, ..)| rows == 0) => {
            Err(ReadError::new("there are no rows of data"))
        }
        [only] => Ok((only.clone(), vec![format!("read the sheet {}", quoted(only))])),
        _ => Err(ReadError::Content(None, Problem::WhichSheet { sheets })),
    }
}
