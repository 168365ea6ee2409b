//! A job in the queue, beside the data and the method that it needs.

use std::cmp::Reverse;

use mlc::data::Embedder;

use crate::schedule::JobIndex;
use crate::{DatasetInfo, Experiment, Job, MethodColumn, NamedDataset, Outcome, Schedule};

pub(super) struct Entry<'a> {
    experiment: &'a Experiment<'a>,
    schedule: &'a Schedule,
    index: JobIndex,
}

impl<'a> Entry<'a> {
    pub(super) fn all(
        experiment: &'a Experiment<'a>,
        schedule: &'a Schedule,
    ) -> impl Iterator<Item = Self> {
        schedule.indices().map(move |index| Self { experiment, schedule, index })
    }

    pub(super) fn dataset(&self) -> &'a DatasetInfo {
        &self.schedule.datasets[self.index.dataset]
    }

    pub(super) fn column(&self) -> &'a MethodColumn {
        &self.schedule.columns[self.index.column]
    }

    pub(super) fn embedder(&self) -> Option<&'a Embedder> {
        self.experiment.embedders.get(self.index.dataset)
    }

    pub(super) fn job(&self) -> Job {
        self.schedule.job(self.index)
    }

    /// The place in the queue. Jobs go in rounds of one split and rate, so the first round shows
    /// what each method costs. A round starts with its largest data set, so the last one ends on
    /// short jobs and leaves no core idle for long.
    pub(super) fn turn(&self) -> impl Ord + use<> {
        (self.index.split, self.index.rate, Reverse(self.size()))
    }

    /// A rough guide to the cost, before any has been measured.
    pub(super) fn size(&self) -> usize {
        let info = self.dataset();
        info.rows * (info.features + info.labels)
    }

    pub(super) fn run(&self) -> Outcome {
        let Experiment {
            datasets,
            test_sets,
            methods,
            tuned_methods,
            classifiers,
            predictions,
            ..
        } = self.experiment;
        let job = self.job();
        let (NamedDataset { name, data }, test_set) =
            (&datasets[job.dataset], test_sets.get(job.dataset));
        match job.column.checked_sub(methods.len() + tuned_methods.len()) {
            None => job.run_with(data, test_set, self.embedder()),
            Some(own) if own < classifiers.len() => {
                job.run_classifier(data, test_set, classifiers[own])
            }
            Some(own) => {
                let files = &predictions[own - classifiers.len()];
                let path = files.path(name, job.missing_rate, self.index.split);
                job.score_file(data, test_set, &path)
            }
        }
    }
}
