//! The public data sets: where each comes from, and what its files must hash to.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use serde::Deserialize;

/// One data set of `datasets/manifest.json`.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) domain: String,
    pub(crate) attributes: String,
    pub(crate) credit: String,
    /// The address of the folder that holds the files.
    pub(super) source: String,
    /// The files whose rows together are the data set; none if it is not read as one.
    pub(super) rows_in: Vec<String>,
    /// For a table with no header row, the position of its tags column.
    pub(super) tags_in: Option<String>,
    /// By path within a data folder.
    pub(super) sha256: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Manifest {
    datasets: Vec<Entry>,
}

pub(super) fn entries() -> &'static [Entry] {
    static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
        let text = include_str!("../../../datasets/manifest.json");
        serde_json::from_str(text).expect("the manifest is valid")
    });
    &MANIFEST.datasets
}

pub(crate) fn entry(name: &str) -> Result<&'static Entry> {
    entries().iter().find(|entry| entry.name.eq_ignore_ascii_case(name)).with_context(|| {
        let names: Vec<&str> = entries().iter().map(|entry| entry.name.as_str()).collect();
        format!("there is no public data set `{name}`; choose from {}", names.join(", "))
    })
}
