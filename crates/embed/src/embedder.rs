//! Texts in, vectors out.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fmt, fs, iter};

use half::f16;
use mlc_matrix::Dense;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::bert::{Bert, Pooled, Scratch};
use crate::cache::Key;
use crate::config::{Config, TOKENIZER, WEIGHTS};
use crate::progress::{report, unwatched};
use crate::weights::Weights;
use crate::windows::Splitter;
use crate::{Cache, Error, Identity, Precision, Progress, Source, Vectors, Watcher};
use crate::{identity, vectors};

/// Part of every cache key. Raise it whenever a text's record would change.
const RECORD_VERSION: u32 = 1;
/// Texts are finished and cached in rounds of about this size, which bounds memory and lets a
/// cancelled run keep most of its work. A text counts for at least [`LEAST_TEXT_BYTES`].
const ROUND_BYTES: usize = 1 << 20;
const LEAST_TEXT_BYTES: usize = 512;
/// Enough tokens to repay reading the weights, and few enough to stay in a core's cache.
const BATCH_TOKENS: usize = 192;

/// How an [`Embedder`] computes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The arithmetic of the matrix products.
    pub precision: Precision,
    /// Where to keep vectors for later runs. The default is nowhere.
    pub cache: Option<Cache>,
}

/// A pretrained encoder.
///
/// A text's vectors do not depend on the other texts, on the number of threads or on the cache.
pub struct Embedder {
    identity: Identity,
    options: Options,
    config: Config,
    tokenizer_path: PathBuf,
    tokenizer_json: Vec<u8>,
    weights: Weights,
    /// Built for the first text that is not in the cache.
    network: OnceLock<(Splitter, Bert)>,
}

impl Embedder {
    /// Opens a folder, or a model of the Hugging Face hub, with the default [`Options`].
    ///
    /// # Errors
    /// As [`Self::load_with`].
    pub fn load(source: impl Into<Source>) -> Result<Self, Error> {
        Self::load_with(&source.into(), Options::default(), &unwatched)
    }

    /// Opens an encoder, and tells `watcher` of any download.
    ///
    /// # Errors
    /// If it cannot be found, fetched or read, or is [`Error::Unsupported`].
    pub fn load_with(
        source: &Source,
        options: Options,
        watcher: &Watcher<'_>,
    ) -> Result<Self, Error> {
        let found = source.locate(watcher)?;
        let config = Config::read(&found.name, &found.folder)?;
        let tokenizer_path = found.folder.join(TOKENIZER);
        let tokenizer_json =
            fs::read(&tokenizer_path).map_err(|cause| Error::file(&tokenizer_path, cause))?;
        let weights = Weights::open(&found.folder.join(WEIGHTS))?;
        // Nothing is sized by the settings before the weights bear them out.
        Bert::words(&weights, &config)?;
        let identity = Identity {
            checksum: identity::checksum(&config, &tokenizer_json, &weights)?,
            prefix: identity::prefix(&found.name, &config),
            name: found.name,
            revision: found.commit,
        };
        let network = OnceLock::new();
        Ok(Self { identity, options, config, tokenizer_path, tokenizer_json, weights, network })
    }

    /// Opens the encoder that `identity` records, from `source`: [`Identity::source`], or wherever
    /// it has been moved.
    ///
    /// # Errors
    /// As [`Self::load_with`], and [`Error::Different`] if `source` holds another encoder.
    pub fn reload(
        identity: &Identity,
        source: &Source,
        options: Options,
        watcher: &Watcher<'_>,
    ) -> Result<Self, Error> {
        let embedder = Self::load_with(source, options, watcher)?;
        if embedder.identity.checksum != identity.checksum {
            return Err(Error::Different {
                encoder: embedder.identity.name,
                found: embedder.identity.checksum,
                expected: identity.name.clone(),
                checksum: identity.checksum.clone(),
            });
        }
        Ok(Self { identity: identity.clone(), ..embedder })
    }

    /// Which encoder this is.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The vectors of `texts`. A text longer than the model's window is encoded in several.
    ///
    /// # Errors
    /// [`Error::File`] if the tokenizer or the weights prove to be damaged.
    pub fn embed<T: AsRef<str> + Sync>(&self, texts: &[T]) -> Result<Vectors, Error> {
        self.embed_with(texts, &unwatched)
    }

    /// [`Self::embed`], telling `watcher` after every few texts.
    ///
    /// # Errors
    /// As [`Self::embed`], and [`Error::Cancelled`].
    pub fn embed_with<T: AsRef<str> + Sync>(
        &self,
        texts: &[T],
        watcher: &Watcher<'_>,
    ) -> Result<Vectors, Error> {
        self.embed_strs(&texts.iter().map(T::as_ref).collect::<Vec<_>>(), watcher)
    }

