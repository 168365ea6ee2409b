//! Learning each label from the other experts' held-out scores of all labels.

use mlc_data::Features;
use mlc_linear::{Kernel, KernelModel, KernelRidgeParams, Points};
use mlc_matrix::{Dense, Rows, simd};

use super::expert::{Expert, Kind, Trained};
use super::kernel::{Ridge, is_format_1, load_model, save_model};
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;
use crate::methods::kcefl::centres::clusters;
use crate::methods::kcefl::problem::Problem;

pub(super) const SECOND_STAGE: Kind = Kind { names: &["second"], fit, load };

/// The labels whose scores are read. Rarer ones hardly move the distances.
const MOST_INPUTS: usize = 128;
const CENTRES: usize = 128;
const SHARPNESS: f32 = 1.0;
const RIDGE: f32 = 2.0;

struct SecondStage {
    /// It reads the mean score of this many experts, from the first.
    experts: usize,
    labels: Vec<usize>,
    model: KernelModel,
}

fn fit(problem: &Problem<'_>, earlier: &[Trained]) -> Result<Vec<Trained>, Error> {
    if !problem.params.second_stage {
        return Ok(Vec::new());
    }
    let labels = problem.targets.most_varied(MOST_INPUTS);
    let inputs = mean_scores(
        earlier.iter().map(|trained| trained.by_large_blocks.as_ref().unwrap_or(&trained.held_out)),
        &labels,
    );
    // Scores that hardly vary are rounding errors, which must not be magnified.
    let spread = (2.0 * inputs.parts()[0].column_moments().1.iter().sum::<f64>()).max(1e-3);
    let params =
        KernelRidgeParams { kernel: Kernel::Laplace(SHARPNESS / spread as f32), ridge: RIDGE };
    let clusters = clusters(problem, &inputs, CENTRES);
    let ridge = Ridge { problem, params, clusters: Some(&clusters) };
    // Whole folds are held out, since the rows of one block share the errors in their inputs.
    let (model, held_out) =
        problem.cross_fit(|| ridge.fit(&inputs), |split| ridge.test(&inputs, split))?;
    let second = SecondStage { experts: earlier.len(), labels, model };
    Ok(vec![Trained::new("second", (second, held_out))])
}

fn mean_scores<'a>(experts: impl ExactSizeIterator<Item = &'a Dense>, labels: &[usize]) -> Points {
    let share = (experts.len() as f32).recip();
    let sum = experts.map(|scores| scores.select_cols(labels)).reduce(|mut sum, scores| {
        simd::axpy(sum.as_mut_slice(), 1.0, scores.as_slice());
        sum
    });
    Rows::from(sum.unwrap_or_default().map(|sum| share * sum)).into()
}

fn load(archive: &Reader<'_>, name: &str, shape: &ModelShape) -> Result<Box<dyn Expert>, Error> {
    let labels = archive.indices(&format!("{name}.inputs"), None, shape.labels)?;
    let model = load_model(archive, name, &[labels.len()], shape.labels)?;
    let count = format!("{name}.experts");
    let experts = if is_format_1(archive) { 1 } else { archive.indices(&count, 1, usize::MAX)?[0] };
    Ok(Box::new(SecondStage { experts, labels, model }))
}

impl Expert for SecondStage {
    fn score(&self, _: &Features, earlier: &[Dense]) -> Result<Dense, Error> {
        let read = earlier.get(..self.experts).filter(|read| !read.is_empty());
        let read = read.ok_or_else(|| Error::damaged("its second stage lacks a first"))?;
        Ok(self.model.predict(&mean_scores(read.iter(), &self.labels)))
    }

    fn save(&self, archive: &mut Writer, name: &str) {
        archive.indices(&format!("{name}.experts"), &[self.experts]);
        archive.indices(&format!("{name}.inputs"), &self.labels);
        save_model(&self.model, archive, name);
    }
}
