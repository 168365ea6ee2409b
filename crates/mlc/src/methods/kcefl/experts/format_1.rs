//! The experts of a format-1 model: kernels, or logistic regression on a view.

use mlc_data::Features;
use mlc_linear::LinearModel;
use mlc_matrix::Dense;

use super::expert::{Expert, Kind};
use super::kernel::KernelExpert;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;
use crate::methods::kcefl::view::View;

pub(super) const FORMAT_1: Kind =
    Kind { names: &["expert0", "expert1", "expert2"], fit: |_, _| Ok(Vec::new()), load };

struct Logistic {
    view: View,
    model: LinearModel,
}

fn load(archive: &Reader<'_>, name: &str, shape: &ModelShape) -> Result<Box<dyn Expert>, Error> {
    if !archive.has(&format!("{name}.weights")) {
        return KernelExpert::load(archive, name, shape);
    }
    let view = View::load(archive, name, shape)?;
    let features: usize = view.widths().iter().sum();
    let model = LinearModel {
        weights: archive.dense(&format!("{name}.weights"), features, shape.labels)?,
        intercepts: archive.vector(&format!("{name}.intercepts"), shape.labels)?,
    };
    Ok(Box::new(Logistic { view, model }))
}

impl Expert for Logistic {
    fn score(&self, features: &Features, _: &[Dense]) -> Result<Dense, Error> {
        let points = self.view.points(features)?;
        let (first, rest) = (points.parts()[0].clone(), &points.parts()[1..]);
        Ok(self.model.probabilities(&rest.iter().fold(first, |left, right| left.beside(right))))
    }

    fn save(&self, archive: &mut Writer, name: &str) {
        self.view.save(archive, name);
        archive.dense(&format!("{name}.weights"), &self.model.weights);
        archive.vector(&format!("{name}.intercepts"), &self.model.intercepts);
    }
}
