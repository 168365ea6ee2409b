//! LLSF-DL (Huang et al., 2016): lasso regression of each label on the features and on the labels.

use mlc_data::Features;
use mlc_linear::{CrossProduct, Variable, accelerated_proximal_gradient, largest_eigenvalue};
use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, Rows, simd};
use serde::{Deserialize, Serialize};

use super::feedback::add_label_effects;
use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::error::{require_count, require_non_negative, require_positive};
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task, sparse_positives};
use crate::prediction::Scored;
use crate::similarity::label_cosine;
use crate::{Error, MethodInfo, Origin};

pub(super) const LLSF_DL: Entry<LlsfDlParams> = Entry {
    info: MethodInfo {
        name: "llsf-dl",
        title: "LLSF-DL",
        summary: "Lasso regression on features and other labels, where unrelated labels use different features.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: false,
    },
    defaults: LlsfDlParams::default,
};

const THRESHOLD: f32 = 0.5;
/// Times that prediction feeds the labels back in.
const FEEDBACK_ROUNDS: usize = 3;
/// The values of `α` that are tried in turn when none is given. The last cannot diverge.
const ALPHAS: [f32; 4] = [0.25, 0.0625, 0.015_625, 0.0];

/// Settings of LLSF-DL.
///
/// It minimises `½‖XW + YV − Y‖² + (α/2) tr(R WᵀW) + β‖W‖₁ + γ‖V‖₁`, where `R` is 1 minus the cosine
/// between label columns, and `X` has rows of length 1 followed by a constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LlsfDlParams {
    /// `α`. As `R` is indefinite, a large one diverges. By default ¼, or less if that diverges.
    pub alpha: Option<f32>,
    /// `β`. Default 1/16.
    pub beta: f32,
    /// `γ`. Default ¼.
    pub gamma: f32,
    /// The penalty of the ridge regressions that give the starting point. Default 0.1.
    pub ridge: f32,
    /// Accelerated proximal steps. Default 100.
    pub iterations: usize,
}

impl Default for LlsfDlParams {
    fn default() -> Self {
        Self { alpha: None, beta: 0.0625, gamma: 0.25, ridge: 0.1, iterations: 100 }
    }
}

impl Learner for LlsfDlParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[
            (
                "alpha",
                "penalty on unrelated labels sharing weights; auto is 0.25 unless that diverges",
            ),
            ("beta", "lasso penalty on the weights of features"),
            ("gamma", "lasso penalty on the weights of labels"),
            ("ridge", "penalty of the ridge regression that it starts from"),
            ("iterations", "accelerated proximal steps"),
        ]
    }

    fn validate(&self) -> Result<(), Error> {
        require_non_negative("alpha", self.alpha.unwrap_or(0.0))?;
        require_non_negative("beta", self.beta)?;
        require_non_negative("gamma", self.gamma)?;
        require_positive("ridge", self.ridge)?;
        require_count("iterations", self.iterations)
    }

    fn cost(&self, size: &Size) -> Cost {
        let width = size.features + size.labels;
        let products = (2.0 * width * width).min(32.0 * (size.stored + size.rows + size.positives));
        let step = 2.0 * products + width * (4.0 * size.labels + 300.0);
        Cost {
            bytes: size.labels * (40.0 * width + 8.0 * size.rows) + 24.0 * size.stored,
            operations: (self.iterations as f64 + 50.0) * size.labels * step,
        }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (x, y) = (design(task.features), sparse_positives(task.labels));
        let unlikeness = label_cosine(&task.positives()).map(|cosine| 1.0 - cosine as f32);
        let problem = Problem::new(self, &x, &y, unlikeness);
        let alphas = if self.alpha.is_some() { self.alpha.as_slice() } else { &ALPHAS };
        let solved = alphas.iter().find_map(|&alpha| Some((alpha, problem.solve(alpha, task)?)));
        task.cancelled()?;
        let Some((alpha, model)) = solved else {
            let want = "smaller, since training diverged".to_owned();
            return Err(Error::Setting { name: "alpha".into(), got: alphas[0].to_string(), want });
        };
        let mut fitted = Fitted::new(model, Rule::threshold(THRESHOLD));
        if alpha != alphas[0] {
            fitted.notes.push(format!("`alpha` is {alpha}, since training diverged with more."));
        }
        Ok(fitted)
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Ok(Box::new(LlsfDl {
            plain: archive.dense("plain", shape.features + 1, shape.labels)?,
            of_features: archive.dense("of_features", shape.features + 1, shape.labels)?,
            of_labels: archive.dense("of_labels", shape.labels, shape.labels)?,
        }))
    }
}

/// Each block's rows at length 1, then a constant.
fn design(features: &Features) -> Rows {
    let constant = Rows::from(Dense::filled(features.rows(), 1, 1.0));
    features.blocks.iter().rfold(constant, |rest, block| block.rows.unit_rows().beside(&rest))
}

