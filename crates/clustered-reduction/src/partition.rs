//! The search for a partition: clustering the labels' points around subspaces.

use std::collections::HashMap;
use std::rc::Rc;

use mlc_matrix::Dense;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::error::{Cancel, check_cancel};
use crate::features::dot;
use crate::solution::{members, reassign};
use crate::subspace::Subspace;
use crate::{Error, ReductionParams, Stop};

/// Above this many labels the starts race for a few sweeps, and only the winner goes on.
const MANY_LABELS: usize = 32;
const RACE_SWEEPS: usize = 3;
/// Single-label moves that a sweep tests exactly, best estimate first.
const MOVES_TESTED: usize = 6;

/// A local optimum, and the way there.
pub(crate) struct Descent {
    pub(crate) assignment: Vec<usize>,
    /// The points' sum of squares within their subspaces, at the start and after each sweep.
    pub(crate) gains: Vec<f64>,
    pub(crate) stop: Stop,
}

impl Descent {
    fn gain(&self) -> f64 {
        self.gains[self.gains.len() - 1]
    }
}

/// The leading principal coordinates of `points`, enough of them to tell groups apart, if they
/// make the search cheaper. `dimensions` is the total over all groups.
pub(crate) fn sketch(points: &Dense<f64>, dimensions: usize) -> Result<Option<Dense<f64>>, Error> {
    let kept = MANY_LABELS.max(dimensions * 3 / 2);
    if points.rows().min(points.cols()) <= 2 * kept {
        return Ok(None);
    }
    Ok(Some(Subspace::fit(points, kept)?.coordinates(points)))
}

/// A random assignment to groups of nearly equal size.
pub(crate) fn dealt(labels: usize, groups: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut assignment: Vec<usize> = (0..labels).map(|label| label % groups).collect();
    assignment.shuffle(random);
    assignment
}

/// How every label lies against one group's subspace.
struct Lie {
    gain: f64,
    size: usize,
    /// Whether a newcomer could have a direction to itself.
    has_room: bool,
    /// The squared distance of each label from the subspace.
    residuals: Vec<f64>,
    /// How far each label would tilt the subspace, like a leverage in regression.
    leverages: Vec<f64>,
}

