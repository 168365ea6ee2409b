//! What the blend sees of a cell.
//!
//! With `s` the pooled score, `π` the label's log odds, `t` the row's best pooled score, and
//! `o(s) = ln((s₊ + 0.02) / ((1 − s)₊ + 0.02))`, the terms are:
//!
//! | Terms | Tell |
//! |---|---|
//! | `o(s)`, `s`, `s²` | the score |
//! | `π`, `π·s` | how common the label is |
//! | `t`, `t·s`, `ln(0.1 + Σ s₊)` over the row | how sure the row is |
//! | `ln(0.1 + Σ (s′ − s)₊)` over the row's 16 best scores `s′` | how far the cell is behind |
//! | `p − s` and `o(p) − o(s)` for each expert's score `p` | how the experts differ |
//! | `c`, `c·π`, `c·s` for each clue `c` from the label's name | what the name says |

use mlc_data::Features;
use mlc_matrix::{Dense, simd};

use super::names::Names;
use super::pool::Pool;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;

/// The terms of the first four lines above.
const COMMON: usize = 9;

/// The best labels of a row that another is compared with.
const RIVALS: usize = 16;

/// What the terms take from the training rows.
pub(super) struct Terms {
    /// Each label's log odds.
    pub(super) priors: Vec<f32>,
    /// A format-1 model has none. It pools by the mean, and lacks the terms `o(p) − o(s)`.
    pub(super) pool: Option<Pool>,
    pub(super) names: Names,
}

/// Some rows, with each expert's scores of them.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub(super) features: &'a Features,
    pub(super) scores: &'a [&'a Dense],
}

/// The terms of one row's cells.
pub(super) struct RowTerms {
    /// `terms × labels`.
    pub(super) cells: Dense,
    rivals: Vec<f32>,
}

impl RowTerms {
    pub(super) fn pooled(&self) -> &[f32] {
        self.cells.row(1)
    }
}

impl Terms {
    pub(super) fn count(&self, experts: usize) -> usize {
        COMMON + experts * (1 + usize::from(self.pool.is_some())) + 3 * self.names.clues()
    }

    pub(super) fn scratch(&self, experts: usize) -> RowTerms {
        RowTerms { cells: Dense::zeros(self.count(experts), self.priors.len()), rivals: Vec::new() }
    }

    pub(super) fn write(
        &self,
        Evidence { features, scores }: Evidence<'_>,
        row: usize,
        out: &mut RowTerms,
    ) {
        let first_clue = out.cells.rows() - 3 * self.names.clues();
        self.names.write(features, row, out.cells.iter_rows_mut().skip(first_clue).step_by(3));
        let mut terms = out.cells.iter_rows_mut();
        let mut next = || terms.next().unwrap_or_default();
        let [odds, score, squared, prior, by_prior, top, by_top, total, behind] =
            std::array::from_fn::<_, COMMON, _>(|_| next());

        if let Some(pool) = &self.pool {
            pool.write(scores, row, score);
        } else {
            score.fill(0.0);
            scores
                .iter()
                .for_each(|own| simd::axpy(score, 1.0 / scores.len() as f32, own.row(row)));
        }
        for own in scores {
            combine(next(), own.row(row), score, |own, pooled| (own - pooled).clamp(-1.0, 1.0));
        }
        simd::map(score, |s| s.clamp(-0.1, 1.1));
        log_odds(odds, score);
        for own in scores.iter().filter(|_| self.pool.is_some()) {
            let difference = next();
            log_odds(difference, own.row(row));
            simd::axpy(difference, -1.0, odds);
        }
        for _ in 0..self.names.clues() {
            let clue = next();
            combine(next(), clue, &self.priors, |clue, prior| clue * prior);
            combine(next(), clue, score, |clue, s| clue * s);
        }

        let rivals = best_scores(score, &mut out.rivals);
        let best = simd::max(rivals);
        behind.fill(0.1);
        rivals.iter().for_each(|r| simd::update(behind, score, |sum, s| sum + (r - s).max(0.0)));
        simd::ln(behind);
        simd::update(total, score, |_, s| s.max(0.0));
        total.fill((0.1 + simd::sum(total)).ln());
        simd::update(squared, score, |_, s| s * s);
        prior.copy_from_slice(&self.priors);
        combine(by_prior, &self.priors, score, |prior, s| prior * s);
        top.fill(best);
        simd::update(by_top, score, |_, s| best * s);
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        archive.vector("blend.priors", &self.priors);
        self.pool.iter().for_each(|pool| pool.save(archive));
        self.names.save(archive);
    }

    pub(super) fn load(
        archive: &Reader<'_>,
        experts: usize,
        shape: &ModelShape,
    ) -> Result<Self, Error> {
        Ok(Self {
            priors: archive.vector("blend.priors", shape.labels)?,
            pool: Pool::load(archive, experts, shape.labels)?,
            names: Names::load(archive, shape)?,
        })
    }
}

#[inline(always)]
fn combine(out: &mut [f32], a: &[f32], b: &[f32], f: impl Fn(f32, f32) -> f32) {
    out.copy_from_slice(a);
    simd::update(out, b, f);
}

fn log_odds(out: &mut [f32], scores: &[f32]) {
    simd::update(out, scores, |_, s| (s.max(0.0) + 0.02) / ((1.0 - s).max(0.0) + 0.02));
    simd::ln(out);
}

fn best_scores<'a>(scores: &[f32], buffer: &'a mut Vec<f32>) -> &'a [f32] {
    // The least of the best scores of sixteen runs is a floor for the sixteen best.
    let runs = scores.chunks((scores.len() / RIVALS).max(1)).take(RIVALS);
    let floor = runs.map(simd::max).fold(f32::INFINITY, f32::min);
    buffer.clear();
    buffer.extend(scores.iter().filter(|&&score| score >= floor));
    if buffer.len() > RIVALS {
        buffer.select_nth_unstable_by(RIVALS, |a, b| b.total_cmp(a));
        buffer.truncate(RIVALS);
    }
    buffer
}
