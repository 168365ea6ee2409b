//! A data set's shape and label statistics, and what each column is taken for.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashSet;
use serde::Serialize;

use crate::encode::merged_levels;
use crate::error::counted;
use crate::table::{Table, Unused, Words};
use crate::{Dataset, Format};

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
    pub notes: Vec<String>,
}

/// Columns that are treated alike. It displays as `age, height: number`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ColumnGroup {
    /// What they are taken for, or what they became.
    pub kind: String,
    /// How many columns there are.
    pub count: usize,
    /// The names of the first few.
    pub names: Vec<String>,
}

impl ColumnGroup {
    /// `None` if there are no `names`.
    pub(crate) fn new<'a>(
        kind: impl Into<String>,
        mut names: impl ExactSizeIterator<Item = impl Into<Cow<'a, str>>>,
    ) -> Option<Self> {
        const MOST_LISTED: usize = 12;
        let count = names.len();
        let listed = if count > MOST_LISTED { 3 } else { count };
        let names = names.by_ref().take(listed).map(|name| name.into().into_owned()).collect();
        (count > 0).then(|| Self { kind: kind.into(), count, names })
    }

    /// One group for each kind, in order of appearance.
    pub(crate) fn by_kind<'a>(columns: impl Iterator<Item = (String, &'a str)>) -> Vec<Self> {
        let mut kinds: Vec<(String, Vec<&str>)> = Vec::new();
        for (kind, name) in columns {
            match kinds.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, names)) => names.push(name),
                None => kinds.push((kind, vec![name])),
            }
        }
        kinds.into_iter().filter_map(|(kind, names)| Self::new(kind, names.into_iter())).collect()
    }

    pub(crate) fn unused(unused: &BTreeMap<Unused, Vec<String>>) -> impl Iterator<Item = Self> {
        unused.iter().filter_map(|(why, names)| Self::new(why.description(), names.iter()))
    }

    /// The names as a phrase: `age, height`, or `x1, x2, x3 and 97 more`.
    pub fn listed(&self) -> String {
        match self.count - self.names.len() {
            0 => self.names.join(", "),
            more => format!("{} and {more} more", self.names.join(", ")),
        }
    }
}

impl fmt::Display for ColumnGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.listed(), self.kind)
    }
}

impl Dataset {
    /// Counts rows, features and labels, and says how each column was read.
    pub fn summary(&self) -> Summary {
        let (table, labels) = (&*self.table, &self.labels);
        let label_counts = Vec::from_iter(labels.counts().iter().map(|count| count.yes));
        let (mut sets, mut set) = (HashSet::<Vec<usize>>::default(), Vec::new());
        let (mut untagged_rows, mut negative_rows) = (0, 0);
        for row in labels.to_dense().iter_rows() {
            set.clear();
            set.extend((0..row.len()).filter(|&label| row[label] == Some(true)));
            if row.iter().all(Option::is_none) {
                untagged_rows += 1;
                continue;
            }
            negative_rows += usize::from(set.is_empty());
            if !sets.contains(&set) {
                sets.insert(set.clone());
            }
        }
        let used = table.words.iter().filter(|word| !matches!(word.content, Words::Unused(..)));
        Summary {
            format: self.format(),
            rows: self.rows(),
            features: table.numbers.cols() + used.count(),
            labels: self.label_names().to_vec(),
            unknown_labels: labels.unknown_cells(),
            missing_values: missing_values(table),
            labels_per_row: label_counts.iter().sum::<usize>() as f64
                / (self.rows() - untagged_rows).max(1) as f64,
            label_counts,
            label_sets: sets.len(),
            untagged_rows,
            negative_rows,
            id: self.id_column().map(str::to_owned),
            columns: column_groups(table),
            notes: self.notes().to_vec(),
        }
    }
}

fn missing_values(table: &Table) -> usize {
    let blanks =
        |words: &Words| (0..table.rows()).filter(|&row| words.cell(row).is_empty()).count();
    let words = table.words.iter().map(|column| &column.content);
    table.numbers.stored().iter().filter(|value| value.is_nan()).count()
        + words
            .filter(|words| !matches!(words, Words::Unused(Unused::Ignored, _)))
            .map(blanks)
            .sum::<usize>()
}

fn column_groups(table: &Table) -> Vec<ColumnGroup> {
    let names = &table.number_names;
    let mut groups = Vec::new();
    if table.answers.is_empty() {
        groups.extend(ColumnGroup::new("number", names.iter()));
    } else {
        let (answers, numbers): (Vec<_>, Vec<_>) =
            (0..names.len()).partition(|&col| table.answers(col).is_some());
        for (kind, cols) in [("number", numbers), ("yes/no", answers)] {
            groups.extend(ColumnGroup::new(kind, cols.into_iter().map(|col| names.get(col))));
        }
    }
    groups.extend(ColumnGroup::by_kind(table.words.iter().filter_map(|column| {
        let kind = match &column.content {
            Words::Category(category) => {
                format!("category of {}", counted(merged_levels(category).len(), "value"))
            }
            Words::Text(_) => "free text".to_owned(),
            Words::Unused(..) => return None,
        };
        Some((kind, column.name.as_str()))
    })));
    groups.extend(ColumnGroup::unused(&table.unused()));
    groups
}
