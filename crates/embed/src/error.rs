//! What can go wrong in finding, loading and running an encoder.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why an encoder could not be found, loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The folder of an encoder does not exist.
    #[error("there is no encoder at {}: it is not a folder", .0.display())]
    NoFolder(PathBuf),
    /// The hub has no such model, or does not let this user have it.
    #[error(
        "`{name}` is neither a folder nor a model that the Hugging Face hub offers; \
         check its spelling, or set HF_TOKEN if it is private"
    )]
    NotOnHub {
        /// The name asked for.
        name: String,
    },
    /// There is no copy in the cache, and none could be fetched.
    #[error(
        "{name} is not in {}, and cannot be downloaded: {cause}. To get it, run \
         `hf download {name} --local-dir FOLDER` on a machine that is online, copy the folder \
         here, and name it as the embedder",
        cache.display()
    )]
    Offline {
        /// The model's name on the hub.
        name: String,
        /// The Hugging Face cache that was searched.
        cache: PathBuf,
        /// What stopped the download.
        cause: String,
    },
    /// The encoder lacks a file that is needed.
    #[error("{encoder} has no {file}; an encoder needs {}", crate::config::REQUIRED_FILES.join(", "))]
    MissingFile {
        /// Its name or folder.
        encoder: String,
        /// The file.
        file: &'static str,
    },
    /// The encoder has a part that this crate cannot run.
    #[error("{encoder} cannot be run: its {part} is `{found}`, and must be {supported}")]
    Unsupported {
        /// Its name or folder.
        encoder: String,
        /// Such as `architecture` or `activation`.
        part: &'static str,
        /// What the encoder has.
        found: String,
        /// What would work.
        supported: &'static str,
    },
    /// A file of the encoder cannot be read, or is not what its name says.
    #[error("cannot read {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The files differ from those that an [`Identity`](crate::Identity) records.
    #[error(
        "{encoder} is not the encoder that was used before, {expected}: \
         its checksum is {found:.12}, not {checksum:.12}"
    )]
    Different {
        /// The name or folder that was loaded.
        encoder: String,
        /// Its checksum.
        found: String,
        /// The recorded name.
        expected: String,
        /// The recorded checksum.
        checksum: String,
    },
    /// The [`Watcher`](crate::Watcher) asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
