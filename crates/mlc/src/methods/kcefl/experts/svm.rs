//! Linear support vector machines on text and other sparse features.

use std::borrow::Cow;

use mlc_data::{Block, BlockKind, Features};
use mlc_linear::{SvmModel, SvmOptions, SvmParams};
use mlc_matrix::{Dense, Rows, Sparse, simd};
use mlc_splits::Split;
use rayon::prelude::*;

use super::expert::{Expert, Kind, Trained};
use crate::Error;
use crate::archive::{Reader, Writer, round_to_half};
use crate::learner::ModelShape;
use crate::methods::kcefl::problem::{Problem, Tested};

pub(super) const SVM: Kind = Kind { names: &["words", "characters"], fit, load };

const START: SvmParams =
    SvmParams { cost: 0.03, relevance: 3.0, pruning: 0.0, tolerance: 0.15, max_passes: 20 };

/// The labels that judge a cost. They share each pass over the rows.
const TRIAL_LABELS: usize = 16;

/// Up to this many stored values × labels, steadier held-out scores take about a second at most.
const MOST_STEADIED: usize = 100_000_000;

struct Svm {
    blocks: Vec<usize>,
    model: SvmModel,
}

fn fit(problem: &Problem<'_>, _: &[Trained]) -> Result<Vec<Trained>, Error> {
    let all = &problem.features.blocks;
    let (characters, mut words): (Vec<usize>, Vec<usize>) = (0..all.len())
        .filter(|&block| all[block].rows.is_sparse())
        .partition(|&block| all[block].kind == BlockKind::Characters);
    // Categories alone are left to the kernels and the trees.
    if words.iter().all(|&block| all[block].kind == BlockKind::OneHot) {
        words.clear();
    }
    let fit = |name, blocks: Vec<usize>| {
        (!blocks.is_empty()).then(|| Ok(Trained::new(name, fit_on(problem, blocks)?)))
    };
    let (words, characters) = rayon::join(|| fit("words", words), || fit("characters", characters));
    words.into_iter().chain(characters).collect()
}

fn fit_on(problem: &Problem<'_>, blocks: Vec<usize>) -> Result<Tested<Svm>, Error> {
    let (rows, cells) = (joined(problem.features, &blocks), &problem.targets.cells);
    // Pruning costs a few common labels some accuracy, while many labels are rare and need the room.
    let params = SvmParams { pruning: (2e-5 * cells.cols() as f32).min(0.01), ..START };
    let params = with_best_cost(problem, &rows, params)?;
    let fit = || {
        let options = SvmOptions { rows: None, cancel: Some(problem.task.cancel) };
        let mut model = params.fit_with(&rows, cells, &options).map_err(Error::solver)?;
        if let Rows::Dense(weights) = &mut model.weights {
            round_to_half(weights.as_mut_slice());
        }
        Ok(Svm { blocks, model })
    };
    let test = |split: &Split| test(problem, &params, &rows, cells, split);
    if !problem.task.every_row || rows.stored() * cells.cols() > MOST_STEADIED {
        return problem.cross_fit(fit, test);
    }
    let (svm, held_out) = rayon::join(fit, || problem.steady_held_out(test));
    Ok((svm?, held_out?))
}

fn test(
    problem: &Problem<'_>,
    params: &SvmParams,
    rows: &Sparse,
    cells: &Dense<Option<bool>>,
    split: &Split,
) -> Result<Dense, Error> {
    let options = SvmOptions { rows: Some(&split.train), cancel: Some(problem.task.cancel) };
    Ok(scores(params.test_margins(rows, cells, &options, &split.test).map_err(Error::solver)?))
}

/// Walks downhill from a middling cost, in steps of a factor 3, by the error on one split.
fn with_best_cost(
    problem: &Problem<'_>,
    rows: &Sparse,
    start: SvmParams,
) -> Result<SvmParams, Error> {
    let Some(split) = problem.trial_split() else { return Ok(start) };
    let targets = problem.targets.select_labels(&problem.targets.most_varied(TRIAL_LABELS));
    let answers = targets.select_rows(&split.test);
    let params = |power: i32| SvmParams { cost: start.cost * 3_f32.powi(power), ..start };
    let error = |power: i32| {
        Ok(answers.squared_error(&test(problem, &params(power), rows, &targets.cells, split)?))
    };
    let errors: Vec<f64> = [0, 1].into_par_iter().map(error).collect::<Result<_, Error>>()?;
    let (mut best, step) = if errors[1] < errors[0] { (1, 1) } else { (0, -1) };
    let mut least = errors[best as usize];
    while (-3..=3).contains(&(best + step)) {
        let next = error(best + step)?;
        if next >= least * 0.998 {
            break;
        }
        (best, least) = (best + step, next);
    }
    Ok(params(best))
}

/// The blocks side by side, with each row of each block brought to length 1.
fn joined<'a>(features: &'a Features, blocks: &[usize]) -> Cow<'a, Sparse> {
    if let &[only] = blocks
        && let Block { kind: BlockKind::Text | BlockKind::Characters, rows: Rows::Sparse(rows) } =
            &features.blocks[only]
    {
        return Cow::Borrowed(rows);
    }
    let parts: Vec<_> = blocks.iter().map(|&block| &features.blocks[block].rows).collect();
    let (mut rows, mut entries) = (Sparse::new(parts.iter().map(|x| x.cols()).sum()), Vec::new());
    for row in 0..features.rows() {
        let mut first = 0;
        for part in &parts {
            let values = part.row_values(row);
            let scale = simd::dot(values, values).sqrt().max(1e-12).recip();
            part.for_each_in_row(row, |col, value| {
                entries.push(((first + col) as u32, scale * value));
            });
            first += part.cols();
        }
        rows.push_row(entries.drain(..));
    }
    Cow::Owned(rows)
}

/// The squared hinge loss is least where the margin is `2p − 1`.
fn scores(mut margins: Dense) -> Dense {
    simd::map(margins.as_mut_slice(), |margin| (1.0 + margin) / 2.0);
    margins
}

fn load(archive: &Reader<'_>, name: &str, shape: &ModelShape) -> Result<Box<dyn Expert>, Error> {
    let blocks = archive.indices(&format!("{name}.blocks"), None, shape.blocks.len())?;
    let features: usize = blocks.iter().map(|&block| shape.blocks[block].cols).sum();
    let model = SvmModel {
        weights: archive.rows(&format!("{name}.weights"), features, shape.labels)?,
        intercepts: archive.vector(&format!("{name}.intercepts"), shape.labels)?,
    };
    Ok(Box::new(Svm { blocks, model }))
}

impl Expert for Svm {
    fn score(&self, features: &Features, _: &[Dense]) -> Result<Dense, Error> {
        Ok(scores(self.model.margins(&joined(features, &self.blocks))))
    }

    fn save(&self, archive: &mut Writer, name: &str) {
        archive.indices(&format!("{name}.blocks"), &self.blocks);
        archive.rows(&format!("{name}.weights"), &self.model.weights);
        archive.vector(&format!("{name}.intercepts"), &self.model.intercepts);
    }
}
