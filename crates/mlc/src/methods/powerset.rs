//! Label powerset with pruning: each common label set is a class.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::logistic::{self, LogisticSettings, help_with_logistic};
use super::set_vote::{Classes, LabelSet, SetVote, Voter};
use crate::archive::Reader;
use crate::cost::{Cost, Size};
use crate::error::require_count;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::{Error, MethodInfo, Origin};

pub(super) const POWERSET: Entry<PowersetParams> = Entry {
    info: MethodInfo {
        name: "powerset",
        title: "LP",
        summary: "Label powerset: each common label set is a class, and rare ones are split up.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: false,
    },
    defaults: PowersetParams::default,
};

/// Settings of the pruned label powerset.
///
/// The rows of a pruned set join the largest common sets within it. Any label that those leave
/// over gets a class of its own, so that no label is lost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PowersetParams {
    /// A set with fewer rows is pruned. Default 2.
    pub min_rows: usize,
    /// Only this many of the commonest sets are kept. Default 500.
    pub max_sets: usize,
    /// The learner of each class against the rest.
    #[serde(flatten)]
    pub logistic: LogisticSettings,
}

impl Default for PowersetParams {
    fn default() -> Self {
        Self { min_rows: 2, max_sets: 500, logistic: LogisticSettings::default() }
    }
}

impl Learner for PowersetParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        help_with_logistic![
            ("min_rows", "split up label sets with fewer rows"),
            ("max_sets", "split up all but this many of the commonest sets"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        require_count("min-rows", self.min_rows)?;
        require_count("max-sets", self.max_sets)?;
        self.logistic.validate()
    }

    fn cost(&self, size: &Size) -> Cost {
        let common = (size.rows / self.min_rows as f64).min(self.max_sets as f64);
        logistic::cost_of((common + size.labels).min(size.labels.exp2()), size)
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let all = (0..task.labels.cols() as u32).collect();
        let Voter { scope, classes } = Voter::new(task.labels, all);
        SetVote::fit(&[Voter { scope, classes: self.prune(classes) }], &self.logistic, task)
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        SetVote::load(archive, shape)
    }
}

impl PowersetParams {
    fn prune(&self, classes: Classes) -> Classes {
        let mut by_rows = Vec::from_iter(classes);
        by_rows.sort_by_key(|(_, rows)| Reverse(rows.len()));
        let common = by_rows.partition_point(|(_, rows)| rows.len() >= self.min_rows);
        let rare = by_rows.split_off(common.min(self.max_sets));

        let mut parts: Vec<LabelSet> = by_rows.iter().map(|(set, _)| set.clone()).collect();
        parts.sort_by_key(|set| Reverse(set.len()));
        let mut kept = Classes::from_iter(by_rows);
        for (set, rows) in rare {
            for part in cover(set, &parts) {
                kept.entry(part).or_default().extend(&rows);
            }
        }
        kept
    }
}

/// Splits `set` into disjoint `parts`, taken in order, and then into single labels.
fn cover(mut set: LabelSet, parts: &[LabelSet]) -> Vec<LabelSet> {
    if set.is_empty() {
        return vec![set];
    }
    let mut pieces = Vec::new();
    for part in parts {
        if !part.is_empty() && part.iter().all(|label| set.contains(label)) {
            set.retain(|label| !part.contains(label));
            pieces.push(part.clone());
        }
    }
    pieces.extend(set.into_iter().map(|label| vec![label]));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_set_joins_the_largest_common_sets_within_it() {
        let common = [(vec![0], vec![0, 1, 2]), (vec![0, 1], vec![3, 4])];
        let rare = [(vec![0, 1, 2], vec![5]), (vec![], vec![6])];
        let pruned = PowersetParams::default().prune(common.into_iter().chain(rare).collect());
        let expected = [
            (vec![], vec![6]),
            (vec![0], vec![0, 1, 2]),
            (vec![0, 1], vec![3, 4, 5]),
            (vec![2], vec![5]),
        ];
        assert_eq!(pruned, Classes::from(expected));
    }
}
