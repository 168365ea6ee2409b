//! Which columns a file with named columns gets, and in which order.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::table::{Column, Unused, Words};
use crate::{Dataset, Format, limits};

#[derive(Clone, Copy)]
pub(super) enum Field {
    Column(Column),
    Label(usize),
    Tags,
}

pub(super) struct Fields<'a> {
    pub(super) fields: Vec<Field>,
    pub(super) names: Vec<Cow<'a, str>>,
}

impl<'a> Fields<'a> {
    /// Keeps the layout of the data's own file where it can, so that the same options read both.
    pub(super) fn new(data: &'a Dataset, format: Format, notes: &mut Vec<String>) -> Self {
        let (table, origin) = (&*data.table, &*data.origin);
        let is_ignored = |column| matches!(column, Column::Word(at) if matches!(table.words[at].content, Words::Unused(Unused::Ignored, _)));
        let columns = table.columns().into_iter().map(Field::Column);
        let as_tags = format != Format::Arff
            && origin.layout.tags.is_some()
            && (0..data.rows()).all(|row| is_known_alike(&data.labels.row(row)));
        let labels: Vec<_> = if as_tags {
            vec![Field::Tags]
        } else {
            (0..data.labels.cols()).map(Field::Label).collect()
        };
        let positions = &origin.label_positions;
        let mut fields: Vec<Field> = if format != Format::Arff && positions.len() == labels.len() {
            interleave(columns, labels, positions)
        } else if positions.first().is_some_and(|&first| first > 0) {
            columns.chain(labels).collect()
        } else {
            labels.into_iter().chain(columns).collect()
        };
        if data.format() != Some(format) {
            fields.retain(|&field| !matches!(field, Field::Column(column) if is_ignored(column)));
        }
        let mut names: Vec<Cow<'_, str>> = (fields.iter())
            .map(|&field| match field {
                Field::Column(column) => table.name(column),
                Field::Label(label) => data.label_names()[label].as_str().into(),
                Field::Tags => origin.layout.tags.as_deref().unwrap_or_default().into(),
            })
            .collect();
        if !as_tags {
            rename_clashes(&fields, &mut names, data.label_names(), notes);
        }
        Self { fields, names }
    }

    /// The option that reads the labels back, for a format that does not mark them.
    pub(super) fn label_option(&self) -> Option<String> {
        let is_label = |&at: &usize| !matches!(self.fields[at], Field::Column(_));
        let labels: Vec<usize> = (0..self.fields.len()).filter(is_label).collect();
        let (first, last, count) = (*labels.first()?, *labels.last()?, labels.len());
        Some(match self.fields[first] {
            Field::Tags => format!("--tags {}", self.names[first]),
            _ if last + 1 == count => format!("--labels first:{count}"),
            _ if first + count == self.fields.len() => format!("--labels last:{count}"),
            _ => format!(
                "--labels {}",
                labels.iter().map(|&at| &*self.names[at]).collect::<Vec<_>>().join(",")
            ),
        })
    }

    /// Prepares a format that writes every cell and does not mark its labels.
    pub(super) fn for_sheet(
        data: &'a Dataset,
        format: Format,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let fields = Self::new(data, format, notes);
        let cells = data.rows().saturating_mul(fields.fields.len());
        if cells > limits::DENSE_CELLS {
            return Err(format!(
                "it would have {cells} cells, mostly zeros; write ARFF or LIBSVM, which stay sparse"
            ));
        }
        let had_tags = data.origin.layout.tags.is_some();
        if data.origin.label_positions.is_empty()
            || data.format() == Some(Format::Arff)
            || had_tags != fields.has_tags()
        {
            notes.extend(
                fields.label_option().map(|option| format!("read the new file with {option}")),
            );
        }
        Ok(fields)
    }

    pub(super) fn has_tags(&self) -> bool {
        self.fields.iter().any(|field| matches!(field, Field::Tags))
    }
}

/// A list of tags cannot say that only some of a row's labels are unknown.
fn is_known_alike(row: &[Option<bool>]) -> bool {
    row.iter().all(Option::is_some) || row.iter().all(Option::is_none)
}

fn interleave(
    mut columns: impl Iterator<Item = Field>,
    labels: Vec<Field>,
    positions: &[usize],
) -> Vec<Field> {
    let mut fields = Vec::new();
    for (label, &position) in labels.into_iter().zip(positions) {
        fields.extend(columns.by_ref().take(position.saturating_sub(fields.len())));
        fields.push(label);
    }
    fields.extend(columns);
    fields
}

/// A tag may share its name with a column, but two columns may not.
fn rename_clashes(
    fields: &[Field],
    names: &mut [Cow<'_, str>],
    labels: &[String],
    notes: &mut Vec<String>,
) {
    let labels: HashSet<&str> = labels.iter().map(String::as_str).collect();
    for (at, field) in fields.iter().enumerate() {
        if matches!(field, Field::Column(_)) && labels.contains(&*names[at]) {
            let mut renamed = format!("{}_", names[at]);
            while names.iter().any(|name| *name == renamed) {
                renamed.push('_');
            }
            notes.push(format!(
                "column `{}` is now `{renamed}`, since a label has its name",
                names[at]
            ));
            names[at] = renamed.into();
        }
    }
}

/// The names of a row's positive labels, or `None` if its labels are unknown.
pub(super) fn tags_of(data: &Dataset, row: usize) -> Option<Vec<&str>> {
    let cells = &data.labels.row(row);
    let positive = data.label_names().iter().zip(cells).filter(|&(_, &cell)| cell == Some(true));
    cells.iter().any(Option::is_some).then(|| positive.map(|(name, _)| name.as_str()).collect())
}
