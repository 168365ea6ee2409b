//! RAkEL: a vote among label powersets of small random groups of labels.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::logistic::{self, LogisticSettings, help_with_logistic};
use super::set_vote::{LabelSet, SetVote, Voter};
use crate::archive::Reader;
use crate::cost::{Cost, Size};
use crate::error::require_count;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::{Error, MethodInfo, Origin};

pub(super) const RAKEL: Entry<RakelParams> = Entry {
    info: MethodInfo {
        name: "rakel",
        title: "RAkEL",
        summary: "A vote among label powersets of small random groups of labels.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: false,
    },
    defaults: RakelParams::default,
};

/// Settings of RAkEL. The defaults give the usual ensemble: twice as many groups as labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RakelParams {
    /// Labels in a group, the `k`. Default 3.
    pub group_size: usize,
    /// Times that all labels are shuffled and dealt into groups. Default 6.
    pub rounds: usize,
    /// The learner of each class against the rest of its group.
    #[serde(flatten)]
    pub logistic: LogisticSettings,
}

impl Default for RakelParams {
    fn default() -> Self {
        Self { group_size: 3, rounds: 6, logistic: LogisticSettings::default() }
    }
}

impl Learner for RakelParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        help_with_logistic![
            ("group_size", "labels in a group"),
            ("rounds", "times that all labels are dealt into groups"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        require_count("group-size", self.group_size)?;
        require_count("rounds", self.rounds)?;
        self.logistic.validate()
    }

    fn cost(&self, size: &Size) -> Cost {
        let group = size.labels.min(self.group_size as f64);
        let groups = self.rounds as f64 * (size.labels / group).ceil();
        let classes = group.exp2().min(1.0 + group * size.positives / size.labels).min(size.rows);
        let Cost { bytes, operations } = logistic::cost_of(groups * classes, size);
        Cost { bytes: bytes + 8.0 * groups * size.rows, operations }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let groups = Vec::from_iter(self.groups(task.labels.cols(), task.seed));
        let voters: Vec<_> =
            groups.into_par_iter().map(|group| Voter::new(task.labels, group)).collect();
        SetVote::fit(&voters, &self.logistic, task)
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        SetVote::load(archive, shape)
    }
}

impl RakelParams {
    /// Distinct groups. Dealing them, unlike drawing them, leaves no label out.
    fn groups(&self, labels: usize, seed: u64) -> BTreeSet<LabelSet> {
        let (mut rng, size) = (ChaCha8Rng::seed_from_u64(seed), self.group_size.min(labels));
        let (mut deck, mut groups) = (Vec::from_iter(0..labels as u32), BTreeSet::new());
        for _ in 0..self.rounds {
            deck.shuffle(&mut rng);
            for start in (0..labels).step_by(size) {
                // The last group overlaps its neighbour rather than fall short.
                let mut group = deck[start.min(labels - size)..][..size].to_vec();
                group.sort_unstable();
                groups.insert(group);
            }
        }
        groups
    }
}
