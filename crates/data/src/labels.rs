//! Label cells, and matching them to another list of labels.

use mlc_matrix::Dense;

use crate::Dataset;
use crate::names::match_names;

/// Rows × labels, each cell yes, no or unknown (`None`).
pub type Labels = Dense<Option<bool>>;

/// A data set's labels in someone else's order. See [`Dataset::labels_named`].
#[derive(Clone, Debug, PartialEq)]
pub struct MatchedLabels {
    /// One column for each name asked for.
    pub labels: Labels,
    /// The names asked for that the data set does not have.
    pub absent: Vec<String>,
    /// The data set's other labels, each with its number of positive rows.
    pub unseen: Vec<(String, usize)>,
}

/// The number of positive rows of each label.
pub(crate) fn positive_counts(labels: &Labels) -> Vec<usize> {
    let mut counts = vec![0; labels.cols()];
    for row in labels.iter_rows() {
        for (count, &cell) in counts.iter_mut().zip(row) {
            *count += usize::from(cell == Some(true));
        }
    }
    counts
}

impl Dataset {
    /// The labels called `names`, in that order, as evaluating a model needs them.
    ///
    /// Names may differ in letter case. A label that this data set lacks is unknown in every row,
    /// unless the file lists each row's labels (tags or LIBSVM): then a tagged row does not have it.
    pub fn labels_named(&self, names: &[String]) -> MatchedLabels {
        let (own, own_names) = (self.labels(), self.label_names());
        let sources = match_names(names, own_names);
        let mut labels = Labels::filled(self.rows(), names.len(), None);
        for (cells, row) in labels.iter_rows_mut().zip(own.iter_rows()) {
            let tagged = self.origin.labels_are_listed && row.iter().any(Option::is_some);
            for (cell, source) in cells.iter_mut().zip(&sources) {
                *cell = source.map_or(tagged.then_some(false), |label| row[label]);
            }
        }
        let mut others: Vec<_> = own_names.iter().zip(positive_counts(own)).map(Some).collect();
        sources.iter().flatten().for_each(|&label| others[label] = None);
        let absent = names.iter().zip(&sources).filter(|(_, source)| source.is_none());
        MatchedLabels {
            labels,
            absent: absent.map(|(name, _)| name.clone()).collect(),
            unseen: others.into_iter().flatten().map(|(name, rows)| (name.clone(), rows)).collect(),
        }
    }
}
