//! A data set as a table for a format with named columns.

use std::sync::Arc;

use foldhash::HashSet;
use mlc_formats::{Cell, Column, Declared, Format, Source, Table, Values};

use super::labels::{label_cells, tag_cells};
use crate::cells::columns_of;
use crate::dataset::{Dataset, Stored};
use crate::error::Error;
use crate::hint::{Hint, Note, OptionName};
use crate::limits;
use crate::schema::{ColumnKind, Unused};
use crate::typed_table::Category;

/// Keeps the layout of the data's own file where it can, so that the same options read both.
pub(super) fn table(data: &Dataset, format: Format, notes: &mut Vec<Note>) -> Result<Table, Error> {
    let (schema, labels) = (data.schema(), data.labels());
    // A list of tags cannot say that only some of a row's labels are unknown.
    let is_known_alike = |row| [0, labels.cols()].contains(&labels.unknown_in_row(row));
    let own_tags = schema.names_of(&ColumnKind::Tags).next();
    let tags = own_tags.or((format == Format::FastText).then_some("labels"));
    let tags = tags.filter(|_| format != Format::Arff && (0..data.rows()).all(is_known_alike));
    check_size(data, format, tags.is_some())?;

    let keeps_ignored = data.format() == Some(format);
    let is_kept = |kind: &ColumnKind| keeps_ignored || *kind != ColumnKind::Unused(Unused::Ignored);
    let kept = columns_of(data).into_iter().filter(|(_, column, _)| is_kept(&column.kind));
    let mut columns: Vec<(usize, Column)> = kept.map(|(at, _, column)| (at, column)).collect();
    let mut block = Block { width: data.table.numbers.cols(), added: Vec::new() };
    let label_columns: Vec<Column> = match tags {
        Some(name) => vec![Column::new(name, tag_cells(data, format))],
        None => {
            rename_clashes(&mut columns, data.label_names(), notes);
            let values = |label| match format {
                Format::Arff => block.add_label(data, label),
                _ => label_cells(data, label, format),
            };
            data.label_names()
                .iter()
                .zip((0..).map(values))
                .map(|(name, values)| Column::new(name, values))
                .collect()
        }
    };
    let stored: Vec<_> = data.columns().map(|(_, stored)| stored).collect();
    for (at, column) in &mut columns {
        match (&stored[*at], format) {
            (Stored::Category(category), Format::Arff) => {
                column.values = block.add_category(category);
            }
            (Stored::Numbers(cols), Format::Jsonl | Format::Parquet)
                if data.origin.answers.contains_key(&cols.start) =>
            {
                let answer = |x: f64| if x.is_nan() { Cell::Null } else { Cell::Bool(x == 1.0) };
                column.values =
                    Values::Cells(data.table.numbers.column(cols.start).map(answer).collect());
            }
            _ => {}
        }
    }

    let places: Vec<usize> =
        (0..stored.len()).filter(|&at| matches!(stored[at], Stored::Labels)).collect();
    let keeps_places = format != Format::Arff && places.len() == label_columns.len();
    let edge = if places.first().is_some_and(|&first| first > 0) { usize::MAX } else { 0 };
    let place = |label: usize| if keeps_places { places[label] } else { edge };
    let mut all: Vec<_> = label_columns
        .into_iter()
        .enumerate()
        .map(|(label, column)| (place(label), true, column))
        .collect();
    all.extend(columns.into_iter().map(|(at, column)| (at, false, column)));
    all.sort_by_key(|&(at, ..)| at);
    let marked: Vec<usize> = (0..all.len()).filter(|&col| all[col].1).collect();
    let columns: Vec<Column> = all.into_iter().map(|(.., column)| column).collect();

    let was_named =
        !places.is_empty() && schema.headerless.is_none() && data.format() != Some(Format::Arff);
    let is_marked = matches!(format, Format::Arff | Format::FastText);
    if !is_marked && (!was_named || own_tags != tags || data.format() == Some(Format::FastText)) {
        notes.extend(reading_note(&columns, &marked, tags));
    }
    let declared = match marked[..] {
        [col] if tags.is_some() => Declared::Tags(col),
        _ => Declared::Columns(marked),
    };
    let numbers = match block.added.is_empty() {
        true => data.table.numbers.clone(),
        false => {
            let own = (0..data.table.numbers.cols()).map(Source::Column);
            data.table.numbers.rearranged(&own.chain(block.added).collect::<Vec<_>>())
        }
    };
    Ok(Table::with_block(data.rows(), columns, Arc::new(numbers), declared)?)
}

fn check_size(data: &Dataset, format: Format, as_tags: bool) -> Result<(), Error> {
    let numbers = if format == Format::Arff { 0 } else { data.table.numbers.cols() };
    let cells = data.rows().saturating_mul(numbers + if as_tags { 1 } else { data.labels.cols() });
    if cells > limits::DENSE_CELLS {
        let reason = format!("it would have {cells} cells, mostly zeros; LIBSVM stays sparse");
        return Err(Error::Unwritable { format, reason });
    }
    Ok(())
}

/// ARFF's nominal attributes, which follow the data set's numbers in the table's block.
struct Block {
    width: usize,
    added: Vec<Source>,
}

impl Block {
    fn add(&mut self, levels: Arc<[String]>, codes: impl Iterator<Item = Option<u32>>) -> Values {
        self.added
            .push(Source::Values(codes.map(|code| code.map_or(f64::NAN, f64::from)).collect()));
        self.width += 1;
        Values::Block { col: self.width - 1, levels: Some(levels) }
    }

    fn add_label(&mut self, data: &Dataset, label: usize) -> Values {
        let codes = (0..data.rows()).map(|row| data.labels.get(row, label).map(u32::from));
        self.add(["0", "1"].map(String::from).into(), codes)
    }

    fn add_category(&mut self, category: &Category) -> Values {
        let codes = category.codes.iter().map(|&code| (code != Category::MISSING).then_some(code));
        self.add(category.levels.iter().map(String::from).collect(), codes)
    }
}

/// A tag may share its name with a column, but two columns may not.
fn rename_clashes(columns: &mut [(usize, Column)], labels: &[String], notes: &mut Vec<Note>) {
    let labels: HashSet<&String> = labels.iter().collect();
    for at in 0..columns.len() {
        if labels.contains(&columns[at].1.name) {
            let mut renamed = format!("{}_", columns[at].1.name);
            while labels.contains(&renamed)
                || columns.iter().any(|(_, other)| other.name == renamed)
            {
                renamed.push('_');
            }
            let name = std::mem::replace(&mut columns[at].1.name, renamed.clone());
            notes.push(Note::new(format!(
                "column `{name}` is now `{renamed}`, since a label has its name"
            )));
        }
    }
}

/// How to read the `marked` columns back as labels.
fn reading_note(columns: &[Column], marked: &[usize], tags: Option<&str>) -> Option<Note> {
    let (first, last, count) = (*marked.first()?, *marked.last()?, marked.len());
    let (option, value) = match tags {
        Some(name) => (OptionName::Tags, name.to_owned()),
        None if last + 1 == count => (OptionName::Labels, format!("first:{count}")),
        None if first + count == columns.len() => (OptionName::Labels, format!("last:{count}")),
        None => (
            OptionName::Labels,
            marked.iter().map(|&col| &*columns[col].name).collect::<Vec<_>>().join(","),
        ),
    };
    Some(
        Note::new("the new file does not mark its labels")
            .with_hint(Hint::new("to read it", option).with_value(value)),
    )
}
