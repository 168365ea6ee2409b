//! kCeFL: several experts, a second stage on their held-out scores, and a logistic blend of them all.
//! `docs/kcefl.md` has the mathematics.

mod blend;
mod centres;
mod ensemble;
mod experts;
mod names;
mod params;
mod pool;
mod problem;
mod search;
mod targets;
mod terms;
mod view;

use mlc_data::EncoderOptions;

use self::centres::{CLUSTER_ROWS, MOST_CENTRES};
use self::ensemble::Ensemble;
pub use self::params::KceflParams;
use self::problem::{Problem, Tested};
use super::LabelTreeParams;
use crate::archive::Reader;
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::{require, require_count};
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::{Error, MethodInfo, Origin};

pub(super) const KCEFL: Entry<KceflParams> = Entry {
    info: MethodInfo {
        name: "kcefl",
        title: "kCeFL",
        summary: "A self-tuning blend of kernels, linear models and trees, learned from held-out scores.",
        origin: Origin::Ours,
        transductive: false,
        uses_unknown: true,
    },
    defaults: KceflParams::default,
};

/// From this many labels, or from [`MANY_CELLS`] with a third as many, label trees take over.
const MANY_LABELS: f64 = 1500.0;
const MANY_CELLS: f64 = 5e7;

/// Up to this many rows, exact kernels take about as long as those on centres.
const CHEAPLY_EXACT: usize = 3000;

impl KceflParams {
    /// Whether `keep_rows`, which is a little more accurate, would cost little time.
    pub(crate) fn keeps_rows_cheaply(rows: usize, labels: usize) -> bool {
        rows <= CHEAPLY_EXACT || has_many_labels(rows as f64, labels as f64)
    }

    fn label_tree(&self) -> LabelTreeParams {
        LabelTreeParams { keep_rows: self.keep_rows, ..LabelTreeParams::default() }
    }

    /// A copy that is left out gets the held-out scores of the row that stands for it.
    fn fit_without_copies(&self, task: &Task<'_>) -> Result<Tested<Ensemble>, Error> {
        let fit = |task: &Task<'_>| Ensemble::fit(&Problem::new(self, task));
        // In time order, a later copy is a row to be tested.
        if task.folds.copy_count() == 0 || task.folds.in_time_order() {
            return fit(task);
        }
        let mut rows = Vec::from_iter(0..task.labels.rows());
        let stand_ins = task.folds.stand_ins(&rows, task.labels);
        rows.retain(|&row| stand_ins[row] == row);
        let (ensemble, scores) = fit(&Task {
            features: &task.features.select_rows(&rows),
            labels: &task.labels.select_rows(&rows),
            folds: &task.folds.select_rows(&rows),
            ..*task
        })?;
        let places = stand_ins.iter().map(|row| rows.partition_point(|kept| kept < row));
        Ok((ensemble, scores.select_rows(&Vec::from_iter(places))))
    }

    fn fit_many_labels(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let mut fitted = self.label_tree().fit(task)?;
        let labels = task.labels.cols();
        fitted
            .notes
            .push(format!("With {labels} labels, label trees score only each row's likeliest."));
        if let unknown @ 1.. = task.labels.unknown_cells() {
            fitted
                .notes
                .push(format!("Unknown label cells that label trees read as 0: {unknown}."));
        }
        Ok(fitted)
    }
}

fn has_many_labels(rows: f64, labels: f64) -> bool {
    labels >= MANY_LABELS || (labels >= MANY_LABELS / 3.0 && rows * labels >= MANY_CELLS)
}

impl Learner for KceflParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("exact_rows", "up to this many rows, a kernel for each view; exact with keep-rows"),
            ("landmarks", "the most centres that a kernel is built on"),
            ("folds", "folds where there is no exact held-out score"),
            ("views", "views of the features, from 1 to 3; fewer are faster"),
            ("second_stage", "let labels learn from each other's scores"),
            ("missing", "share of true tags that training lacks; lowers an F1 threshold"),
            ("keep_rows", "build exact kernels on the training rows, and store those in the model"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        let missing = self.missing.unwrap_or(0.0);
        require((0.0..=0.9).contains(&missing), "missing", missing, "from 0 to 0.9")?;
        require((1..=3).contains(&self.views), "views", self.views, "from 1 to 3")?;
        require(self.folds >= 2, "folds", self.folds, "at least 2")?;
        require_count("landmarks", self.landmarks.unwrap_or(1))
    }

    fn cost(&self, size: &Size) -> Cost {
        if has_many_labels(size.rows, size.labels) {
            return self.label_tree().cost(size);
        }
        let Size { rows, stored, labels, .. } = *size;
        let (is_small, fits) = (rows <= self.exact_rows as f64, self.folds as f64 + 3.0);
        let most = self.landmarks.unwrap_or(MOST_CENTRES) as f64;
        let centres =
            if is_small && self.keep_rows { rows } else { most.min(rows / CLUSTER_ROWS as f64) };
        let kernel = centres * (2.0 * stored + rows * (centres + 2.0 * labels));
        Cost {
            bytes: 24.0 * (centres * centres + stored) + labels * (48.0 * rows + 12.0 * centres),
            operations: kernel * if is_small { fits } else { 3.0 } + 100.0 * fits * stored * labels,
        }
    }

    fn missing(&self) -> Option<f32> {
        self.missing
    }

    fn encoding(&self) -> EncoderOptions {
        EncoderOptions { characters: true, label_names: true, columns: true, poolings: true }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        if has_many_labels(task.labels.rows() as f64, task.labels.cols() as f64) {
            return self.fit_many_labels(task);
        }
        let (ensemble, scores) = self.fit_without_copies(task)?;
        Ok(Fitted { held_out: Some(scores.into()), ..Fitted::new(ensemble, Rule::threshold(0.5)) })
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        if LabelTreeParams::wrote(archive) {
            return self.label_tree().load(archive, shape);
        }
        Ok(Box::new(Ensemble::load(archive, shape, self.keep_rows)?))
    }
}