    fn embed_strs(&self, texts: &[&str], watcher: &Watcher<'_>) -> Result<Vectors, Error> {
        let Identity { checksum, prefix, .. } = &self.identity;
        let encoder = format!("{checksum:.16}-{:?}-{RECORD_VERSION}", self.options.precision);
        let salted = Sha256::new_with_prefix(format!("{encoder} {checksum} {prefix:?}"));
        let (mut wanted, mut distinct) = (HashMap::new(), Vec::new());
        let position = |&text| {
            let key: Key =
                *salted.clone().chain_update(text).finalize().first_chunk().expect("32 bytes");
            *wanted.entry(key).or_insert_with(|| {
                distinct.push((key, text));
                distinct.len() - 1
            })
        };
        let positions = texts.iter().map(position).collect();
        let mut records = Dense::zeros(distinct.len(), vectors::record_len(&self.config));
        if let Some(cache) = &self.options.cache {
            cache.read(&encoder, &mut wanted, &mut records);
        }
        let mut missing: Vec<usize> = wanted.into_values().collect();
        missing.sort_unstable();

        let (done, total) = (Mutex::new(0), missing.len() as u64);
        let finished = |texts| {
            // The lock keeps the reports in order.
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += texts;
            report(watcher, Progress::Embed { done: *done, total })
        };
        for rows in rounds(&missing, |row| distinct[row].1.len()) {
            let texts: Vec<&str> = rows.iter().map(|&row| distinct[row].1).collect();
            let fresh = self.compute(&texts, &finished)?;
            for (&row, record) in rows.iter().zip(fresh.iter_rows()) {
                records.row_mut(row).copy_from_slice(record);
            }
            if let Some(cache) = &self.options.cache {
                let keys = rows.iter().map(|&row| distinct[row].0);
                cache.write(&encoder, &keys.zip(fresh.iter_rows()).collect::<Vec<_>>());
            }
        }
        Ok(Vectors { records: records.into(), positions, config: self.config.clone() })
    }

    /// A record for each text. `finished` hears how many texts each batch completed.
    fn compute(
        &self,
        texts: &[&str],
        finished: &(impl Fn(u64) -> Result<(), Error> + Sync),
    ) -> Result<Dense<f16>, Error> {
        let (splitter, bert) = self.network()?;
        let split: Vec<_> = (texts.par_iter().map(|text| splitter.split(text)))
            .collect::<Result<_, _>>()
            .map_err(|cause| Error::file(&self.tokenizer_path, cause))?;
        let run = |scratch: &mut Scratch, batch: &Batch<'_>| {
            let pooled = bert.forward(&self.weights, &batch.windows, scratch)?;
            finished(batch.completed_texts).map(|()| pooled)
        };
        let pooled: Vec<Vec<Pooled>> =
            pack(&split).par_iter().map_init(Scratch::default, run).collect::<Result<_, _>>()?;

        let mut pooled = pooled.into_iter().flatten();
        let by_text: Vec<Vec<Pooled>> =
            split.iter().map(|windows| pooled.by_ref().take(windows.len()).collect()).collect();
        let mut records = Dense::zeros(texts.len(), vectors::record_len(&self.config));
        records.par_rows_mut().zip(by_text).for_each(|(row, text)| vectors::record(&text, row));
        if !records.as_slice().iter().fold(true, |all, value: &f16| all & value.is_finite()) {
            return Err(self.weights.error("it gives vectors that are not finite"));
        }
        Ok(records)
    }

    /// Two threads may both build it. Under a lock, one that stole other work could wait on itself.
    fn network(&self) -> Result<&(Splitter, Bert), Error> {
        if let Some(network) = self.network.get() {
            return Ok(network);
        }
        let (splitter, bert) = rayon::join(
            || Splitter::new(&self.tokenizer_json, &self.config, &self.identity.prefix),
            || Bert::load(&self.weights, &self.config, self.options.precision),
        );
        let network = (splitter.map_err(|cause| Error::file(&self.tokenizer_path, cause))?, bert?);
        Ok(self.network.get_or_init(|| network))
    }
}

impl fmt::Debug for Embedder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Embedder").field("identity", &self.identity).finish_non_exhaustive()
    }
}

fn rounds(mut rows: &[usize], bytes: impl Fn(usize) -> usize) -> impl Iterator<Item = &[usize]> {
    iter::from_fn(move || {
        let mut total = 0;
        let fills = |&row: &usize| {
            total += bytes(row).max(LEAST_TEXT_BYTES);
            total >= ROUND_BYTES
        };
        let last = rows.iter().position(fills).or(rows.len().checked_sub(1))?;
        rows.split_off(..=last)
    })
}

/// Windows that go through the network end to end, with no padding between them.
#[derive(Default)]
struct Batch<'a> {
    windows: Vec<&'a [u32]>,
    tokens: usize,
    completed_texts: u64,
}

fn pack(texts: &[Vec<Vec<u32>>]) -> Vec<Batch<'_>> {
    let (mut batches, mut batch) = (Vec::new(), Batch::default());
    for text in texts {
        for window in text {
            if batch.tokens > 0 && batch.tokens + window.len() > BATCH_TOKENS {
                batches.push(std::mem::take(&mut batch));
            }
            batch.tokens += window.len();
            batch.windows.push(window);
        }
        batch.completed_texts += 1;
    }
    batches.push(batch);
    batches
}
