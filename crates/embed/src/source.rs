//! Where an encoder's files are.

use std::fmt;
use std::path::PathBuf;

use crate::config::require_files;
use crate::{Error, Watcher, hub};

/// Where to find an encoder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A model on the Hugging Face hub. A copy in the hub's cache is used without the network.
    Hub {
        /// Such as `intfloat/e5-small-v2`.
        name: String,
        /// A commit, branch or tag. The default is `main`.
        revision: Option<String>,
    },
    /// A folder, as sentence-transformers saves one.
    Folder(PathBuf),
}

/// A folder if there is one of that name or it cannot be a name on the hub, and otherwise a model
/// there. A name without an owner belongs to `sentence-transformers`.
impl From<&str> for Source {
    fn from(name: &str) -> Self {
        let path = PathBuf::from(name);
        if path.exists() || !hub::is_name(name) {
            return Self::Folder(path);
        }
        let owner = if name.contains('/') { "" } else { "sentence-transformers/" };
        Self::Hub { name: format!("{owner}{name}"), revision: None }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub { name, .. } => name.fmt(f),
            Self::Folder(path) => path.display().fmt(f),
        }
    }
}

/// An encoder's files on this machine.
pub(crate) struct Located {
    /// The name on the hub, or the folder's absolute path.
    pub(crate) name: String,
    pub(crate) commit: Option<String>,
    pub(crate) folder: PathBuf,
}

impl Source {
    pub(crate) fn locate(&self, watcher: &Watcher<'_>) -> Result<Located, Error> {
        match self {
            Self::Hub { name, revision } => {
                let folder = hub::snapshot(name, revision.as_deref().unwrap_or("main"), watcher)?;
                let commit = folder.file_name().map(|name| name.to_string_lossy().into_owned());
                Ok(Located { name: name.clone(), commit, folder })
            }
            Self::Folder(path) if path.is_dir() => {
                let folder = std::path::absolute(path).map_err(|cause| Error::file(path, cause))?;
                let name = folder.display().to_string();
                require_files(&name, &folder)?;
                Ok(Located { name, commit: None, folder })
            }
            Self::Folder(path) => Err(Error::NoFolder(path.clone())),
        }
    }
}
