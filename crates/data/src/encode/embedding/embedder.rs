//! Which sentence encoder to use, and loading it when it is first needed.

use std::fmt;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::identity::{EmbedderIdentity, EmbedderProgress, Watcher};
use super::pretrained::{Pretrained, Vectors};
use crate::typed_table::TypedTable;
use crate::{Dataset, Error, Hint, Note, OptionName};

/// A pretrained sentence encoder for the text columns. Running one needs the feature `embed`.
///
/// By default it is all-MiniLM-L6-v2 for English texts and paraphrase-multilingual-MiniLM-L12-v2
/// for others, downloaded once from the Hugging Face hub, and its vectors are cached on disk.
#[derive(Clone, Default)]
pub struct Embedder {
    source: Option<String>,
    no_cache: bool,
    progress: Option<Arc<dyn Fn(EmbedderProgress) + Send + Sync>>,
    loaded: OnceLock<Arc<Pretrained>>,
    /// What [`Self::prepared`] embedded, with the row of each text.
    known: Option<Arc<(HashMap<String, usize>, Vectors)>>,
}

impl Embedder {
    /// A BERT-style sentence-transformers model: its name on the hub, or its folder.
    pub fn named(source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..Self::default() }
    }

    /// Whether to read and write the user's cache of vectors. Results are the same either way.
    #[must_use]
    pub fn with_cache(self, cache: bool) -> Self {
        Self { no_cache: !cache, loaded: OnceLock::new(), known: None, ..self }
    }

    /// Tells `progress` of downloads and embedding, possibly from several threads.
    #[must_use]
    pub fn with_progress(
        self,
        progress: impl Fn(EmbedderProgress) + Send + Sync + 'static,
    ) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// The same embedder with the vectors of these data sets in memory, for training many models
    /// on parts of them. The language is judged once, by all their texts.
    ///
    /// # Errors
    /// If there is no text column, the encoder cannot be had, or `cancel` says so.
    pub fn prepared(
        &self,
        data: &[&Dataset],
        cancel: &(dyn Fn() -> bool + Sync),
    ) -> Result<Self, Error> {
        let mut texts = Vec::new();
        for data in data {
            texts.extend(row_texts(&data.table)?);
        }
        let (embedder, _, vectors) = self.settled(&texts, cancel)?;
        let rows = texts.into_iter().zip(0..).collect();
        Ok(Self { known: Some(Arc::new((rows, vectors))), ..embedder })
    }

    /// Which encoder this is, if it has been loaded, as by [`Self::prepared`].
    pub fn identity(&self) -> Option<EmbedderIdentity> {
        self.loaded.get().map(|loaded| loaded.identity())
    }

    /// A copy that keeps to the encoder for `texts`, which encoder that is, and their vectors.
    pub(super) fn settled(
        &self,
        texts: &[String],
        cancel: &(dyn Fn() -> bool + Sync),
    ) -> Result<(Self, EmbedderIdentity, Vectors), Error> {
        let mut settled = self.clone();
        let identity = match self.loaded.get() {
            Some(loaded) => loaded.identity(),
            None => {
                let (source, watcher) = (self.source.as_deref(), self.watcher(cancel));
                let loaded = Pretrained::load(source, &as_strs(texts), !self.no_cache, &watcher);
                let loaded = loaded.map(Arc::new)?;
                settled.loaded = Arc::clone(&loaded).into();
                loaded.identity()
            }
        };
        let vectors = settled.embed(&identity, texts, cancel)?;
        Ok((settled, identity, vectors))
    }

    /// The vectors of `texts` from the encoder of `identity`, and no other.
    pub(super) fn embed(
        &self,
        identity: &EmbedderIdentity,
        texts: &[String],
        cancel: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vectors, Error> {
        let watcher: &Watcher<'_> = &self.watcher(cancel);
        let Some(loaded) = self.loaded.get().filter(|loaded| loaded.identity() == *identity) else {
            let loaded =
                Pretrained::reload(identity, self.source.as_deref(), !self.no_cache, watcher);
            let loaded = loaded.map(Arc::new)?;
            self.loaded.get_or_init(|| Arc::clone(&loaded));
            return loaded.embed(&as_strs(texts), watcher);
        };
        let known = self.known.as_deref().and_then(|(rows, vectors)| {
            let rows: Option<Vec<usize>> =
                texts.iter().map(|text| rows.get(text).copied()).collect();
            Some(vectors.select_rows(&rows?))
        });
        known.map_or_else(|| loaded.embed(&as_strs(texts), watcher), Ok)
    }

    fn watcher(&self, cancel: &(dyn Fn() -> bool + Sync)) -> impl Fn(EmbedderProgress) -> bool {
        move |progress| {
            self.progress.iter().for_each(|tell| tell(progress));
            !cancel()
        }
    }
}

impl fmt::Debug for Embedder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Embedder").field("source", &self.source).finish_non_exhaustive()
    }
}

/// Each row's texts, a line for each column that is not blank.
pub(super) fn row_texts(table: &TypedTable) -> Result<Vec<String>, Error> {
    if table.texts.is_empty() {
        let hint = Hint::new("to read a column as text", OptionName::Text);
        return Err(Error::Unusable(Note::new("there is no text column to embed").with_hint(hint)));
    }
    let join = |row| {
        let cells = table.texts.iter().map(|column| column.values.get(row).trim());
        cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("\n")
    };
    Ok((0..table.rows()).map(join).collect())
}

fn as_strs(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}
