//! Writing some rows of a file, with their cells as they were typed.

use std::path::Path;

use anyhow::Result;
use mlc::data::{Dataset, Labels, Note};
use mlc_formats::{Cell, Column, Format, Table, Values};

/// A file as cells, and as what they mean.
pub(super) struct SourceFile {
    pub(super) table: Table,
    pub(super) data: Dataset,
    pub(super) tag_separator: Option<String>,
}

impl SourceFile {
    /// The format, if it is one that people type in. The others hold only values.
    fn typed_format(&self) -> Option<Format> {
        self.table.format().filter(|&format| format.is_sheet() || format == Format::FastText)
    }

    pub(super) fn extension(&self) -> &'static str {
        match self.typed_format() {
            Some(Format::FastText) => "txt",
            typed => typed.unwrap_or_else(|| self.data.output_format()).extension(),
        }
    }

    /// Writes `rows` of the data set, with other `labels` if they are given.
    pub(super) fn write(
        &self,
        rows: &[usize],
        labels: Option<Labels>,
        path: &Path,
    ) -> Result<Vec<Note>> {
        let part = self.data.select_rows(rows);
        let relabelled = labels.map(|labels| part.with_labels(labels)).transpose()?;
        if let Some(format) = self.typed_format() {
            let mut sources: Vec<usize> =
                rows.iter().flat_map(|&row| self.data.source_rows(row).into_owned()).collect();
            sources.sort_unstable();
            let table = self.table.select_rows(&sources);
            let changed = match &relabelled {
                None => Some(Vec::new()),
                Some(new) => self.changed_columns(&table, &part, new, format),
            };
            if let Some(changed) = changed {
                return Ok(table.write_with(&changed, path)?.into_iter().map(Note::new).collect());
            }
        }
        let mut notes = relabelled.unwrap_or(part).write(path)?;
        notes.extend(self.typed_format().map(|_| {
            Note::new("to hide labels, the training rows were written anew from their values")
        }));
        Ok(notes)
    }

    /// The label columns of `table` with the labels of `new`. `None` if labels have no column or
    /// row of their own there, as in nested JSON or with a row for each tag.
    fn changed_columns(
        &self,
        table: &Table,
        old: &Dataset,
        new: &Dataset,
        format: Format,
    ) -> Option<Vec<Column>> {
        let mut columns = new.label_columns(format);
        let cols: Vec<usize> =
            columns.iter().map(|column| table.position(&column.name)).collect::<Option<_>>()?;
        if table.rows() != new.rows() {
            return None;
        }
        let (rows, names) = (|| 0..new.rows(), new.label_names());
        if columns.iter().map(|column| &column.name).eq(names) {
            for (label, column) in columns.iter_mut().enumerate() {
                let cell = |row| table.verbatim(row, cols[label]).into_owned();
                let is_hidden = |row| old.labels().get(row, label) != new.labels().get(row, label);
                // A hidden label is spelled as this column spells a no, be that a blank.
                let Some(no) = rows().find(|&row| old.labels().get(row, label) == Some(false))
                else {
                    continue;
                };
                column.values = Values::Cells(
                    rows().map(|row| cell(if is_hidden(row) { no } else { row })).collect(),
                );
            }
        } else if let (Some(separator), [column]) = (&self.tag_separator, &mut columns[..]) {
            let cell = |row| match new.labels().positives(row) {
                kept if kept == old.labels().positives(row) => {
                    table.verbatim(row, cols[0]).into_owned()
                }
                kept => Cell::from(
                    kept.iter()
                        .map(|&tag| &*names[tag as usize])
                        .collect::<Vec<_>>()
                        .join(separator),
                ),
            };
            column.values = Values::Cells(rows().map(cell).collect());
        }
        Some(columns)
    }
}
