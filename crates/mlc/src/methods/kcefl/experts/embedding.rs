//! Kernel ridge on each pooling of a pretrained encoder's token vectors.

use mlc_data::{BlockKind, Pooling};

use super::expert::{Kind, Trained};
use super::kernel::{KernelExpert, Ridge, clusters_for};
use crate::Error;
use crate::methods::kcefl::centres::FEWER_CENTRES;
use crate::methods::kcefl::problem::Problem;
use crate::methods::kcefl::search::{Choice, Search};
use crate::methods::kcefl::view::{View, Weighting};

pub(super) const EMBEDDING: Kind = Kind { names: &NAMES, fit, load: KernelExpert::load };

const NAMES: [&str; 3] = ["layers", "mean", "max"];
const POOLINGS: [Pooling; 3] = [Pooling::Layers, Pooling::Mean, Pooling::Max];

fn fit(problem: &Problem<'_>, _: &[Trained]) -> Result<Vec<Trained>, Error> {
    let features = problem.features;
    let view = |(name, pooling)| {
        let block = features.blocks.iter().position(|b| b.kind == BlockKind::Embedding(pooling))?;
        Some((name, View::fit(features, &[block], Weighting::Plain)))
    };
    let views: Vec<_> = NAMES.into_iter().zip(POOLINGS).filter_map(view).collect();
    let Some((_, last_layer)) = views.get(1) else { return Ok(Vec::new()) };
    // Neighbours are much the same in every pooling, and the last layer's mean is narrow.
    let clusters = clusters_for(problem, &last_layer.points(features)?, FEWER_CENTRES);
    let search = Search::new(problem);
    let fit_view = |(name, view): (&'static str, View)| {
        let (choice, _) = search.best(&view, Choice::start(1))?;
        let ridge = Ridge { problem, params: choice.params(), clusters: clusters.as_deref() };
        let points = view.points(features)?;
        ridge.train(name, view, &points)
    };
    views.into_iter().map(fit_view).collect()
}
