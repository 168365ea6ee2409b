//! Repeated fits on one pattern.

use anyhow::{Context, Result};
use mlc_clustered_reduction::{ReductionParams, Solver};
use mlc_experiment::stats::Summary;
use rayon::prelude::*;

use super::design::{FIRST_GROUP, Pattern};

#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub(super) groups: usize,
    pub(super) rank: usize,
    pub(super) solver: Solver,
    pub(super) standardise: bool,
}

impl Setting {
    pub(super) fn exact(groups: usize, rank: usize) -> Self {
        Self { groups, rank, solver: Solver::Exact, standardise: true }
    }
}

pub(super) struct Outcome {
    /// The Hamming loss on the test rows.
    pub(super) loss: Summary,
    /// The share of runs that found exactly the two true groups.
    pub(super) recovered: f64,
}

/// One outcome per setting. Within a run, every setting sees the same data.
pub(super) fn simulate(
    pattern: Pattern,
    runs: usize,
    settings: &[Setting],
) -> Result<Vec<Outcome>> {
    let results = (0..runs).into_par_iter().map(|run| run_once(pattern, run, settings));
    let results = results.collect::<Result<Vec<_>>>()?;
    let outcome = |setting: usize| {
        let (losses, recovered): (Vec<f64>, Vec<f64>) =
            results.iter().map(|run| run[setting]).unzip();
        let loss = Summary::of(&losses).context("a simulation needs at least one run")?;
        Ok(Outcome { loss, recovered: recovered.iter().sum::<f64>() / runs as f64 })
    };
    (0..settings.len()).map(outcome).collect()
}

/// Each setting's loss, and 1 if it recovered the groups.
fn run_once(pattern: Pattern, run: usize, settings: &[Setting]) -> Result<Vec<(f64, f64)>> {
    let raw = pattern.trial(run);
    // The choice of ridge does not depend on the setting, so each scaling makes it once.
    let mut scalings = [(raw.clone(), None), (raw.standardised(), None)];
    let fit = |&Setting { groups, rank, solver, standardise }: &Setting| {
        let (trial, ridge) = &mut scalings[usize::from(standardise)];
        let (groups, rank, seed) = (Some(groups), Some(rank), run as u64);
        let params =
            ReductionParams { groups, rank, ridge: *ridge, solver, seed, ..Default::default() };
        let model = params.fit(&trial.train.features, &trial.train.labels)?;
        *ridge = Some(model.ridge());

        let predicted = model.predict(&trial.test.features)?;
        let loss = predicted.zip_map(&trial.test.labels, |a, b| f64::from(a != b)).mean();
        let recovered = matches!(model.groups(), [first, _] if first.labels == FIRST_GROUP);
        Ok((loss, f64::from(recovered)))
    };
    settings.iter().map(fit).collect()
}
