//! The data sets that tasks run on: public ones from the manifest, and generated ones.

mod files;
mod manifest;

use std::path::{self, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use mlc::data::{Dataset, ReadOptions, SyntheticParams, synthetic};
use mlc_experiment::NamedDataset;

use crate::workspace::root;
use files::Places;

pub(crate) use manifest::entry;

const DATA_DIR: &str = "MLC_DATA_DIR";

/// Where public data comes from.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct DataArgs {
    /// Look here before datasets/cache [default: $MLC_DATA_DIR]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Download no data set
    #[arg(long)]
    offline: bool,
}

/// The data sets that could be loaded, and the reason for each that could not.
#[derive(Default)]
pub(crate) struct Loaded {
    pub(crate) datasets: Vec<NamedDataset>,
    pub(crate) skipped: Vec<(String, String)>,
}

impl DataArgs {
    /// Generates a data set, or finds, checks and reads a public one.
    pub(crate) fn load(&self, name: &str) -> Result<Dataset> {
        if let Some(params) = generated(name) {
            return Ok(synthetic(&params));
        }
        let (entry, places) = (entry(name)?, self.places());
        ensure!(
            !entry.rows_in.is_empty(),
            "{name} needs options to be read; give its files to `mlc`"
        );
        let folder = places.folder_of(entry)?;
        let (tags, no_header) = (entry.tags_in.clone(), entry.tags_in.is_some());
        let options = ReadOptions { tags, no_header, ..ReadOptions::default() };
        read(&entry.rows_in.iter().map(|file| folder.join(file)).collect::<Vec<_>>(), &options)
    }

    /// Loads each data set that is at hand, and says which are skipped. A name that does not
    /// exist, or a file with the right checksum that cannot be read, is an error.
    pub(crate) fn load_available(&self, names: &[impl AsRef<str>]) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        for name in names.iter().map(|name| name.as_ref().to_lowercase()) {
            if generated(&name).is_none()
                && let Err(reason) = self.places().folder_of(entry(&name)?)
            {
                eprintln!("skipping {name}: {reason:#}");
                loaded.skipped.push((name, format!("{reason:#}")));
            } else {
                loaded.datasets.push(NamedDataset { data: self.load(&name)?, name });
            }
        }
        Ok(loaded)
    }

    /// What tells tests, which run in other folders, where the data is.
    pub(crate) fn environment(&self) -> Result<Option<(&'static str, PathBuf)>> {
        Ok(self.data_dir().map(path::absolute).transpose()?.map(|folder| (DATA_DIR, folder)))
    }

    fn data_dir(&self) -> Option<PathBuf> {
        self.data_dir
            .clone()
            .or_else(|| env::var_os(DATA_DIR).filter(|dir| !dir.is_empty()).map(Into::into))
    }

    fn places(&self) -> Places {
        let agent = (!self.offline).then(|| files::agent_config().build().new_agent());
        Places { data_dir: self.data_dir(), cache: root().join("datasets/cache"), agent }
    }
}

/// Data sets made in code, so that there is something to run with no files and no network.
fn generated(name: &str) -> Option<SyntheticParams> {
    let dense = SyntheticParams { rows: 600, features: 20, labels: 6, sparse: false, seed: 0 };
    match name {
        "synthetic" => Some(dense),
        "synthetic-sparse" => {
            Some(SyntheticParams { features: 400, labels: 12, sparse: true, ..dense })
        }
        _ => None,
    }
}

/// Reads one file of any format, or several ARFF files with the same header as one.
fn read(parts: &[PathBuf], options: &ReadOptions) -> Result<Dataset> {
    if let [whole] = parts {
        return Ok(Dataset::read(whole, options)?);
    }
    let mut joined = fs::read_to_string(&parts[0])?;
    for part in &parts[1..] {
        let text = fs::read_to_string(part)?;
        let rows =
            text.split_once("@data").with_context(|| format!("{} has no @data", part.display()))?;
        joined += rows.1;
    }
    Ok(Dataset::parse(joined.as_bytes(), &parts[0], options)?)
}

#[derive(clap::Args)]
pub(crate) struct FetchArgs {
    /// The data sets to fetch [default: all in datasets/manifest.json]
    names: Vec<String>,
    #[command(flatten)]
    data: DataArgs,
}

/// Goes on after a failure, so that one run fetches all that it can.
pub(crate) fn fetch(FetchArgs { names, data }: &FetchArgs) -> Result<()> {
    let mut entries = names.iter().map(|name| entry(name)).collect::<Result<Vec<_>>>()?;
    if entries.is_empty() {
        entries.extend(manifest::entries());
    }
    let (places, mut missing) = (data.places(), Vec::new());
    for entry in entries {
        match places.folder_of(entry) {
            Ok(folder) => println!("{} is in {} ({})", entry.name, folder.display(), entry.credit),
            Err(reason) => {
                eprintln!("{}: {reason:#}", entry.name);
                missing.push(entry.name.as_str());
            }
        }
    }
    if !missing.is_empty() {
        bail!("could not fetch {}", missing.join(", "));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifest_has_a_checksum_for_every_file_with_rows() {
        for entry in manifest::entries() {
            assert!(entry.rows_in.iter().all(|file| entry.sha256.contains_key(file)), "{entry:?}");
            assert!(entry.sha256.values().all(|sha256| sha256.len() == 64), "{entry:?}");
        }
    }

    #[test]
    fn the_parts_of_scene_are_read_as_one() {
        let data = DataArgs { data_dir: None, offline: true };
        let Some(scene) = data.load_available(&["scene"]).unwrap().datasets.pop() else {
            return eprintln!("skipped: {DATA_DIR} does not hold scene");
        };
        let summary = scene.data.summary();
        assert_eq!((summary.rows, summary.features, summary.labels.len()), (2407, 294, 6));
    }
}
