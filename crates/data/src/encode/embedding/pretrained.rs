//! The only place that calls `mlc-embed`.

use std::ops::ControlFlow;

use mlc_embed::{Cache, Identity, Options, Progress, Source};
use mlc_matrix::Dense;

use super::identity::{EmbedderIdentity, EmbedderProgress, Watcher};
use crate::encode::features::Pooling;
use crate::{Error, Hint, Note, OptionName};

pub(super) struct Pretrained(mlc_embed::Embedder);

pub(super) struct Vectors(mlc_embed::Vectors);

impl Pretrained {
    /// Without a `source`, the encoder for the language of `texts`.
    pub(super) fn load(
        source: Option<&str>,
        texts: &[&str],
        cache: bool,
        watcher: &Watcher<'_>,
    ) -> Result<Self, Error> {
        let by_language =
            || Source::Hub { name: mlc_embed::encoder_for(texts).into(), revision: None };
        let source = source.map_or_else(by_language, Source::from);
        Ok(Self(mlc_embed::Embedder::load_with(&source, options(cache), &forward(watcher))?))
    }

    /// Without a `source`, from where it was found before.
    pub(super) fn reload(
        identity: &EmbedderIdentity,
        source: Option<&str>,
        cache: bool,
        watcher: &Watcher<'_>,
    ) -> Result<Self, Error> {
        let EmbedderIdentity { name, revision, checksum, prefix } = identity.clone();
        let identity = Identity { name, revision, checksum, prefix };
        let source = source.map_or_else(|| identity.source(), Source::from);
        Ok(Self(mlc_embed::Embedder::reload(
            &identity,
            &source,
            options(cache),
            &forward(watcher),
        )?))
    }

    pub(super) fn identity(&self) -> EmbedderIdentity {
        let Identity { name, revision, checksum, prefix } = self.0.identity().clone();
        EmbedderIdentity { name, revision, checksum, prefix }
    }

    pub(super) fn embed(&self, texts: &[&str], watcher: &Watcher<'_>) -> Result<Vectors, Error> {
        Ok(Vectors(self.0.embed_with(texts, &forward(watcher))?))
    }
}

impl Vectors {
    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        Self(self.0.select_rows(rows))
    }

    pub(super) fn pooled(&self, pooling: Pooling) -> Dense {
        match pooling {
            Pooling::Mean => self.0.mean(),
            Pooling::Layers => self.0.layers(),
            Pooling::Max => self.0.max(),
        }
    }
}

fn options(cache: bool) -> Options {
    Options { cache: Cache::standard().filter(|_| cache), ..Options::default() }
}

fn forward(watcher: &Watcher<'_>) -> impl Fn(Progress) -> ControlFlow<()> + Sync {
    move |progress| {
        let (Progress::Download { done, total } | Progress::Embed { done, total }) = progress;
        let is_download = matches!(progress, Progress::Download { .. });
        match watcher(EmbedderProgress { is_download, done, total }) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}

impl From<mlc_embed::Error> for Error {
    fn from(error: mlc_embed::Error) -> Self {
        use mlc_embed::Error::{Different, NoFolder, Offline};
        let hint = matches!(error, Different { .. } | NoFolder(_) | Offline { .. })
            .then(|| Hint::new("to name the encoder's folder", OptionName::Embedder));
        Self::Unusable(Note { text: error.to_string(), hints: Vec::from_iter(hint) })
    }
}
