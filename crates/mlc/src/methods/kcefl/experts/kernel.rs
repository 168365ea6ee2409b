//! Kernel ridge on one view, which several kinds of expert are made of.

use mlc_data::Features;
use mlc_linear::{Kernel, KernelModel, KernelRidge, KernelRidgeOptions, KernelRidgeParams, Points};
use mlc_matrix::{Dense, Rows};
use mlc_splits::Split;

use super::expert::{Expert, Trained};
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;
use crate::methods::kcefl::centres::{Cluster, centres, clusters};
use crate::methods::kcefl::problem::Problem;
use crate::methods::kcefl::view::View;

/// The rows held out together for the second stage, which reads leaks more readily than the blend.
const LARGE_BLOCK: usize = 256;

/// A model without a large block is noticeably worse on few rows, so the blend gets this many small ones.
const SMALL_BLOCKS: usize = 40;
const FEW_ROWS: usize = 2500;

/// The widest points that get a linear term.
const MOST_COLUMNS: usize = 5000;

/// The most `rows × columns²` to spend on the linear term of sparse points.
const MOST_PRODUCTS: f64 = 4e9;

pub(super) struct KernelExpert {
    pub(super) view: View,
    pub(super) model: KernelModel,
}

/// How to solve kernel ridge on a problem's rows.
#[derive(Clone, Copy)]
pub(super) struct Ridge<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) params: KernelRidgeParams,
    /// `None` for the exact kernel.
    pub(super) clusters: Option<&'a [Cluster]>,
}

/// The clusters to build kernels on, or `None` if the settings ask for exact ones.
pub(super) fn clusters_for(
    problem: &Problem<'_>,
    points: &Points,
    most: usize,
) -> Option<Vec<Cluster>> {
    let is_exact = problem.params.keep_rows && problem.rows() <= problem.params.exact_rows;
    (!is_exact).then(|| clusters(problem, points, problem.params.landmarks.unwrap_or(most)))
}

impl<'a> Ridge<'a> {
    pub(super) fn with(&self, params: KernelRidgeParams) -> Self {
        Self { params, ..*self }
    }

    /// The centres come from `all` points, as they owe nothing to the labels.
    fn factorise(
        &self,
        all: &Points,
        train: &'a Points,
        groups: Option<&'a [u32]>,
    ) -> Result<KernelRidge<'a>, Error> {
        // On many sparse rows the linear term costs more than it adds to the support vector machine.
        let is_slow = all.rows() as f64 * (all.cols() as f64).powi(2) > MOST_PRODUCTS
            && all.parts().iter().any(Rows::is_sparse);
        let has_linear = all.cols() <= MOST_COLUMNS && !is_slow;
        let options = KernelRidgeOptions {
            centres: self.clusters.map(|clusters| centres(all, clusters)).transpose()?,
            // Half of the kernel's own linear part. The centres supply the rest.
            linear: if has_linear { self.params.kernel.slope().max(1e-3) } else { 0.0 },
            groups,
            cancel: Some(self.problem.task.cancel),
        };
        self.params.factorise_with(train, options).map_err(Error::solver)
    }

    pub(super) fn fit(&self, points: &Points) -> Result<KernelModel, Error> {
        self.problem.targets.fit(&self.factorise(points, points, None)?)
    }

    /// The scores of a split's test rows, from a fit on its training rows.
    pub(super) fn test(&self, points: &Points, split: &Split) -> Result<Dense, Error> {
        let (train, targets) =
            (points.select_rows(&split.train), self.problem.targets.select_rows(&split.train));
        let model = targets.fit(&self.factorise(points, &train, None)?)?;
        Ok(model.predict(&points.select_rows(&split.test)))
    }

    /// The expert on a view that owes nothing to the labels, so that one factorisation serves all.
    pub(super) fn train(
        &self,
        name: &'static str,
        view: View,
        points: &Points,
    ) -> Result<Trained, Error> {
        let trained =
            |(model, held_out)| Trained::new(name, (KernelExpert { view, model }, held_out));
        let (targets, small) = (&self.problem.targets, points.rows().div_ceil(SMALL_BLOCKS).max(4));
        let blocks = |most_rows| self.problem.held_out_blocks(most_rows);
        let Some((small, large)) = blocks(small.min(LARGE_BLOCK)).zip(blocks(LARGE_BLOCK)) else {
            return self
                .problem
                .cross_fit(|| self.fit(points), |split| self.test(points, split))
                .map(trained);
        };
        let ridge = self.factorise(points, points, Some(&small))?;
        if !targets.complete {
            // A row's labels fill its neighbours' unknown cells and would come back, so folds are hidden.
            let model = targets.fit(&ridge)?;
            let held_out = self.problem.held_out(|Split { test, .. }| {
                Ok(targets.hiding(test).fit_and_hold_out(&ridge)?.1.select_rows(test))
            });
            return Ok(trained((model, held_out?)));
        }
        let by_small =
            (points.rows() <= FEW_ROWS).then(|| targets.fit_and_hold_out(&ridge)).transpose()?;
        let by_large =
            targets.fit_and_hold_out(&ridge.with_groups(&large).map_err(Error::solver)?)?;
        Ok(match by_small {
            Some(tested) => Trained { by_large_blocks: Some(by_large.1), ..trained(tested) },
            None => trained(by_large),
        })
    }
}

