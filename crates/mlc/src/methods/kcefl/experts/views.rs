//! Kernel ridge on three views of the numbers, categories and vectors.

use mlc_data::BlockKind;
use mlc_matrix::Rows;

use super::expert::{Kind, Trained};
use super::kernel::{KernelExpert, Ridge, clusters_for};
use crate::Error;
use crate::methods::kcefl::centres::{FEWER_CENTRES, MOST_CENTRES};
use crate::methods::kcefl::problem::{Problem, Tested};
use crate::methods::kcefl::search::{Choice, Search};
use crate::methods::kcefl::view::{View, Weighting};

pub(super) const VIEWS: Kind =
    Kind { names: &["balanced", "plain", "relevant"], fit, load: KernelExpert::load };

/// The least weight of a block, against the heaviest, where columns are weighed one by one anyway.
const LEAST_WEIGHT: f32 = 0.1;

/// Beside text, the share of the labels' variance that the other columns must explain in the trial.
const LEAST_EXPLAINED: f64 = 0.002;

fn fit(problem: &Problem<'_>, _: &[Trained]) -> Result<Vec<Trained>, Error> {
    let Problem { features, params, .. } = problem;
    let is_viewed =
        |kind| matches!(kind, BlockKind::Numeric | BlockKind::OneHot | BlockKind::Vector);
    let blocks: Vec<usize> = (0..features.blocks.len())
        .filter(|&block| is_viewed(features.blocks[block].kind))
        .collect();
    if blocks.is_empty() {
        return Ok(Vec::new());
    }
    let (search, balanced) =
        (Search::new(problem), View::fit(features, &blocks, Weighting::Balanced));
    let (choice, explained) = search.best(&balanced, Choice::start(blocks.len()))?;
    if explained < LEAST_EXPLAINED && blocks.len() < features.blocks.len() {
        return Ok(Vec::new());
    }

    let view = balanced.clone().weighted(&choice.weights());
    let points = view.points(features)?;
    let clusters = clusters_for(problem, &points, MOST_CENTRES);
    let first = Ridge { problem, params: choice.params(), clusters: clusters.as_deref() };
    let fewer = clusters.as_deref().map(|all| &all[..all.len().min(FEWER_CENTRES)]);
    let later = Ridge { clusters: fewer, ..first };
    let views = if problem.rows() <= params.exact_rows { params.views } else { 1 };

    let plain = || {
        let view = View::fit(features, &blocks, Weighting::Plain);
        let (choice, _) = search.best(&view, choice.clone())?;
        let view = view.weighted(&choice.weights());
        let points = view.points(features)?;
        later.with(choice.params()).train("plain", view, &points)
    };
    let relevant = || Ok(Trained::new("relevant", fit_relevant(&later, &balanced, &choice)?));
    let (first, (plain, relevant)) = rayon::join(
        || first.train("balanced", view, &points),
        || rayon::join(|| (views > 1).then(plain), || (views > 2).then(relevant)),
    );
    [first].into_iter().chain(plain).chain(relevant).collect()
}

/// This view weighs columns by the labels, so it is fitted afresh without each fold.
fn fit_relevant(
    ridge: &Ridge<'_>,
    balanced: &View,
    choice: &Choice,
) -> Result<Tested<KernelExpert>, Error> {
    let Problem { features, targets, .. } = ridge.problem;
    let weights: Vec<f32> = choice.weights().iter().map(|w| w.max(LEAST_WEIGHT)).collect();
    let reshaped = balanced.reshape(features);
    ridge.problem.cross_fit(
        || {
            let view = balanced.relevant(features, &reshaped, targets).weighted(&weights);
            Ok(KernelExpert { model: ridge.fit(&view.scale(&reshaped)?)?, view })
        },
        |split| {
            let train: Vec<Rows> = reshaped.iter().map(|x| x.select_rows(&split.train)).collect();
            let view = balanced.relevant(features, &train, &targets.select_rows(&split.train));
            ridge.test(&view.weighted(&weights).scale(&reshaped)?, split)
        },
    )
}