/// What the solver needs of the data, whatever `α` is.
struct Problem<'a> {
    params: &'a LlsfDlParams,
    xx: CrossProduct<'a>,
    xy: CrossProduct<'a>,
    yx: CrossProduct<'a>,
    yy: CrossProduct<'a>,
    /// `R`.
    unlikeness: Dense,
    /// `XᵀY` and `YᵀY`.
    targets: [Dense; 2],
    /// The ridge solutions for `W` and `V`.
    starts: [Dense; 2],
    /// `‖Y‖²`.
    positives: f32,
}

impl<'a> Problem<'a> {
    fn new(params: &'a LlsfDlParams, x: &'a Rows, y: &'a Rows, unlikeness: Dense) -> Self {
        let [xx, xy, yx, yy] =
            [(x, x), (x, y), (y, x), (y, y)].map(|(a, b)| CrossProduct::new(a, b));
        let targets = [xy.to_dense(), yy.to_dense()];
        let starts = [xx.solve(params.ridge, &targets[0]), yy.solve(params.ridge, &targets[1])];
        let positives = y.values().len() as f32;
        Self { params, xx, xy, yx, yy, unlikeness, targets, starts, positives }
    }

    /// Fits the weights with and without the labels as inputs, unless they diverge.
    fn solve(&self, alpha: f32, task: &Task<'_>) -> Option<LlsfDl> {
        task.cancelled().ok()?;
        let (features, labels) = (self.starts[0].rows(), self.starts[0].cols());
        let coupling = self.unlikeness.map(|value| alpha * value);
        let [xx, r, yxxy, yy] = [
            largest_eigenvalue(features, |v| self.xx.times(v)),
            largest_eigenvalue(labels, |v| linalg::product(coupling.view(), v.view())),
            largest_eigenvalue(labels, |v| self.yx.times(&self.xy.times(v))),
            largest_eigenvalue(labels, |v| self.yy.times(v)),
        ];
        let plain_step = (2.0 * (xx * xx + r * r)).sqrt().recip();
        let full_step = (3.0 * (xx * xx + r * r + yxxy) + 2.0 * yy * yy).sqrt().recip();
        let (plain, full) = rayon::join(
            || self.descend(&coupling, plain_step, task),
            || self.descend(&coupling, full_step, task),
        );
        let ([plain], [of_features, of_labels]) = (plain?, full?);
        Some(LlsfDl { plain, of_features, of_labels })
    }

    /// The proximal steps in `W` alone (`N` = 1), or in `W` and `V` (`N` = 2).
    fn descend<const N: usize>(
        &self,
        coupling: &Dense,
        step: f32,
        task: &Task<'_>,
    ) -> Option<[Dense; N]> {
        let lassos = [self.params.beta, self.params.gamma];
        let mut variables: [Variable; N] =
            std::array::from_fn(|i| Variable::uniform(self.starts[i].clone(), step, lassos[i]));
        let products = [[&self.xx, &self.xy], [&self.yx, &self.yy]];
        let gradient = |index: usize, at: &[Variable], out: &mut Dense| {
            if (task.cancel)() {
                return out.as_mut_slice().fill(0.0);
            }
            simd::update(out.as_mut_slice(), self.targets[index].as_slice(), |_, target| -target);
            for (product, variable) in products[index].iter().zip(at) {
                simd::axpy(out.as_mut_slice(), 1.0, product.times(&variable.values).as_slice());
            }
            if index == 0 {
                linalg::matmul(out.view_mut(), Write::Add, at[0].values.view(), coupling.view());
            }
        };
        accelerated_proximal_gradient(&mut variables, self.params.iterations, gradient).ok()?;

        // Once the correlation term earns more than the whole error at stake, it has taken over.
        let weights = &variables[0].values;
        let coupled = linalg::product(weights.view(), coupling.view());
        let earnings = -simd::dot(weights.as_slice(), coupled.as_slice());
        (earnings <= self.positives).then(|| variables.map(|variable| variable.values))
    }
}

struct LlsfDl {
    /// The weights of plain LLSF, which gives the first guess at the labels.
    plain: Dense,
    of_features: Dense,
    of_labels: Dense,
}

impl Scorer for LlsfDl {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        let x = design(features);
        let (mut scores, from_features) = (x.times(&self.plain), x.times(&self.of_features));
        for _ in 0..FEEDBACK_ROUNDS {
            scores = add_label_effects(from_features.clone(), &scores, THRESHOLD, &self.of_labels);
        }
        Ok(scores.into())
    }

    fn save(&self, archive: &mut Writer) {
        archive.dense("plain", &self.plain);
        archive.dense("of_features", &self.of_features);
        archive.dense("of_labels", &self.of_labels);
    }
}
