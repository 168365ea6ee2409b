//! The options of every command that trains a model.

use anyhow::{Result, anyhow};
use clap::Args;
use mlc::{FitOptions, Method};

use crate::console::Console;
use crate::embedding::EmbedArgs;
use crate::exit::usage;
use crate::options::Assignment;

/// The setting that every method takes, whether or not it has one of that name.
const MISSING: &str = "missing";

#[derive(Args)]
pub(crate) struct TrainingArgs {
    /// The method; `mlc methods` lists them
    #[arg(long, value_name = "NAME", default_value_t)]
    method: Method,

    /// Change one of the method's settings; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Assignment>,

    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    /// Train even if that would take over 16 GiB, or half an hour on two cores
    #[arg(long)]
    no_limits: bool,

    #[command(flatten)]
    embed: EmbedArgs,
}

/// Checked [`TrainingArgs`].
pub(crate) struct Training {
    pub(crate) method: Method,
    pub(crate) options: FitOptions<'static>,
    pub(crate) embed: EmbedArgs,
}

impl TrainingArgs {
    /// Call this before reading the data, so that a mistake shows at once.
    pub(crate) fn checked(&self) -> Result<Training> {
        let (mut method, mut missing) = (self.method.clone(), None);
        for Assignment { key, value } in &self.set {
            if key == MISSING && method.settings().iter().all(|setting| setting.key != MISSING) {
                let share = value.parse().ok().filter(|share| (0.0..=0.9).contains(share));
                let invalid = || usage(format!("`missing` is {value}, but must be from 0 to 0.9"));
                missing = Some(share.ok_or_else(invalid)?);
            } else {
                method.set(key, value).map_err(usage)?;
            }
        }
        let Self { seed, no_limits, .. } = *self;
        Ok(Training {
            method,
            embed: self.embed.clone(),
            options: FitOptions { seed, no_limits, missing, ..Default::default() },
        })
    }
}

impl Training {
    pub(crate) fn run<T>(
        &self,
        console: Console,
        fit: impl FnOnce(&Method, &FitOptions<'_>) -> Result<T, mlc::Error>,
    ) -> Result<T> {
        let fit = |options: &FitOptions<'_>| fit(&self.method, options);
        with_progress(&self.options, &self.embed, console, fit).map_err(|error| match error {
            mlc::Error::TooLarge { .. } => anyhow!("{error}; or pass --no-limits"),
            _ => error.into(),
        })
    }
}

/// Runs `fit` under a progress bar, with the embedder that was asked for.
pub(crate) fn with_progress<T>(
    options: &FitOptions<'_>,
    embed: &EmbedArgs,
    console: Console,
    fit: impl FnOnce(&FitOptions<'_>) -> T,
) -> T {
    let bar = console.bar("Training");
    let progress = |share| bar.set(share);
    let embedder = embed.embedder(console);
    fit(&FitOptions { progress: Some(&progress), embedder: embedder.as_ref(), ..*options })
}
