//! A data set's shape and label statistics, and what each column is taken for.

use foldhash::HashSet;
use mlc_formats::{Format, counted};
use serde::Serialize;

use crate::column_group::ColumnGroup;
use crate::dataset::{Dataset, Stored};
use crate::encode::merged_levels;
use crate::hint::Note;
use crate::schema::{ColumnKind, Unused};
use crate::typed_table::Category;

/// The shape and label statistics of a [`Dataset`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The format of the file, if the data came from one.
    pub format: Option<Format>,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns that are learned from, before any encoding.
    pub features: usize,
    /// The name of each label.
    pub labels: Vec<String>,
    /// The number of positive rows of each label.
    pub label_counts: Vec<usize>,
    /// The number of unknown label cells.
    pub unknown_labels: usize,
    /// The number of missing cells outside the labels.
    pub missing_values: usize,
    /// The mean number of positive labels per row (label cardinality), leaving out untagged rows.
    pub labels_per_row: f64,
    /// The number of different sets of positive labels.
    pub label_sets: usize,
    /// The number of rows whose labels are all unknown.
    pub untagged_rows: usize,
    /// The number of rows with known labels, none of them positive.
    pub negative_rows: usize,
    /// The name of the id column.
    pub id: Option<String>,
    /// How the columns were read.
    pub columns: Vec<ColumnGroup>,
    /// See [`Dataset::notes`].
    pub notes: Vec<Note>,
}

impl Dataset {
    /// Counts rows, features and labels, and says how each column was read.
    pub fn summary(&self) -> Summary {
        let (schema, labels) = (self.schema(), self.labels());
        let tagged = labels.labelled_rows();
        let sets: HashSet<&[u32]> = tagged.iter().map(|&row| labels.positives(row)).collect();
        Summary {
            format: self.format(),
            rows: self.rows(),
            features: schema.features().map(|column| column.names().len()).sum(),
            labels: self.label_names().to_vec(),
            label_counts: labels.counts().iter().map(|count| count.yes).collect(),
            unknown_labels: labels.unknown_cells(),
            missing_values: self.missing_values(),
            labels_per_row: labels.positive_cells() as f64 / tagged.len().max(1) as f64,
            label_sets: sets.len(),
            untagged_rows: self.rows() - tagged.len(),
            negative_rows: tagged.iter().filter(|&&row| labels.positives(row).is_empty()).count(),
            id: self.id_column().map(str::to_owned),
            columns: self.column_groups(),
            notes: self.notes().to_vec(),
        }
    }

    fn missing_values(&self) -> usize {
        let others = self.columns().map(|(column, stored)| match stored {
            _ if matches!(column.kind, ColumnKind::Unused(Unused::Ignored | Unused::Output)) => 0,
            Stored::Category(category) => {
                category.codes.iter().filter(|&&code| code == Category::MISSING).count()
            }
            Stored::Text(cells) => cells.iter().filter(|cell| cell.is_empty()).count(),
            Stored::Dates(dates) => dates.iter().filter(|date| date.is_nan()).count(),
            Stored::Vectors(vectors) => {
                vectors.iter_rows().filter(|row| row.iter().all(|x| x.is_nan())).count()
            }
            Stored::Numbers(_) | Stored::Labels => 0,
        });
        self.table.numbers.count_stored(f64::is_nan) + others.sum::<usize>()
    }

    /// The features in the file's order, the columns that are not used, and the labels.
    fn column_groups(&self) -> Vec<ColumnGroup> {
        let (mut groups, mut named) = (Vec::new(), Vec::new());
        for (column, stored) in self.columns().filter(|(column, _)| column.kind.is_feature()) {
            match (&column.kind, stored) {
                (ColumnKind::Matrix { .. }, _) => {
                    groups.extend(ColumnGroup::new("number", column.names()));
                }
                (_, Stored::Category(category)) => {
                    let values = counted(merged_levels(category).len(), "value");
                    named.push((format!("category of {values}"), column.name.as_str()));
                }
                (kind, _) => named.push((kind.to_string(), column.name.as_str())),
            }
        }
        groups.extend(ColumnGroup::by_kind(named.into_iter()));
        let schema = self.schema();
        let tags = match (schema.tags.positions, &schema.tags.separators[..]) {
            (Some(_), _) => "a 0 or a 1 for each label".to_owned(),
            (None, []) => "tags".to_owned(),
            (None, separators) => {
                let separators: Vec<_> =
                    separators.iter().map(|mark| format!("{mark:?}")).collect();
                format!("tags, separated by {}", separators.join(" or "))
            }
        };
        groups.extend(schema.unused());
        for (kind, words) in [(ColumnKind::Label, "label".to_owned()), (ColumnKind::Tags, tags)] {
            groups.extend(ColumnGroup::new(
                words,
                Vec::from_iter(schema.names_of(&kind)).into_iter(),
            ));
        }
        groups
    }
}
