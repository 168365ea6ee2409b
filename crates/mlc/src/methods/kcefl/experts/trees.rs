//! Boosted trees on the table's columns, if a trial shows that they add to the other experts.

use mlc_data::Features;
use mlc_matrix::{Dense, simd};

use super::expert::{Expert, Kind, Trained};
use crate::Error;
use crate::archive::Writer;
use crate::learner::Task;
use crate::methods::kcefl::problem::Problem;
use crate::methods::trees::{Trees, TreesParams};

pub(super) const TREES: Kind = Kind {
    names: &["trees"],
    fit,
    load: |archive, name, shape| Ok(Box::new(Trees::load(archive, name, shape)?)),
};

const TRIAL_LABELS: usize = 12;
const TRIAL_ROWS: usize = 5000;

/// The share of the other experts' squared error that trees must remove in the trial. It grows with
/// the columns, as their time does.
const GAIN_PER_COLUMN: f64 = 4e-4;
const MOST_GAIN_ASKED: f64 = 0.1;

/// The commonest words that join the columns, so that a rule can depend on both.
const TERMS: usize = 100;

fn fit(problem: &Problem<'_>, earlier: &[Trained]) -> Result<Vec<Trained>, Error> {
    let params = TreesParams { terms: TERMS, ..TreesParams::default() };
    let task = Task { progress: &|_| {}, ..*problem.task };
    let Some(columns) = &problem.features.columns else { return Ok(Vec::new()) };
    let asked = (GAIN_PER_COLUMN * columns.values.cols() as f64).min(MOST_GAIN_ASKED);
    if gain(problem, &task, &params, earlier)? < asked {
        return Ok(Vec::new());
    }
    Ok(vec![Trained::new("trees", params.fit_on(&task, &problem.splits)?)])
}

/// By what share a quick fit on one split lowers a label's error, beside the earlier experts' mean.
fn gain(
    problem: &Problem<'_>,
    task: &Task<'_>,
    params: &TreesParams,
    earlier: &[Trained],
) -> Result<f64, Error> {
    let Some(split) = problem.trial_split() else { return Ok(0.0) };
    let labels = problem.targets.most_varied(TRIAL_LABELS);
    let answers = problem.targets.select_rows(&split.test).select_labels(&labels);
    let trees = params.trial(task, split, &labels, TRIAL_ROWS)?;
    let mut others = Dense::zeros(split.test.len(), labels.len());
    for Trained { held_out, .. } in earlier {
        let scores = held_out.select_rows(&split.test).select_cols(&labels);
        simd::axpy(others.as_mut_slice(), (earlier.len() as f32).recip(), scores.as_slice());
    }
    // Labels count alike, or one that only trees can learn would drown among noisy ones.
    let label_gain = |label: usize| {
        let answers = answers.select_labels(&[label]);
        let (others, trees) = (others.select_cols(&[label]), trees.select_cols(&[label]));
        let error =
            |share: f32| answers.squared_error(&others.zip_map(&trees, |o, t| o + share * (t - o)));
        let (before, after) =
            (error(0.0), [0.3, 0.6, 0.9].map(error).into_iter().fold(f64::MAX, f64::min));
        (before - after) / (before + 1.0)
    };
    Ok((0..labels.len()).map(label_gain).sum::<f64>() / labels.len() as f64)
}

impl Expert for Trees {
    fn score(&self, features: &Features, _: &[Dense]) -> Result<Dense, Error> {
        Ok(self.probabilities(features))
    }

    fn save(&self, archive: &mut Writer, name: &str) {
        self.save_as(archive, name);
    }
}
