//! One trained model of the first stage, on its own view of the features.

use mlc_data::Features;
use mlc_linear::{Kernel, KernelModel, LinearModel, Points};
use mlc_matrix::Dense;

use super::view::View;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;

pub(super) enum Expert {
    Kernel(View, KernelModel),
    Logistic(View, LinearModel),
}

impl Expert {
    /// Estimates of each label's probability, which may stray outside `[0, 1]`.
    pub(super) fn score(&self, features: &Features) -> Result<Dense, Error> {
        Ok(match self {
            Self::Kernel(view, model) => model.predict(&view.points(features)?),
            Self::Logistic(view, model) => model.probabilities(&view.joined(features)?),
        })
    }

    pub(super) fn save(&self, archive: &mut Writer, name: &str) {
        let (Self::Kernel(view, _) | Self::Logistic(view, _)) = self;
        view.save(archive, name);
        match self {
            Self::Kernel(_, model) => save_kernel_model(model, archive, name),
            Self::Logistic(_, model) => {
                archive.dense(&format!("{name}.weights"), &model.weights);
                archive.vector(&format!("{name}.intercepts"), &model.intercepts);
            }
        }
    }

    pub(super) fn load(
        archive: &Reader<'_>,
        name: &str,
        shape: &ModelShape,
    ) -> Result<Self, Error> {
        let view = View::load(archive, name, shape)?;
        let widths: Vec<usize> = view.used_blocks().map(|block| shape.blocks[block].cols).collect();
        if !archive.has(&format!("{name}.weights")) {
            return Ok(Self::Kernel(
                view,
                load_kernel_model(archive, name, &widths, shape.labels)?,
            ));
        }
        let features: usize = widths.iter().sum();
        let model = LinearModel {
            weights: archive.dense(&format!("{name}.weights"), features, shape.labels)?,
            intercepts: archive.vector(&format!("{name}.intercepts"), shape.labels)?,
        };
        Ok(Self::Logistic(view, model))
    }
}

pub(super) fn save_kernel_model(model: &KernelModel, archive: &mut Writer, name: &str) {
    let family = match model.kernel {
        Kernel::Gaussian(_) => "gaussian",
        Kernel::Laplace(_) => "laplace",
    };
    archive.vector(&format!("{name}.{family}"), &[model.kernel.gamma()]);
    for (index, part) in model.centres.parts().iter().enumerate() {
        archive.rows(&format!("{name}.centres{index}"), part);
    }
    archive.dense(&format!("{name}.coefficients"), &model.coefficients);
    archive.vector(&format!("{name}.intercepts"), &model.intercepts);
}

/// Reads a model whose centres have parts of the given widths.
pub(super) fn load_kernel_model(
    archive: &Reader<'_>,
    name: &str,
    widths: &[usize],
    outputs: usize,
) -> Result<KernelModel, Error> {
    let gamma = |family| archive.vector(&format!("{name}.{family}"), 1).map(|gamma| gamma[0]);
    let kernel =
        gamma("laplace").map(Kernel::Laplace).or(gamma("gaussian").map(Kernel::Gaussian))?;
    let coefficients = archive.dense(&format!("{name}.coefficients"), None, outputs)?;
    let part = |(index, &width)| {
        archive.rows(&format!("{name}.centres{index}"), coefficients.rows(), width)
    };
    let parts = widths.iter().enumerate().map(part).collect::<Result<_, _>>()?;
    let intercepts = archive.vector(&format!("{name}.intercepts"), outputs)?;
    Ok(KernelModel {
        kernel,
        centres: Points::new(parts).map_err(Error::damaged)?,
        coefficients,
        intercepts,
    })
}
