//! Finished jobs on disk, one file each.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::entry::Entry;
use crate::files::{self, Stored, hex, io_error};
use crate::{Error, Job, Measurement};

impl Stored for Measurement {
    const FORMAT: &'static str = "mlc-job";
    const VERSION: u32 = 1;
}

pub(super) struct Store {
    folder: PathBuf,
    build: &'static Sha256,
}

impl Store {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        files::create_folder(folder)?;
        Ok(Self { folder: folder.into(), build: build()? })
    }

    /// A file that is missing or cannot be read only means that the job runs again.
    pub(super) fn load(&self, entry: &Entry<'_>) -> Option<Measurement> {
        files::read_json(&self.path(entry)?).ok()
    }

    pub(super) fn save(&self, entry: &Entry<'_>, measurement: &Measurement) -> Result<(), Error> {
        self.path(entry).map_or(Ok(()), |path| files::write_json(&path, measurement))
    }

    /// A method from outside has none, as nothing here would show that it has changed. Nor
    /// has one whose sentence encoder was not prepared.
    fn path(&self, entry: &Entry<'_>) -> Option<PathBuf> {
        let job = Job { dataset: 0, column: 0, ..entry.job() };
        let (method, checksum) = (job.method.as_ref()?, &entry.dataset().checksum);
        let encoder = match entry.embedder() {
            Some(embedder) => embedder.identity().map(|own| Some((own.checksum, own.prefix)))?,
            None => None,
        };
        // The text need only be stable within one executable, which is part of the key.
        let key = self.build.clone().chain_update(format!("{checksum} {job:?} {encoder:?}"));
        Some(self.folder.join(format!("{}-{}.json", method.name(), &hex(key)[..32])))
    }
}

/// A hasher that has read the running executable. Unlike a version number, that changes with every
/// edit to a method, to a dependency or to the compiler's flags.
fn build() -> Result<&'static Sha256, Error> {
    static BUILD: OnceLock<Sha256> = OnceLock::new();
    if let Some(build) = BUILD.get() {
        return Ok(build);
    }
    let path = std::env::current_exe().map_err(io_error("find", Path::new("this program")))?;
    let executable = fs::read(&path).map_err(io_error("read", &path))?;
    Ok(BUILD.get_or_init(|| Sha256::new_with_prefix(executable)))
}
