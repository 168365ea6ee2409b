//! Holding results to a stored baseline.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use mlc_experiment::{Baseline, Results, Rules};

use crate::console::Console;
use crate::files::Inputs;
use crate::options::checked;

#[derive(Args)]
#[command(next_help_heading = "Regression check")]
pub(super) struct BaselineArgs {
    /// Fail if a score is worse than in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write the baseline from this run, instead of checking against it
    #[arg(long, requires = "baseline")]
    bless: bool,

    /// How much worse a later score may be; it is stored in the baseline
    #[arg(long, value_name = "GAP", requires = "bless", value_parser = gap)]
    #[arg(default_value_t = Baseline::DEFAULT_TOLERANCE)]
    tolerance: f64,
}

fn gap(text: &str) -> Result<f64, String> {
    checked(text, |gap| (0.0..=1.0).contains(gap), "a number from 0 to 1, such as 0.02")
}

pub(super) enum BaselineAction<'a> {
    Bless { path: &'a Path, tolerance: f64 },
    Check(Baseline),
}

impl BaselineArgs {
    pub(super) fn path(&self) -> Option<&PathBuf> {
        self.baseline.as_ref()
    }

    /// Finds any fault with the file before the jobs run.
    pub(super) fn open(&self, inputs: &Inputs) -> Result<Option<BaselineAction<'_>>> {
        let Some(path) = self.path() else { return Ok(None) };
        if self.bless {
            inputs.output(Some(path))?;
            return Ok(Some(BaselineAction::Bless { path, tolerance: self.tolerance }));
        }
        ensure!(path.exists(), "there is no baseline {}; --bless writes one", path.display());
        Ok(Some(BaselineAction::Check(Baseline::load(path)?)))
    }
}

impl BaselineAction<'_> {
    pub(super) fn rules(&self) -> Option<Rules> {
        if let Self::Check(baseline) = self { Some(baseline.rules()) } else { None }
    }

    pub(super) fn apply(self, results: &Results, console: Console) -> Result<()> {
        match self {
            Self::Bless { path, tolerance } => {
                Baseline::of(results, tolerance)?.save(path)?;
                console.say(format_args!("Saved the baseline to {}.", path.display()));
            }
            Self::Check(baseline) => {
                let check = baseline.check(results)?;
                ensure!(check.passed(), "the run falls short of the baseline\n{check}");
                console.say(check);
            }
        }
        Ok(())
    }
}
