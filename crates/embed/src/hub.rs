//! Finding a model in the Hugging Face cache, so that a copy there loads without an HTTP client.

use std::path::PathBuf;
use std::{env, fs};

use crate::config::{MODULES, REQUIRED_FILES};
#[cfg(feature = "download")]
use crate::download::Download;
use crate::{Error, Watcher};

/// Whether this has the form `model` or `owner/model`.
pub(crate) fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.splitn(2, '/').all(is_part)
}

/// The folder that holds this revision's files, after downloading any that it lacks.
#[cfg_attr(not(feature = "download"), expect(unused_variables))]
pub(crate) fn snapshot(
    name: &str,
    revision: &str,
    watcher: &Watcher<'_>,
) -> Result<PathBuf, Error> {
    if !is_name(name) || !is_name(revision) {
        return Err(Error::NotOnHub { name: name.to_owned() });
    }
    let cache = cache_folder();
    let model = cache.join(format!("models--{}", name.replace('/', "--")));
    let commit = fs::read_to_string(model.join("refs").join(revision));
    let folder = model.join("snapshots").join(commit.as_deref().map_or(revision, str::trim));
    let is_usable = REQUIRED_FILES.iter().all(|file| folder.join(file).exists());
    // Another program may have fetched the network alone, without its sentence settings.
    if is_usable && folder.join(MODULES).exists() {
        return Ok(folder);
    }
    let offline = |cause: &str| {
        Err(Error::Offline { name: name.to_owned(), cache: cache.clone(), cause: cause.to_owned() })
    };
    let fetched = match is_offline() {
        true => offline("HF_HUB_OFFLINE is set"),
        #[cfg(feature = "download")]
        false => Download { name, revision, cache: &cache, folder: &model }.run(watcher),
        #[cfg(not(feature = "download"))]
        false => offline("this program was built without the feature `download`"),
    };
    match fetched {
        Err(Error::Offline { .. }) if is_usable => Ok(folder),
        fetched => fetched,
    }
}

fn is_offline() -> bool {
    env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

fn cache_folder() -> PathBuf {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = || set("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home =
        || set("HF_HOME").unwrap_or_else(|| caches().unwrap_or_default().join("huggingface"));
    (set("HF_HUB_CACHE").or_else(|| set("HUGGINGFACE_HUB_CACHE")))
        .unwrap_or_else(|| home().join("hub"))
}
