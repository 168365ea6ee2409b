//! What a method implements.

pub(crate) mod projection;

use std::ops::ControlFlow;

use mlc_data::{BlockShape, EncoderOptions, Features, Labels};
use mlc_matrix::{Dense, Rows};

use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::prediction::Scored;
use crate::{Error, Folds, HeldOut, MethodInfo};

/// A method's line in the list: its description, and the settings that it starts from.
pub(crate) struct Entry<P> {
    pub(crate) info: MethodInfo,
    pub(crate) defaults: fn() -> P,
}

/// A method's settings, which know how to train it and how to read it back.
pub(crate) trait Learner: Sync {
    /// A line of help for each field, as `(field, help)`.
    fn help(&self) -> &'static [(&'static str, &'static str)];

    /// Called before each of the functions below.
    fn validate(&self) -> Result<(), Error>;

    /// Roughly what [`Self::fit`] would take, so that a hopeless run is refused at once.
    fn cost(&self, size: &Size) -> Cost;

    /// The share of true tags that the training rows lack, if the settings give it.
    fn missing(&self) -> Option<f32> {
        None
    }

    /// The features that [`Self::fit`] needs beside the usual blocks.
    fn encoding(&self) -> EncoderOptions {
        EncoderOptions::default()
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error>;

    /// Reads what [`Scorer::save`] wrote. The file may lie: check every shape that scoring relies on.
    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error>;
}

/// A trained method.
pub(crate) trait Scorer: Send + Sync {
    /// Scores at least one row of features, laid out as in training.
    fn score(&self, features: &Features) -> Result<Scored, Error>;

    fn save(&self, archive: &mut Writer);

    /// The labels that are scored for each row, unless all are.
    fn candidates(&self) -> Option<usize> {
        None
    }

    /// Whether training rows can be read back from what [`Self::save`] writes.
    fn stores_rows(&self) -> bool {
        false
    }
}

/// One training job. There is at least one row, feature and label, and every row has a known cell.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) features: &'a Features,
    pub(crate) labels: &'a Labels,
    pub(crate) label_names: &'a [String],
    pub(crate) feature_names: &'a (dyn Fn() -> Vec<String> + Sync),
    pub(crate) folds: &'a Folds,
    /// Whether each row will be judged by its held-out scores, so that a sample will not do.
    pub(crate) every_row: bool,
    pub(crate) seed: u64,
    /// Takes the share of the work that is done, from 0 to 1.
    pub(crate) progress: &'a (dyn Fn(f64) + Sync),
    /// Whether the caller wants to stop.
    pub(crate) cancel: &'a (dyn Fn() -> bool + Sync),
}

impl Task<'_> {
    /// [`Error::Cancelled`] if the caller wants to stop. Long work asks several times a second.
    pub(crate) fn cancelled(&self) -> Result<(), Error> {
        if (self.cancel)() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Says how much is done, and whether to go on, in the form that the solvers' callbacks take.
    pub(crate) fn report(&self, done: f64) -> ControlFlow<()> {
        (self.progress)(done);
        if (self.cancel)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The labels, with unknown cells read as "no".
    pub(crate) fn positives(&self) -> Dense<bool> {
        self.labels.map(|cell| cell == Some(true))
    }
}

/// A 1 for each cell that says yes.
pub(crate) fn sparse_positives(labels: &Labels) -> Rows {
    labels.to_sparse().into()
}

/// The widths that a stored model must have.
pub(crate) struct ModelShape {
    pub(crate) blocks: Vec<BlockShape>,
    /// The width of all blocks together.
    pub(crate) features: usize,
    /// The width of [`Features::columns`], or 0 if there are none.
    pub(crate) columns: usize,
    /// Whether there are [`Features::mentions`].
    pub(crate) mentions: bool,
    /// Whether there are [`Features::name_cosines`].
    pub(crate) name_cosines: bool,
    pub(crate) labels: usize,
}

/// The outcome of training.
pub(crate) struct Fitted {
    pub(crate) scorer: Box<dyn Scorer>,
    /// How the method itself turns scores into label sets.
    pub(crate) rule: Rule,
    /// What users should know about this fit, a sentence each.
    pub(crate) notes: Vec<String>,
    /// Each training row's scores as if it were new, from a method that has them anyway.
    /// The rule is then always tuned.
    pub(crate) held_out: Option<HeldOut>,
}

impl Fitted {
    pub(crate) fn new(scorer: impl Scorer + 'static, rule: Rule) -> Self {
        Self { scorer: Box::new(scorer), rule, notes: Vec::new(), held_out: None }
    }
}
