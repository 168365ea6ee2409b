//! A sentence encoder's identity and progress, whether or not this build can run one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The sentence encoder that a model was trained with. It accepts no other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EmbedderIdentity {
    /// Its name on the Hugging Face hub, or the absolute path of its folder.
    pub name: String,
    /// Its commit on the hub. A folder has none.
    pub revision: Option<String>,
    /// SHA-256 over its settings, tokenizer and weights.
    pub checksum: String,
    /// What is put before every text.
    pub prefix: String,
}

impl fmt::Display for EmbedderIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", self.name)?;
        if let Some(revision) = &self.revision {
            write!(f, "revision {revision:.12}, ")?;
        }
        write!(f, "checksum {:.12})", self.checksum)
    }
}

/// How far an [`Embedder`](crate::Embedder) has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EmbedderProgress {
    /// Whether the counts are bytes of a file that is being downloaded, or else texts.
    pub is_download: bool,
    /// How many are done.
    pub done: u64,
    /// How many there are, or 0 until that is known.
    pub total: u64,
}

/// Hears of progress, and returns whether to go on.
pub(super) type Watcher<'a> = dyn Fn(EmbedderProgress) -> bool + Sync + 'a;
