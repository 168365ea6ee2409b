//! kCeFL: kernel ridge on several views of the features, a second stage on its held-out scores, and
//! a logistic blend of them all. `docs/kcefl.md` has the mathematics.

mod blend;
mod expert;
mod first_stage;
mod folds;
mod search;
mod second_stage;
#[cfg(test)]
mod tests;
mod truth;
mod view;

use std::sync::atomic::{AtomicUsize, Ordering};

use mlc_data::Features;
use mlc_matrix::Dense;
use serde::{Deserialize, Serialize};

use self::blend::Blend;
use self::expert::Expert;
use self::first_stage::{FirstStage, Route};
use self::folds::Folds;
use self::second_stage::SecondStage;
use self::truth::Truth;
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::{require, require_count};
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scored, Scorer, Task};
use crate::{Error, MethodInfo, Origin};

pub(super) const KCEFL: Entry<KceflParams> = Entry {
    info: MethodInfo {
        name: "kcefl",
        title: "kCeFL",
        summary: "Self-tuning kernel ridge, with label correlations learned from held-out scores.",
        origin: Origin::Ours,
        transductive: false,
        uses_unknown: true,
    },
    defaults: KceflParams::default,
};

/// Settings of kCeFL, the default method. Kernels, penalties and the weights of feature blocks are
/// chosen on held-out training rows. The model holds training rows: all, or the landmarks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KceflParams {
    /// Up to this many rows the kernels are exact, at a cost of `rows³`. Above it, logistic
    /// regression and landmarks take over, at a cost linear in the rows. Default 10,000.
    pub exact_rows: usize,
    /// The rows that the kernel is built on, above `exact_rows`. By default about 6,000 for
    /// 10,000 rows, falling to 2,048 for 100,000 and more.
    pub landmarks: Option<usize>,
    /// Folds for the parts that have no exact leave-one-out score; at least 2. Default 5.
    pub folds: usize,
    /// Views of the features, from 1 to 3: balanced, plain, and weighed by the labels. Default 3.
    pub views: usize,
    /// Whether labels also learn from each other's scores. Default true.
    pub second_stage: bool,
    /// The share of true tags that the training rows lack, from 0 to 0.9. It lowers the threshold
    /// that is tuned for an F1. By default 0.2, and up to 0.45 if hardly any row has two tags.
    pub missing: Option<f32>,
}

impl Default for KceflParams {
    fn default() -> Self {
        Self {
            exact_rows: 10_000,
            landmarks: None,
            folds: 5,
            views: 3,
            second_stage: true,
            missing: None,
        }
    }
}

impl KceflParams {
    fn route(&self, rows: usize) -> Route {
        if rows <= self.exact_rows {
            return Route::Exact;
        }
        // The cost is `rows × landmarks²`, and fewer rows need more landmarks to match the exact route.
        let affordable = ((4e11 / rows as f64).sqrt() as usize).max(2048);
        Route::Landmarks(self.landmarks.unwrap_or(affordable).min(rows))
    }
}

impl Learner for KceflParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("exact_rows", "exact kernels up to this many rows, landmarks above"),
            ("landmarks", "rows that the kernel is built on above exact-rows"),
            ("folds", "folds where there is no exact leave-one-out score"),
            ("views", "views of the features, from 1 to 3; fewer are faster"),
            ("second_stage", "let labels learn from each other's scores"),
            ("missing", "share of true tags that training lacks; lowers an F1 threshold"),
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
        let Size { rows, features, stored, labels, .. } = *size;
        let fits = self.folds as f64 + 3.0;
        let (centres, weights, passes) = match self.route(rows as usize) {
            Route::Exact => (rows, 3.0 * rows, fits),
            Route::Landmarks(count) => (count as f64, count as f64 + 6.0 * features, 2.0),
        };
        let kernels = passes * centres * (2.0 * stored + rows * (centres / 3.0 + 2.0 * labels));
        Cost {
            bytes: 24.0 * (centres * centres + stored) + labels * (40.0 * rows + 4.0 * weights),
            operations: kernels + 2000.0 * fits * stored * labels * f64::from(centres < rows),
        }
    }

    fn missing(&self) -> Option<f32> {
        self.missing
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (rows, cells) = (task.labels.rows(), task.labels.to_dense());
        let (truth, folds) = (Truth::new(&cells), Folds::new(rows, self.folds, task.seed));
        let (done, steps) = (AtomicUsize::new(0), FirstStage::steps(self.views, &folds) + 1);
        let step =
            || (task.progress)((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / steps as f64);
        let first =
            FirstStage { features: task.features, truth: &truth, folds: &folds, step: &step };
        let learned = first.fit(self.route(rows), self.views, self.second_stage)?;

        let (experts, mut opinions): (Vec<_>, Vec<_>) = learned.experts.into_iter().unzip();
        let second = learned.second.map(|(second, held_out)| {
            opinions.push(held_out);
            second
        });
        let (blend, scores) = Blend::fit(&opinions, &truth, &folds, task.seed)?;
        step();
        let fitted = Fitted::new(Kcefl { experts, second, blend }, Rule::threshold(0.5));
        Ok(Fitted { held_out: Some(scores.into()), ..fitted })
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        let expert = |index| Expert::load(archive, &format!("expert{index}"), shape);
        let experts: Vec<_> = (0..self.views).map(expert).collect::<Result<_, _>>()?;
        let second =
            self.second_stage.then(|| SecondStage::load(archive, shape.labels)).transpose()?;
        let blend =
            Blend::load(archive, experts.len() + usize::from(self.second_stage), shape.labels)?;
        Ok(Box::new(Kcefl { experts, second, blend }))
    }
}

struct Kcefl {
    /// The second stage reads the scores of the first of these.
    experts: Vec<Expert>,
    second: Option<SecondStage>,
    blend: Blend,
}

impl Scorer for Kcefl {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let opinions = self.experts.iter().map(|expert| expert.score(features));
        let mut opinions: Vec<Dense> = opinions.collect::<Result<_, _>>()?;
        opinions.extend(self.second.as_ref().map(|second| second.score(&opinions[0])));
        Ok(self.blend.probabilities(&opinions).into())
    }

    fn save(&self, archive: &mut Writer) {
        for (index, expert) in self.experts.iter().enumerate() {
            expert.save(archive, &format!("expert{index}"));
        }
        self.second.iter().for_each(|second| second.save(archive));
        self.blend.save(archive);
    }
}
