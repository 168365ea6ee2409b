//! The simulation of Ikuta et al., and the experiments that explain its results.

mod design;
mod published;
mod runs;

use std::time::Instant;

use anyhow::Result;
use mlc_clustered_reduction::Solver;
use mlc_experiment::{Cell, Document, Table};

use design::{NOISE_FLOOR, Pattern};
use runs::{Setting, simulate};

/// The paper's numbers of groups, all at rank 3.
const GROUPS: [usize; 4] = [1, 2, 3, 5];
const SOLVER_PATTERNS: [Pattern; 4] = [
    Pattern { rows: 30, informative: 6, noise: 1 },
    Pattern { rows: 30, informative: 6, noise: 50 },
    Pattern { rows: 90, informative: 18, noise: 10 },
    Pattern { rows: 300, informative: 18, noise: 50 },
];

/// The simulation's section of the report. The quick cut has 16 patterns and fewer runs.
pub(crate) fn report(quick: bool) -> Result<Document> {
    let in_cut = |pattern: &Pattern| pattern.informative != 12 && [1, 50].contains(&pattern.noise);
    let patterns: Vec<Pattern> = Pattern::all().filter(|p| !quick || in_cut(p)).collect();
    let (runs, solver_runs) = if quick { (20, 2) } else { (100, 20) };

    let mut document = Document::new("Clustered reduction");
    document.heading("Clustered reduction");
    document.paragraph(format!(
        "The simulation of Ikuta et al. has ten labels in two true groups, n training rows and n test rows, c informative features \
         and some noise features. A tenth of the labels are flipped, so no method can expect a \
         Hamming loss below {NOISE_FLOOR:.2}. Features are standardised, and the ridge penalty is \
         cross-validated on the training rows of each run."
    ));
    let start = Instant::now();
    beside_the_paper(&mut document, &patterns, runs)?;
    let fits = patterns.len() * runs * GROUPS.len();
    eprintln!("the simulation's {fits} exact fits took {:.1?}", start.elapsed());
    at_rank_one(&mut document, &patterns, runs)?;
    by_solver(&mut document, solver_runs)?;
    Ok(document)
}

fn beside_the_paper(document: &mut Document, patterns: &[Pattern], runs: usize) -> Result<()> {
    let caption = format!(
        "Hamming loss at r = 3 over {runs} runs, beside the published figure. The floor is \
         {NOISE_FLOOR:.2}. g = 1 is Ji and Ye's method. The paper omits c = 12."
    );
    let columns = GROUPS.into_iter().flat_map(|g| [format!("g = {g}"), format!("paper, g = {g}")]);
    let mut table = pattern_table("simulation", caption, columns);
    let (mut compared, mut lower, mut worst_large) = (0, 0, 0.0_f64);
    for &pattern in patterns {
        let mut cells = Vec::new();
        let outcomes = simulate(pattern, runs, &GROUPS.map(|groups| Setting::exact(groups, 3)))?;
        for (groups, outcome) in GROUPS.into_iter().zip(outcomes) {
            let paper = published::hamming_loss(pattern, groups);
            compared += usize::from(paper.is_some());
            lower += usize::from(paper.is_some_and(|paper| outcome.loss.mean < paper.mean));
            if pattern.rows == 300 {
                worst_large = worst_large.max(outcome.loss.mean);
            }
            cells.extend([Cell::summary(Some(outcome.loss), 3), Cell::summary(paper, 3)]);
        }
        table.push(pattern_cells(pattern).chain(cells));
    }
    document.table(table);
    document.paragraph(format!(
        "The exact solver's mean is below the published one in {lower} of {compared} cells. With \
         n = 300 its highest mean is {worst_large:.3}."
    ));
    Ok(())
}

fn at_rank_one(document: &mut Document, patterns: &[Pattern], runs: usize) -> Result<()> {
    let caption = format!(
        "Hamming loss at r = 1, below the true rank of 2, over {runs} runs, and the share of runs \
         in which g = 2 finds the true groups."
    );
    let columns = ["g = 1", "g = 2", "groups recovered"].map(String::from);
    let mut table = pattern_table("simulation-rank-1", caption, columns);
    for &pattern in patterns {
        let outcomes = simulate(pattern, runs, &[Setting::exact(1, 1), Setting::exact(2, 1)])?;
        let losses = outcomes.iter().map(|outcome| Cell::summary(Some(outcome.loss), 3));
        table.push(
            pattern_cells(pattern).chain(losses).chain([Cell::number(outcomes[1].recovered, 2)]),
        );
    }
    document.table(table);
    Ok(())
}

fn by_solver(document: &mut Document, runs: usize) -> Result<()> {
    let caption = format!(
        "Hamming loss of each solver at g = 2 and r = 3 over {runs} runs. The paper does not say \
         whether it scales the features, so both also run on the raw ones."
    );
    let columns = ["exact", "penalty", "exact, raw", "penalty, raw", "paper"].map(String::from);
    let mut table = pattern_table("simulation-solvers", caption, columns);
    let solvers = |standardise| {
        [Solver::Exact, Solver::Penalty].map(|solver| Setting {
            solver,
            standardise,
            ..Setting::exact(2, 3)
        })
    };
    for pattern in SOLVER_PATTERNS {
        let outcomes = simulate(pattern, runs, [true, false].map(solvers).as_flattened())?;
        let losses = outcomes.iter().map(|outcome| Some(outcome.loss));
        let losses = losses.chain([published::hamming_loss(pattern, 2)]);
        table.push(pattern_cells(pattern).chain(losses.map(|loss| Cell::summary(loss, 3))));
    }
    document.table(table);
    Ok(())
}

fn pattern_table(name: &str, caption: String, columns: impl IntoIterator<Item = String>) -> Table {
    let pattern = ["n", "c", "noise"].map(String::from);
    Table::new(name, caption, pattern.into_iter().chain(columns)).grouped()
}

fn pattern_cells(Pattern { rows, informative, noise }: Pattern) -> impl Iterator<Item = Cell> {
    [rows, informative, noise].into_iter().map(Cell::count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exact_solver_is_below_every_published_figure() {
        let mut compared = 0;
        for pattern in Pattern::all() {
            let outcomes = simulate(pattern, 4, &GROUPS.map(|g| Setting::exact(g, 3))).unwrap();
            for (groups, outcome) in GROUPS.into_iter().zip(outcomes) {
                if let Some(paper) = published::hamming_loss(pattern, groups) {
                    assert!(outcome.loss.mean < paper.mean, "{pattern:?}, g = {groups}");
                    compared += 1;
                }
                assert!(pattern.rows < 300 || (0.09..0.115).contains(&outcome.loss.mean));
            }
        }
        assert_eq!(compared, 128);
    }

    #[test]
    fn grouping_helps_below_the_true_rank() {
        let pattern = Pattern { rows: 90, informative: 18, noise: 50 };
        let outcomes =
            simulate(pattern, 10, &[Setting::exact(1, 1), Setting::exact(2, 1)]).unwrap();
        assert!(outcomes[0].loss.mean > 0.2 && outcomes[1].loss.mean < 0.115);
        assert_eq!((outcomes[0].recovered, outcomes[1].recovered), (0.0, 1.0));
    }
}
