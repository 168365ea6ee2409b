//! Learning each label from the first stage's held-out scores of all labels.
//!
//! A row's labels shape its neighbours' scores, so leaving out that row alone would let this stage
//! read them back. To score a fold, the first stage is solved again with the fold's labels hidden.

use mlc_linear::{Kernel, KernelModel, KernelRidge, KernelRidgeParams, Points};
use mlc_matrix::{Dense, Rows};
use mlc_splits::Split;

use super::expert::{load_kernel_model, save_kernel_model};
use super::first_stage::Tested;
use super::folds::Folds;
use super::truth::Truth;
use crate::Error;
use crate::archive::{Reader, Writer};

/// The labels whose scores are read. Rarer ones hardly move the distances.
const MOST_INPUTS: usize = 128;
const LANDMARKS: usize = 256;
const SHARPNESS: f64 = 1.0;
const RIDGE: f32 = 3.0;

pub(super) struct SecondStage {
    inputs: Vec<usize>,
    model: KernelModel,
}

impl SecondStage {
    /// `scores` are the leave-one-out scores of `first`.
    pub(super) fn fit(
        first: &KernelRidge<'_>,
        scores: &Dense,
        truth: &Truth<'_>,
        folds: &Folds,
    ) -> Result<Tested<Self>, Error> {
        let inputs = truth.most_varied(MOST_INPUTS);
        let input_truth = truth.select_labels(&inputs);
        let fold_scores = |Split { train, test }: &Split| {
            let (_, scores) = input_truth.hiding(test).leave_one_out(first)?;
            let model = regress(scores.select_rows(train), &truth.select_rows(train))?;
            Ok(model.predict(&Rows::from(scores.select_rows(test)).into()))
        };
        let parts: Vec<_> = folds.splits.iter().map(fold_scores).collect::<Result<_, Error>>()?;
        let model = regress(scores.select_cols(&inputs), truth)?;
        Ok((Self { inputs, model }, folds.gather(&parts, &truth.means)))
    }

    pub(super) fn score(&self, first_scores: &Dense) -> Dense {
        self.model.predict(&Rows::from(first_scores.select_cols(&self.inputs)).into())
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        archive.indices("second.inputs", &self.inputs);
        save_kernel_model(&self.model, archive, "second");
    }

    pub(super) fn load(archive: &Reader<'_>, labels: usize) -> Result<Self, Error> {
        let inputs = archive.indices("second.inputs", None, labels)?;
        Ok(Self { model: load_kernel_model(archive, "second", &[inputs.len()], labels)?, inputs })
    }
}

fn regress(scores: Dense, truth: &Truth<'_>) -> Result<KernelModel, Error> {
    let rows = Rows::from(scores);
    // Scores that hardly vary are rounding errors, which must not be magnified.
    let spread = (2.0 * rows.column_moments().1.iter().sum::<f64>()).max(1e-3);
    let params =
        KernelRidgeParams { kernel: Kernel::Laplace((SHARPNESS / spread) as f32), ridge: RIDGE };
    let count = LANDMARKS.min(rows.rows());
    let landmarks: Vec<usize> = (0..count).map(|index| index * rows.rows() / count).collect();
    let points = Points::from(rows);
    truth.fit(&params.factorise_on(&points, &landmarks).map_err(Error::solver)?)
}