impl KernelExpert {
    pub(super) fn load(
        archive: &Reader<'_>,
        name: &str,
        shape: &ModelShape,
    ) -> Result<Box<dyn Expert>, Error> {
        let view = View::load(archive, name, shape)?;
        let model = load_model(archive, name, &view.widths(), shape.labels)?;
        Ok(Box::new(Self { view, model }))
    }
}

impl Expert for KernelExpert {
    fn score(&self, features: &Features, _: &[Dense]) -> Result<Dense, Error> {
        // An explanation scores many copies of a row, most of which differ only in other blocks.
        let (points, runs) = self.view.points_of_runs(features)?;
        Ok(self.model.predict(&points).select_rows(&runs))
    }

    fn save(&self, archive: &mut Writer, name: &str) {
        self.view.save(archive, name);
        save_model(&self.model, archive, name);
    }

    fn has_kernel(&self) -> bool {
        true
    }
}

pub(super) fn save_model(model: &KernelModel, archive: &mut Writer, name: &str) {
    let family = match model.kernel {
        Kernel::Gaussian(_) => "gaussian",
        Kernel::Laplace(_) => "laplace",
    };
    archive.vector(&format!("{name}.{family}"), &[model.kernel.gamma()]);
    for (index, part) in model.centres.parts().iter().enumerate() {
        archive.rows(&format!("{name}.centres{index}"), part);
    }
    archive.indices(&format!("{name}.sloped"), &[model.slopes.len()]);
    for (index, slopes) in model.slopes.iter().enumerate() {
        archive.dense(&format!("{name}.slopes{index}"), slopes);
    }
    archive.dense(&format!("{name}.coefficients"), &model.coefficients);
    archive.vector(&format!("{name}.intercepts"), &model.intercepts);
}

/// Whether the experts come from a format-1 model, which numbered them.
pub(super) fn is_format_1(archive: &Reader<'_>) -> bool {
    archive.has_part("expert0")
}

/// Reads a model whose points have parts of the given widths.
pub(super) fn load_model(
    archive: &Reader<'_>,
    name: &str,
    widths: &[usize],
    outputs: usize,
) -> Result<KernelModel, Error> {
    let gamma = |family| archive.vector(&format!("{name}.{family}"), 1).map(|gamma| gamma[0]);
    let kernel =
        gamma("laplace").map(Kernel::Laplace).or(gamma("gaussian").map(Kernel::Gaussian))?;
    let coefficients = archive.dense(&format!("{name}.coefficients"), None, outputs)?;
    let centres = |(index, &width)| {
        archive.rows(&format!("{name}.centres{index}"), coefficients.rows(), width)
    };
    let centres = widths.iter().enumerate().map(centres).collect::<Result<_, _>>()?;
    let slopes = |(index, &width)| archive.dense(&format!("{name}.slopes{index}"), width, outputs);
    let sloped = match is_format_1(archive) {
        true => &[],
        false => &widths[..archive.indices(&format!("{name}.sloped"), 1, widths.len() + 1)?[0]],
    };
    Ok(KernelModel {
        kernel,
        centres: Points::new(centres).map_err(Error::damaged)?,
        coefficients,
        slopes: sloped.iter().enumerate().map(slopes).collect::<Result<_, _>>()?,
        intercepts: archive.vector(&format!("{name}.intercepts"), outputs)?,
    })
}
