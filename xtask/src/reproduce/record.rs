//! Everything that the report is made from, kept so that it can be made again.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mlc_experiment::{Document, Results};
use serde::{Deserialize, Serialize};

const FILE: &str = "run.json";
const VERSION: u32 = 1;
const FIGURES_FOLDER: &str = "similarity";

pub(super) struct Record {
    pub(super) tables: Results,
    pub(super) figures: Option<Results>,
    pub(super) circumstances: Circumstances,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Circumstances {
    /// The flags that chose the grid, each after a space.
    pub(super) selection: String,
    pub(super) hardware: String,
    /// The time that the whole run took; `None` if it reused jobs.
    pub(super) seconds: Option<f64>,
    /// Data sets that were not at hand, each with the reason.
    pub(super) skipped: Vec<(String, String)>,
    pub(super) simulation: Option<Document>,
}

#[derive(Serialize, Deserialize)]
struct RunFile {
    version: u32,
    has_figures: bool,
    circumstances: Circumstances,
}

impl Record {
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        self.tables.write(folder)?;
        if let Some(figures) = &self.figures {
            figures.write(folder.join(FIGURES_FOLDER))?;
        }
        let circumstances = self.circumstances.clone();
        let run = RunFile { version: VERSION, has_figures: self.figures.is_some(), circumstances };
        Ok(mlc::data::write_atomically(folder.join(FILE), |output| {
            Ok(serde_json::to_writer(output, &run)?)
        })?)
    }

    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let read = || -> Result<RunFile> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        let RunFile { version, has_figures, circumstances } = read().with_context(|| {
            format!("cannot read {}, which reproduce-tables writes", path.display())
        })?;
        ensure!(version == VERSION, "{} has version {version}, not {VERSION}", path.display());
        let figures =
            has_figures.then(|| Results::read(folder.join(FIGURES_FOLDER))).transpose()?;
        Ok(Self { tables: Results::read(folder)?, figures, circumstances })
    }
}
