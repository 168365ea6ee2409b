//! A table's columns, with each value inside a JSON object as a column of its own.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use mlc_formats::{Cell, Table, Values};
use rayon::iter::Either;

use crate::names::match_names;

/// A column, or a value inside the objects or lists of one, such as `user.age`.
pub(super) struct Field<'t> {
    pub(super) name: Cow<'t, str>,
    table: &'t Table,
    store: Store<'t>,
}

enum Store<'t> {
    Column(usize),
    /// Rising rows, with their cells.
    Inner(Vec<(usize, Cell<'t>)>),
}

impl<'t> Field<'t> {
    pub(super) fn rows(&self) -> usize {
        self.table.rows()
    }

    /// How the table stores it, unless it lies inside another column.
    pub(super) fn values(&self) -> Option<&'t Values> {
        let Store::Column(col) = self.store else { return None };
        Some(&self.table.columns()[col].values)
    }

    /// The values that the file declares for it, and each row's position among them or NaN.
    pub(super) fn declared_codes(&self) -> Option<(&'t [String], impl Iterator<Item = f64>)> {
        let Values::Block { col, levels } = self.values()? else { return None };
        Some((levels.as_deref()?, self.table.block()?.column(*col)))
    }

    /// The name that the file gives it, if an earlier column has that name too.
    pub(super) fn repeated_name(&self) -> Option<&'t str> {
        let Store::Column(col) = self.store else { return None };
        self.table.repeats(col).map(|first| self.table.columns()[first].name.as_str())
    }

    /// Whether some rows lack its key.
    pub(super) fn is_scattered(&self) -> bool {
        self.present().len() < self.rows()
    }

    #[inline]
    pub(super) fn cell(&self, row: usize) -> Cell<'_> {
        match &self.store {
            Store::Column(col) => self.table.cell(row, *col),
            Store::Inner(cells) => (cells.binary_search_by_key(&row, |&(row, _)| row))
                .map_or(Cell::Null, |at| cells[at].1.borrowed()),
        }
    }

    /// The cell of every row.
    pub(super) fn cells(&self) -> impl ExactSizeIterator<Item = Cell<'_>> + Clone {
        (0..self.rows()).map(|row| self.cell(row))
    }

    /// Each row that has the key, with its cell.
    pub(super) fn present(&self) -> impl ExactSizeIterator<Item = (usize, Cell<'_>)> + Clone {
        match &self.store {
            Store::Column(col) => Either::Left(self.table.present(*col)),
            Store::Inner(cells) => {
                Either::Right(cells.iter().map(|(row, cell)| (*row, cell.borrowed())))
            }
        }
    }

    /// Each row that has a value, with its cell.
    pub(super) fn filled(&self) -> impl Iterator<Item = (usize, Cell<'_>)> + Clone {
        self.present().filter(|(_, cell)| !cell.is_null())
    }

    /// Up to `count` of the cells that have a value, spread over the column.
    pub(super) fn sample(&self, count: usize) -> Vec<Cell<'_>> {
        if self.is_scattered() {
            let step = self.present().len().div_ceil(count).max(1);
            return self.filled().step_by(step).map(|(_, cell)| cell).collect();
        }
        let step = self.rows().div_ceil(count).max(1);
        let first_filled = |start: usize| {
            let mut cells = (start..self.rows().min(start + step)).map(|row| self.cell(row));
            cells.find(|cell| !cell.is_null())
        };
        (0..self.rows()).step_by(step).filter_map(first_filled).collect()
    }

    fn has_objects(&self) -> bool {
        matches!(self.values(), None | Some(Values::Cells(_) | Values::Scattered { .. }))
            && self.present().any(|(_, cell)| matches!(cell, Cell::Object(_)))
    }

    /// A field for each key of its objects, after one for any cells that are not objects.
    fn children(&self) -> Vec<Self> {
        let (mut children, mut position) = (Vec::<Self>::new(), HashMap::default());
        let mut add = |key: Option<&str>, row: usize, cell: Cell<'t>| {
            let at = *position.entry(key.map(str::to_owned)).or_insert_with(|| {
                children.push(self.child(key, Vec::new()));
                children.len() - 1
            });
            if let Store::Inner(cells) = &mut children[at].store {
                // Of a key that an object repeats, the last value counts.
                cells.pop_if(|last| last.0 == row);
                cells.push((row, cell));
            }
        };
        for (row, cell) in self.filled() {
            match cell {
                Cell::Object(values) => {
                    values.iter().for_each(|(key, value)| add(Some(key), row, trimmed(value)));
                }
                other => add(None, row, other.into_owned()),
            }
        }
        children
    }

    fn child(&self, key: Option<&str>, cells: Vec<(usize, Cell<'t>)>) -> Self {
        let name =
            key.map_or_else(|| self.name.clone(), |key| format!("{}.{key}", self.name).into());
        Self { name, table: self.table, store: Store::Inner(cells) }
    }

    /// The field `name.index`, if this one's lists reach so far.
    fn item(&self, index: usize) -> Option<Self> {
        let item = |(row, cell): (usize, Cell<'_>)| match cell {
            Cell::Vector(values) => Some((row, Cell::float((*values.get(index)?).into()))),
            Cell::List(items) => Some((row, trimmed(items.get(index)?))),
            _ => None,
        };
        let cells: Vec<_> = self.present().filter_map(item).collect();
        (!cells.is_empty()).then(|| self.child(Some(&index.to_string()), cells))
    }
}

fn trimmed(cell: &Cell<'static>) -> Cell<'static> {
    match cell.as_str().map(str::trim) {
        Some("") => Cell::Null,
        Some(text) => text.to_owned().into(),
        None => cell.clone(),
    }
}

/// The fields of `table`. Objects are taken apart, unless their field is one of `whole`.
pub(super) fn fields<'t>(table: &'t Table, whole: &[&str]) -> Vec<Field<'t>> {
    fn add<'t>(field: Field<'t>, whole: &[&str], fields: &mut Vec<Field<'t>>) {
        if field.has_objects() && !match_names(whole, &[&field.name]).contains(&Some(0)) {
            field.children().into_iter().for_each(|child| add(child, whole, fields));
        } else {
            fields.push(field);
        }
    }
    let mut fields = Vec::with_capacity(table.columns().len());
    for (col, name) in table.names().enumerate() {
        add(Field { name: name.into(), table, store: Store::Column(col) }, whole, &mut fields);
    }
    fields
}

/// Takes apart each list of which `wanted` names an item, such as `embedding.0`.
pub(super) fn spread_lists<'a>(fields: &mut Vec<Field<'_>>, wanted: impl Iterator<Item = &'a str>) {
    let parents: HashSet<&str> = wanted
        .filter_map(|name| {
            name.rsplit_once('.').filter(|(_, index)| index.parse::<usize>().is_ok())
        })
        .map(|(parent, _)| parent)
        .collect();
    for at in (0..fields.len()).rev() {
        if parents.contains(&*fields[at].name) {
            let items: Vec<_> = (0..).map_while(|index| fields[at].item(index)).collect();
            if !items.is_empty() {
                fields.splice(at..=at, items);
            }
        }
    }
}

/// A cell as words to learn from. A list gives its items, with semicolons between them.
#[inline]
pub(super) fn text_of(cell: Cell<'_>) -> Cow<'_, str> {
    match cell {
        Cell::List(items) => {
            items.iter().map(Cell::to_string).collect::<Vec<_>>().join("; ").into()
        }
        Cell::Vector(values) => {
            values.iter().map(f32::to_string).collect::<Vec<_>>().join("; ").into()
        }
        other => other.into_text(),
    }
}