pub(crate) struct Search<'a> {
    points: &'a Dense<f64>,
    squared_norms: Vec<f64>,
    groups: usize,
    rank: usize,
    params: &'a ReductionParams,
    cancel: Cancel<'a>,
    /// Different starts meet the same groups again and again.
    solved: HashMap<Vec<usize>, Rc<Lie>>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        points: &'a Dense<f64>,
        (groups, rank): (usize, usize),
        params: &'a ReductionParams,
        cancel: Cancel<'a>,
    ) -> Self {
        let squared_norms = points.iter_rows().map(|point| dot(point, point)).collect();
        Self { points, squared_norms, groups, rank, params, cancel, solved: HashMap::new() }
    }

    /// The best local optimum from this many starts.
    pub(crate) fn best_of(&mut self, starts: usize) -> Result<Descent, Error> {
        let labels = self.points.rows();
        let race = labels > MANY_LABELS;
        let sweeps = if race { RACE_SWEEPS } else { self.params.max_iterations };
        let mut random = ChaCha8Rng::seed_from_u64(self.params.seed);
        let mut best = self.descend(dealt(labels, self.groups, &mut random), sweeps)?;
        for start in 1..starts {
            if self.is_perfect(best.gain()) {
                break;
            }
            let assignment = match start % 2 {
                0 => dealt(labels, self.groups, &mut random),
                _ => self.around_seeds(&mut random),
            };
            let descent = self.descend(assignment, sweeps)?;
            if descent.gain() > best.gain() {
                best = descent;
            }
            if race {
                self.solved.clear();
            }
        }
        if race { self.descend(best.assignment, self.params.max_iterations) } else { Ok(best) }
    }

    pub(crate) fn descend(
        &mut self,
        mut assignment: Vec<usize>,
        sweeps: usize,
    ) -> Result<Descent, Error> {
        let mut gains = vec![total_gain(&self.solve(&assignment)?)];
        for _ in 0..sweeps {
            check_cancel(self.cancel)?;
            let Some((better, gain)) = self.improve(&assignment)? else {
                return Ok(Descent { assignment, gains, stop: Stop::Converged });
            };
            assignment = better;
            gains.push(gain);
        }
        Ok(Descent { assignment, gains, stop: Stop::MaxIterations })
    }

    fn is_perfect(&self, gain: f64) -> bool {
        gain >= (1.0 - 1e-12) * self.squared_norms.iter().sum::<f64>()
    }

    /// Moves all labels to their nearest subspace or, if that gains nothing, moves a single one.
    fn improve(&mut self, assignment: &[usize]) -> Result<Option<(Vec<usize>, f64)>, Error> {
        let lies = self.solve(assignment)?;
        if self.is_perfect(total_gain(&lies)) {
            return Ok(None);
        }
        let to_beat = total_gain(&lies) * (1.0 + self.params.tolerance.max(1e-13));
        let mut nearest = assignment.to_vec();
        reassign(&mut nearest, self.groups, |label, group| lies[group].residuals[label]);
        let single_moves = std::iter::once_with(|| promising_moves(&lies, assignment));
        let single_moves = single_moves.flatten().map(|(label, group)| {
            let mut moved = assignment.to_vec();
            moved[label] = group;
            moved
        });
        for candidate in std::iter::once(nearest).chain(single_moves) {
            let gain = total_gain(&self.solve(&candidate)?);
            if gain > to_beat {
                return Ok(Some((candidate, gain)));
            }
        }
        Ok(None)
    }

    fn solve(&mut self, assignment: &[usize]) -> Result<Vec<Rc<Lie>>, Error> {
        members(assignment, self.groups)
            .into_iter()
            .map(|labels| self.solve_group(labels))
            .collect()
    }

    fn solve_group(&mut self, labels: Vec<usize>) -> Result<Rc<Lie>, Error> {
        if let Some(lie) = self.solved.get(&labels) {
            return Ok(Rc::clone(lie));
        }
        let subspace = Subspace::fit(&self.points.select_rows(&labels), self.rank)?;
        let (coordinates, strengths) = (subspace.coordinates(self.points), &subspace.strengths);
        let residual = |(c, norm): (&[f64], &f64)| (norm - dot(c, c)).max(0.0);
        let leverage = |c: &[f64]| c.iter().zip(strengths).map(|(c, s)| c * c / s).sum();
        let lie = Rc::new(Lie {
            gain: strengths.iter().sum(),
            size: labels.len(),
            has_room: strengths.len() < self.rank,
            residuals: coordinates.iter_rows().zip(&self.squared_norms).map(residual).collect(),
            leverages: coordinates.iter_rows().map(leverage).collect(),
        });
        self.solved.insert(labels, Rc::clone(&lie));
        Ok(lie)
    }

    /// Groups the labels around lines through far-apart labels, drawn as in k-means++.
    fn around_seeds(&self, random: &mut ChaCha8Rng) -> Vec<usize> {
        let mut assignment = vec![0; self.points.rows()];
        let mut distances = self.squared_norms.clone();
        let mut free: Vec<usize> = (0..self.points.rows()).collect();
        for group in 0..self.groups {
            let mut left = random.random::<f64>() * free.iter().map(|&l| distances[l]).sum::<f64>();
            let drawn = free.iter().position(|&label| {
                left -= distances[label];
                left < 0.0
            });
            let seed = free.swap_remove(drawn.unwrap_or(0));
            assignment[seed] = group;
            for &label in &free {
                let along = dot(self.points.row(label), self.points.row(seed));
                let distance = self.squared_norms[label] - along * along / self.squared_norms[seed];
                if distance < distances[label] {
                    (distances[label], assignment[label]) = (distance.max(0.0), group);
                }
            }
        }
        assignment
    }
}

fn total_gain(lies: &[Rc<Lie>]) -> f64 {
    lies.iter().map(|lie| lie.gain).sum()
}

/// Pairs of a label and another group that may gain once both groups are solved again.
///
/// To first order, a point with residual `ρ` and leverage `h` saves `ρ / (1 − h)` by leaving a
/// group, and costs `ρ / (1 + h)` on joining one.
fn promising_moves(lies: &[Rc<Lie>], assignment: &[usize]) -> Vec<(usize, usize)> {
    let mut moves = Vec::new();
    for (label, &home) in assignment.iter().enumerate().filter(|&(_, &home)| lies[home].size > 1) {
        let saving = lies[home].residuals[label] / (1.0 - lies[home].leverages[label]).max(1e-6);
        for (group, lie) in lies.iter().enumerate().filter(|&(group, _)| group != home) {
            let joining = lie.residuals[label] / (1.0 + lie.leverages[label]);
            let cost = if lie.has_room { 0.0 } else { joining };
            // The estimate of the cost runs high, so near misses get a test too.
            if 2.0 * saving > cost {
                moves.push((saving - cost, label, group));
            }
        }
    }
    moves.sort_by(|a, b| b.0.total_cmp(&a.0));
    moves.into_iter().take(MOVES_TESTED).map(|(_, label, group)| (label, group)).collect()
}
