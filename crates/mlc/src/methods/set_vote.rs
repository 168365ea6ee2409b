//! Classifiers whose classes are label sets, and their vote: the model of `powerset` and `rakel`.

use std::collections::BTreeMap;

use mlc_data::{Features, Labels};
use mlc_linear::LinearModel;
use mlc_matrix::{Dense, Rows, Sparse, simd};

use super::logistic::{self, LogisticSettings};
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::decision::{Rule, best_label};
use crate::learner::{Fitted, ModelShape, Scorer, Task};
use crate::prediction::Scored;

/// Labels, rising.
pub(super) type LabelSet = Vec<u32>;

/// The classes of one classifier, each with its training rows.
pub(super) type Classes = BTreeMap<LabelSet, Vec<usize>>;

/// One multi-class problem.
pub(super) struct Voter {
    /// The labels that it has a say on.
    pub(super) scope: LabelSet,
    pub(super) classes: Classes,
}

impl Voter {
    /// Groups the rows by which labels of `scope` they carry.
    pub(super) fn new(labels: &Labels, scope: LabelSet) -> Self {
        let (mut classes, mut set) = (Classes::new(), Vec::new());
        for row in 0..labels.rows() {
            set.clear();
            set.extend(
                labels.positives(row).iter().filter(|label| scope.binary_search(label).is_ok()),
            );
            match classes.get_mut(&set) {
                Some(rows) => rows.push(row),
                None => drop(classes.insert(set.clone(), vec![row])),
            }
        }
        Self { scope, classes }
    }
}

/// A label's score is its probability, averaged over the voters that have a say on it. It is chosen
/// if it is in the likeliest class of more than half of them.
pub(super) struct SetVote {
    /// Each class against the other classes of its voter.
    model: LinearModel,
    /// `classes × labels`.
    members: Rows,
    /// The voter of each class. A voter's classes stand together.
    owners: Vec<usize>,
    /// For each label, the voters that have a say on it.
    electorate: Vec<f32>,
}

impl SetVote {
    pub(super) fn fit(
        voters: &[Voter],
        settings: &LogisticSettings,
        task: &Task<'_>,
    ) -> Result<Fitted, Error> {
        let (rows, labels) = (task.features.joined(), task.labels.cols());
        let classes = voters.iter().map(|voter| voter.classes.len()).sum();
        let mut targets = Dense::filled(rows.rows(), classes, Some(false));
        let (mut members, mut owners) = (Sparse::new(labels), Vec::new());
        let mut electorate = vec![0.0; labels];
        for (owner, voter) in voters.iter().enumerate() {
            voter.scope.iter().for_each(|&label| electorate[label as usize] += 1.0);
            for (set, rows) in &voter.classes {
                rows.iter().for_each(|&row| targets[(row, owners.len())] = Some(true));
                members.push_row(set.iter().map(|&label| (label, 1.0)));
                owners.push(owner);
            }
        }
        let targets = Labels::from_dense(&targets);
        let mut trainer = settings.trainer(&rows, &targets, task)?;
        let model = trainer.fit(&rows, &targets)?;
        Ok(trainer.finish(Self { model, members: members.into(), owners, electorate }, Rule::Own))
    }

    pub(super) fn load(archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        let members = archive.training_rows("members", shape.labels)?;
        let classes = members.rows();
        Ok(Box::new(Self {
            model: logistic::load_linear(archive, "classes", shape.features, classes)?,
            members,
            owners: archive.indices("owners", classes, classes)?,
            electorate: archive.vector("electorate", shape.labels)?,
        }))
    }

    /// Writes one row's score and share of the votes for each label.
    fn tally(&self, margins: &mut [f32], tallies: &mut [(f32, f32)]) {
        simd::sigmoid(margins);
        let mut first = 0;
        for classes in self.owners.chunk_by(|a, b| a == b) {
            let chances = &margins[first..first + classes.len()];
            let total = chances.iter().sum::<f32>() + f32::MIN_POSITIVE;
            for (class, chance) in (first..).zip(chances) {
                self.members.for_each_in_row(class, |label, _| tallies[label].0 += chance / total);
            }
            let winner = first + best_label(chances);
            self.members.for_each_in_row(winner, |label, _| tallies[label].1 += 1.0);
            first += classes.len();
        }
        for (tally, voters) in tallies.iter_mut().zip(&self.electorate) {
            *tally = (tally.0 / voters, tally.1 / voters);
        }
    }
}

impl Scorer for SetVote {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let (rows, labels) = (features.joined(), self.electorate.len());
        let tallies = logistic::score_rows(&self.model, &rows, labels, |z, out| self.tally(z, out));
        let sets = Some(tallies.map(|(_, votes)| votes > 0.5));
        Ok(Scored {
            scores: tallies.map(|(score, _)| score.clamp(0.0, 1.0)),
            sets,
            candidates: None,
        })
    }

    fn save(&self, archive: &mut Writer) {
        logistic::save_linear(archive, "classes", &self.model);
        archive.rows("members", &self.members);
        archive.indices("owners", &self.owners);
        archive.vector("electorate", &self.electorate);
    }
}
