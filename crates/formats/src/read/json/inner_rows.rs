//! Files that are one JSON object around a whole table.

use crate::cell::Cell;
use crate::read::header::Expected;

pub(super) type Fields = [(String, Cell<'static>)];
type Rows = Vec<Vec<(String, Cell<'static>)>>;

/// The rows inside `fields`, unless these are a row themselves.
pub(super) fn inner_rows(fields: &Fields, expected: &Expected) -> Option<Rows> {
    by_number(fields).or_else(|| split(fields)).or_else(|| wrapped(fields, expected))
}

fn object<'a>(cell: &'a Cell<'static>) -> Option<&'a Fields> {
    if let Cell::Object(fields) = cell { Some(fields) } else { None }
}

fn list<'a>(cell: &'a Cell<'static>) -> Option<&'a [Cell<'static>]> {
    if let Cell::List(items) = cell { Some(items) } else { None }
}

fn keys(fields: &Fields) -> impl Iterator<Item = &String> {
    fields.iter().map(|(key, _)| key)
}

/// pandas' objects of objects, with the rows' numbers as the outer or the inner keys.
fn by_number(fields: &Fields) -> Option<Rows> {
    let is_numbered =
        |fields: &Fields| fields.len() > 1 && keys(fields).all(|key| key.parse::<i64>().is_ok());
    let inner: Vec<&Fields> = fields.iter().map(|(_, cell)| object(cell)).collect::<Option<_>>()?;
    let first = *inner.first()?;
    if is_numbered(first) && inner.iter().all(|column| keys(column).eq(keys(first))) {
        let row = |row: usize| {
            keys(fields).cloned().zip(inner.iter().map(|column| column[row].1.clone())).collect()
        };
        return Some((0..first.len()).map(row).collect());
    }
    is_numbered(fields).then(|| inner.iter().map(|row| row.to_vec()).collect())
}

/// pandas' `{"columns": [names], "index": […], "data": [[cells], …]}`.
fn split(fields: &Fields) -> Option<Rows> {
    let part = |name: &str| list(&fields.iter().find(|(key, _)| key == name)?.1);
    let (names, rows) = (part("columns")?, part("data")?);
    let row = |row| {
        let cells = list(row).filter(|cells| cells.len() == names.len())?;
        Some(names.iter().map(Cell::to_string).zip(cells.iter().cloned()).collect())
    };
    rows.iter().map(row).collect()
}

/// A web service's `{"total": 2, "items": [{…}, {…}]}`, if only the items have the expected names.
fn wrapped(fields: &Fields, expected: &Expected) -> Option<Rows> {
    let is_named = |fields: &Fields| expected.count_in(&keys(fields).collect::<Vec<_>>()) > 0;
    if is_named(fields) {
        return None;
    }
    fields.iter().find_map(|(_, cell)| {
        let rows: Vec<&Fields> = list(cell)?.iter().map(object).collect::<Option<_>>()?;
        rows.iter().any(|row| is_named(row)).then(|| rows.iter().map(|row| row.to_vec()).collect())
    })
}
