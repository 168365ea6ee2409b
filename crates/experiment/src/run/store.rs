//! Finished jobs on disk, one file each.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::job::Job;
use crate::files::{self, Stored, io_error};
use crate::{Error, Measurement};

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
    pub(super) fn load(&self, job: &Job<'_>) -> Option<Measurement> {
        files::read_json(&self.path(job)).ok()
    }

    pub(super) fn save(&self, job: &Job<'_>, measurement: &Measurement) -> Result<(), Error> {
        files::write_json(&self.path(job), measurement)
    }

    fn path(&self, job: &Job<'_>) -> PathBuf {
        let mut key = self.build.clone();
        job.identify(&mut key);
        self.folder.join(format!("{}-{}.json", job.method.method.name(), &hex(key)[..32]))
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

pub(super) fn hex(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
