//! Stands in for `pretrained.rs` in a build without the feature `embed`, where nothing can load.

use mlc_matrix::Dense;

use super::identity::{EmbedderIdentity, Watcher};
use crate::Error;
use crate::encode::features::Pooling;

pub(super) enum Pretrained {}

pub(super) enum Vectors {}

impl Pretrained {
    pub(super) fn load(
        _: Option<&str>,
        _: &[&str],
        _: bool,
        _: &Watcher<'_>,
    ) -> Result<Self, Error> {
        let message =
            "this needs a sentence encoder, but was built without the cargo feature `embed`";
        Err(Error::Invalid(message.to_owned()))
    }

    pub(super) fn reload(
        _: &EmbedderIdentity,
        source: Option<&str>,
        cache: bool,
        watcher: &Watcher<'_>,
    ) -> Result<Self, Error> {
        Self::load(source, &[], cache, watcher)
    }

    pub(super) fn identity(&self) -> EmbedderIdentity {
        match *self {}
    }

    pub(super) fn embed(&self, _: &[&str], _: &Watcher<'_>) -> Result<Vectors, Error> {
        match *self {}
    }
}

impl Vectors {
    pub(super) fn select_rows(&self, _: &[usize]) -> Self {
        match *self {}
    }

    pub(super) fn pooled(&self, _: Pooling) -> Dense {
        match *self {}
    }
}
