//! Reading a table's cells as its schema says. Nothing here guesses.

mod features;
mod label_columns;
mod tags;

use rayon::prelude::*;

use super::fields::Field;
use super::infer::Inferred;
use super::plain::PlainNumbers;
use crate::builder::{DatasetBuilder, Values};
use crate::dataset::Origin;
use crate::error::Fault;
use crate::hint::Note;
use crate::limits;
use crate::schema::{Column, ColumnKind, Schema};

pub(super) use self::tags::read_tags;

/// A builder with every column and label.
pub(super) fn apply<'t>(
    table: &'t mlc_formats::Table,
    fields: &[Field<'t>],
    mut plain: PlainNumbers<'t>,
    Inferred { mut schema, fields: places }: Inferred,
    trained: Option<&Schema>,
) -> Result<DatasetBuilder<'t>, Fault> {
    let (rows, columns) = (table.rows(), std::mem::take(&mut schema.columns));
    let bound =
        || columns.iter().zip(&places).map(|(column, at)| (column, at.map(|at| &fields[at])));
    check_size(rows, bound())?;
    let of_kind = |kind| {
        bound()
            .filter(|(column, _)| column.kind == kind)
            .filter_map(|(_, field)| field)
            .collect::<Vec<_>>()
    };
    let (label_fields, tag_fields) = (of_kind(ColumnKind::Label), of_kind(ColumnKind::Tags));

    let take = |(column, at): (&Column, &Option<usize>)| {
        at.filter(|_| column.kind.numeric_width() > 0)
            .and_then(|at| plain.take(at, rows, column.kind.blank_is_zero()))
    };
    let ready: Vec<_> = columns.iter().zip(&places).map(take).collect();
    // ARFF marks its missing values, and a trained encoder knows whether `NA` is one of its levels.
    let is_verbatim = |kind: &ColumnKind| {
        table.format() == Some(mlc_formats::Format::Arff)
            || trained.is_some() && *kind != ColumnKind::Text
    };
    let known = trained.map_or(&[][..], Schema::label_names);
    let read = |((column, at), ready): ((&Column, &Option<usize>), _)| match (ready, *at) {
        (Some(numbers), _) => Ok((Values::Numbers(numbers), None)),
        (None, Some(at)) => features::read(&fields[at], &column.kind, is_verbatim(&column.kind)),
        (None, None) => {
            let note = || {
                Note::new(format!(
                    "there is no column `{}`, so its dates count as missing",
                    column.name
                ))
            };
            Ok((
                features::blank(&column.kind, rows),
                matches!(column.kind, ColumnKind::Date(_)).then(note),
            ))
        }
    };
    let (labels, values) = rayon::join(
        || match tag_fields[..] {
            [] => label_columns::read(table, &label_fields, schema.has_ticks())
                .map(|labels| (None, labels)),
            _ => read_tags(&tag_fields, &schema.tags, known)
                .map(|(names, labels)| (Some(names), labels)),
        },
        || columns.par_iter().zip(&places).zip(ready).map(read).collect::<Vec<Result<_, Fault>>>(),
    );
    let (tag_names, labels) = labels?;

    let mut origin = Origin { labels_are_listed: tag_names.is_some(), ..Origin::default() };
    schema.labels = tag_names.unwrap_or(schema.labels);
    if schema.has_ticks() && !label_fields.is_empty() {
        origin.notes.push(Note::new(
            "hardly any label cell says no, so a blank beside a tick was read as no",
        ));
    }
    for (index, (column, field)) in
        bound().filter(|(column, _)| column.kind.numeric_width() > 0).enumerate()
    {
        if let (ColumnKind::YesNo { .. }, Some(field)) = (&column.kind, field) {
            origin.answers.insert(index, features::answer_words(field));
        }
    }
    let mut filled = Vec::with_capacity(columns.len());
    for (column, read) in columns.into_iter().zip(values) {
        let (values, note) = read?;
        origin.notes.extend(note);
        filled.push((column, values));
    }
    Ok(DatasetBuilder {
        schema,
        columns: filled,
        matrix: plain.matrix,
        labels: Some(labels),
        origin,
    })
}

/// Refuses a table whose few cells would take far more room as columns.
fn check_size<'a, 't: 'a>(
    rows: usize,
    columns: impl Iterator<Item = (&'a Column, Option<&'a Field<'t>>)>,
) -> Result<(), Fault> {
    let (mut optional, mut dense) = (0_usize, 0_usize);
    for (column, field) in columns {
        let stays_sparse = column.kind.blank_is_zero()
            || matches!(column.kind, ColumnKind::Label | ColumnKind::Tags);
        let is_in_block =
            matches!(field.and_then(Field::values), Some(mlc_formats::Values::Block { .. }));
        optional += usize::from(!stays_sparse && field.is_none_or(Field::is_scattered));
        dense = dense.saturating_add(match column.kind {
            ColumnKind::Vector { width } => width,
            _ => usize::from(!(stays_sparse || is_in_block && column.kind.numeric_width() > 0)),
        });
    }
    limits::check_cells(rows, optional, "keys that some rows lack", limits::OPTIONAL_CELLS)?;
    limits::check_cells(rows, dense, "columns", limits::DENSE_CELLS)
}
