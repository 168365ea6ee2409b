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
        let (mut places, mut absent) = (vec![Vec::new(); own.cols()], Vec::new());
        for (place, source) in (0_u32..).zip(match_names(names, own_names)) {
            source.map_or(&mut absent, |label| &mut places[label]).push(place);
        }
        let mut labels = Labels::new(names.len());
        for row in 0..own.rows() {
            let (listed, rest_is_unknown) = own.listed(row);
            let moved = listed.flat_map(|(label, cell)| {
                places[label as usize].iter().map(move |&place| (place, cell))
            });
            let absent_is_no = self.origin.labels_are_listed && own.is_labelled(row);
            let unlike_rest = if absent_is_no == rest_is_unknown { &absent[..] } else { &[] };
            let added = unlike_rest.iter().map(|&place| (place, absent_is_no.then_some(false)));
            labels.push_row(moved.chain(added), rest_is_unknown);
        }
        let counted = own_names.iter().zip(own.counts()).zip(&places);
        let unseen = counted.filter(|(_, places)| places.is_empty());
        MatchedLabels {
            labels,
            absent: absent.iter().map(|&place| names[place as usize].clone()).collect(),
            unseen: unseen.map(|((name, count), _)| (name.clone(), count.yes)).collect(),
        }
    }
}
