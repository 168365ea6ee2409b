//! Dual coordinate descent for the squared hinge loss (Hsieh et al., 2008, algorithm 1).
//!
//! A node's children all learn from the same rows, so they share each pass, one to a SIMD lane.
//! With `D = 1 / (2 · cost)`, a step on row `i` is
//! `αᵢ ← max(0, αᵢ − (yᵢ w·xᵢ − 1 + D αᵢ) / (‖xᵢ‖² + D))`, where `w = Σ αᵢ yᵢ xᵢ`.
//! A feature that only row `i` has needs no weight: it adds its square to that row's `D`.

use std::array::from_fn;

use mlc_matrix::simd;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::TreeParams;
use crate::node::{Node, Weight};
use crate::problem::{Children, Problem, Row};

const LANES: usize = 32;
const MOST_PASSES: usize = 10;

/// A pass that moves the `α` by less than this share of their sum is the last.
const TOLERANCE: f32 = 0.1;

/// The intercept is the weight of one more feature, whose square is this. A small one keeps a rare
/// label from being written off by its intercept alone.
const INTERCEPT_SQUARE: f32 = 0.04;

/// One number for each of some children.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

const ZEROS: Lanes = Lanes([0.0; LANES]);

/// Trains the classifiers of a node's `children`.
pub(crate) fn solve(
    problem: &Problem,
    children: usize,
    params: &TreeParams,
    rng: &mut impl Rng,
) -> Node {
    let (mut intercepts, mut kept) = (Vec::new(), Vec::new());
    for first in (0..children).step_by(LANES) {
        let count = LANES.min(children - first);
        let (weights, own) = descend(problem, first, count, params.cost, rng);
        intercepts.extend(&own.0[..count]);
        for (feature, Lanes(weights)) in problem.features.iter().zip(&weights) {
            let lanes_where = |holds: &dyn Fn(f32) -> bool| {
                (0..LANES).fold(0, |bits, lane| bits | Children::from(holds(weights[lane])) << lane)
            };
            let mut lanes = lanes_where(&|w| w > params.least_weight) & feature.may_rise >> first
                | lanes_where(&|w| w < -params.least_weight) & feature.may_fall >> first;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                kept.push((feature.column, Weight::new(first + lane, weights[lane])));
                lanes &= lanes - 1;
            }
        }
    }
    kept.sort_by_key(|&(column, _)| column);
    let features = || kept.chunk_by(|a, b| a.0 == b.0);
    let mut node = Node::new(intercepts, features().count());
    let mut weights = Vec::new();
    for run in features() {
        weights.clear();
        weights.extend(run.iter().map(|&(_, weight)| weight));
        node.push(run[0].0, &weights);
    }
    node
}

/// The weights and intercepts of the `count` children from `first`.
fn descend(
    problem: &Problem,
    first: usize,
    count: usize,
    cost: f32,
    rng: &mut impl Rng,
) -> (Vec<Lanes>, Lanes) {
    let (mut weights, mut intercepts) = (vec![ZEROS; problem.features.len()], ZEROS);
    let mut duals = vec![ZEROS; problem.rows.len()];
    let mut order: Vec<u32> = (0..problem.rows.len() as u32).collect();
    // A lane with no child has a margin of 0 to reach, and so stays at rest.
    let wanted: [f32; LANES] = from_fn(|lane| f32::from(lane < count));
    for _ in 0..MOST_PASSES {
        order.shuffle(rng);
        let (moved, total) = simd::vectorised(
            #[inline(always)]
            || {
                let (mut moved, mut total, mut offsets) =
                    ([0.0; LANES], [0.0; LANES], intercepts.0);
                for &index in &order {
                    let Row { span, positive, kept, left_out } = problem.rows[index as usize];
                    let entries = &problem.entries[span.0..span.1];
                    let mut margins = offsets;
                    for &(feature, value) in entries {
                        margins = plus(margins, value, weights[feature as usize].0);
                    }
                    let (bits, old) = ((positive >> first) as u32, duals[index as usize].0);
                    let signs: [f32; LANES] =
                        from_fn(|l| if bits & 1 << l != 0 { 1.0 } else { -1.0 });
                    let diagonal = 0.5 / cost + left_out;
                    let rate = (kept + INTERCEPT_SQUARE + diagonal).recip();
                    let new: [f32; LANES] = from_fn(|l| {
                        let slope = signs[l] * margins[l] - wanted[l] + diagonal * old[l];
                        (old[l] - rate * slope).max(0.0)
                    });
                    let steps: [f32; LANES] = from_fn(|l| (new[l] - old[l]) * signs[l]);
                    duals[index as usize].0 = new;
                    for &(feature, value) in entries {
                        let weights = &mut weights[feature as usize].0;
                        *weights = plus(*weights, value, steps);
                    }
                    offsets = plus(offsets, INTERCEPT_SQUARE, steps);
                    (moved, total) = (plus(moved, 1.0, steps.map(f32::abs)), plus(total, 1.0, new));
                }
                intercepts.0 = offsets;
                (moved, total)
            },
        );
        if simd::sum(&moved) <= TOLERANCE * simd::sum(&total) {
            break;
        }
    }
    (weights, intercepts)
}

/// `y + a · x`.
#[inline(always)]
fn plus(mut y: [f32; LANES], a: f32, x: [f32; LANES]) -> [f32; LANES] {
    for lane in 0..LANES {
        y[lane] += a * x[lane];
    }
    y
}
