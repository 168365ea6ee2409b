//! What an expert implements.

use mlc_data::Features;
use mlc_matrix::Dense;

use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;
use crate::methods::kcefl::problem::{Problem, Tested};

/// A trained model whose scores go into the blend.
pub(crate) trait Expert: Send + Sync {
    /// Estimates of each label's probability, which may stray outside `[0, 1]`.
    ///
    /// `earlier` has the scores of the experts that were trained before this one.
    fn score(&self, features: &Features, earlier: &[Dense]) -> Result<Dense, Error>;

    /// Writes arrays whose names start with `name` and a dot.
    fn save(&self, archive: &mut Writer, name: &str);

    /// Whether it compares rows with stored points, which `keep_rows` makes the training rows.
    fn has_kernel(&self) -> bool {
        false
    }
}

/// A way to make experts.
pub(crate) struct Kind {
    /// The names that its experts are stored under, in the order in which it makes them.
    pub(crate) names: &'static [&'static str],
    /// Makes none if this kind does not apply to the problem, or would not earn its time.
    pub(crate) fit: fn(&Problem<'_>, &[Trained]) -> Result<Vec<Trained>, Error>,
    pub(crate) load: Load,
}

type Load = fn(&Reader<'_>, &str, &ModelShape) -> Result<Box<dyn Expert>, Error>;

/// An expert, with its held-out scores of the training rows.
pub(crate) struct Trained {
    pub(crate) name: &'static str,
    pub(crate) expert: Box<dyn Expert>,
    pub(crate) held_out: Dense,
    /// If `held_out` leaves out small blocks, the scores that the second stage may read instead.
    pub(crate) by_large_blocks: Option<Dense>,
}

impl Trained {
    pub(super) fn new(
        name: &'static str,
        (expert, held_out): Tested<impl Expert + 'static>,
    ) -> Self {
        Self { name, expert: Box::new(expert), held_out, by_large_blocks: None }
    }
}
