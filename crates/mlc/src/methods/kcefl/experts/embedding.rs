//! Kernel ridge on a pretrained encoder's vectors.

use super::expert::{Kind, Trained};
use super::kernel::KernelExpert;
use crate::Error;
use crate::methods::kcefl::problem::Problem;

pub(super) const EMBEDDING: Kind = Kind { names: &[], fit, load: KernelExpert::load };

fn fit(_: &Problem<'_>, _: &[Trained]) -> Result<Vec<Trained>, Error> {
    Ok(Vec::new())
}
