//! Matching a data set's labels to another list of labels.

use crate::names::match_names;
use crate::{Dataset, Labels};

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

impl Dataset {
    /// The labels called `names`, in that order, as evaluating a model needs them.
    ///
    /// Names may differ in letter case. A label that this data set lacks is unknown in every row,
    /// unless the file lists each row's labels (tags or LIBSVM): then a tagged row does not have it.
    pub fn labels_named(&self, names: &[String]) -> MatchedLabels {
        let (own, own_names) = (self.labels(), self.label_names());
        let sources = match_names(names, own_names);
        let mut is_seen = vec![false; own.cols()];
        sources.iter().flatten().for_each(|&label| is_seen[label] = true);
        let unseen =
            own_names.iter().zip(own.counts()).zip(is_seen).filter(|(_, is_seen)| !is_seen);
        let absent = names.iter().zip(&sources).filter(|(_, source)| source.is_none());
        MatchedLabels {
            labels: own.rearranged(&sources, self.origin.labels_are_listed),
            absent: absent.map(|(name, _)| name.clone()).collect(),
            unseen: unseen.map(|((name, count), _)| (name.clone(), count.yes)).collect(),
        }
    }
}
