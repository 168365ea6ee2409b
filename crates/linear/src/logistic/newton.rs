//! Truncated Newton steps for a block of labels. Each lane has its own step sizes.
//!
//! The objective is divided by `cost` here, so that the loss has weight 1.

use mlc_matrix::simd::vectorised;

use super::loss::Loss;
use super::{LabelReport, LogisticParams, Stop};
use crate::lanes::{Lanes, WIDTH, dot};

/// The share of the Hessian's diagonal in the preconditioner. All of it would scatter the many
/// equal eigenvalues that the penalty gives to rare features.
const DIAGONAL_SHARE: f32 = 0.3;
/// Conjugate gradients stop once a step gains this fraction of the average step.
const FORCING: f32 = 0.3;
const MAX_CONJUGATE_STEPS: usize = 200;
const MAX_SEARCH_STEPS: usize = 30;

/// Weights and an intercept, or a change in them.
pub(super) struct Point {
    pub weights: Vec<Lanes>,
    pub intercept: Lanes,
}

pub(super) struct Newton<'a> {
    params: &'a LogisticParams,
    loss: Loss<'a>,
    /// 1 where a weight may move, 0 where it stays; `None` if all may.
    free: Option<Vec<Lanes>>,
    at: Point,
    step: Point,
    /// The means of the columns, weighted by the loss's curvature.
    means: Vec<Lanes>,
    /// The inverse of the preconditioner.
    scales: Vec<Lanes>,
    residual: Vec<Lanes>,
    direction: Vec<Lanes>,
}

impl<'a> Newton<'a> {
    pub(super) fn new(
        params: &'a LogisticParams,
        loss: Loss<'a>,
        start: Point,
        free: Option<Vec<Lanes>>,
    ) -> Self {
        let [weights, means, scales, residual, direction] =
            std::array::from_fn(|_| vec![Lanes::ZERO; start.weights.len()]);
        let step = Point { weights, intercept: Lanes::ZERO };
        Self { params, loss, free, at: start, step, means, scales, residual, direction }
    }

    pub(super) fn minimize(mut self) -> (Point, [LabelReport; WIDTH]) {
        self.loss.aim(&self.at.weights, self.at.intercept);
        let mut objective = self.advance_loss(Lanes::ZERO + 1.0);
        let mut reports =
            [LabelReport { objective: 0.0, iterations: 0, stop: Stop::MaxIterations }; WIDTH];
        let mut active = Lanes::ZERO + 1.0;
        for _ in 0..self.params.max_iterations {
            self.find_step(active);
            let distance = self.search_line(active);
            for (weight, &step) in self.at.weights.iter_mut().zip(&self.step.weights) {
                *weight += step * distance;
            }
            self.at.intercept += self.step.intercept * distance;
            let before = std::mem::replace(&mut objective, self.advance_loss(distance));
            for (lane, report) in reports.iter_mut().enumerate() {
                report.iterations += active.0[lane] as usize;
                let gain = before.0[lane] - objective.0[lane];
                if gain <= self.params.tolerance * objective.0[lane] || gain.is_nan() {
                    (report.stop, active.0[lane]) = (Stop::Converged, 0.0);
                }
            }
            if active.0 == [0.0; WIDTH] {
                break;
            }
        }
        for (report, objective) in reports.iter_mut().zip(objective.0) {
            report.objective = objective * self.params.cost;
        }
        (self.at, reports)
    }

    /// The inner product of which the penalty is half the square.
    fn penalty_dot(&self, a: &Point, b: &Point) -> Lanes {
        let intercepts = a.intercept * b.intercept * self.params.intercept_penalty;
        (dot(&a.weights, &b.weights) + intercepts) / self.params.cost
    }

    /// Brings the loss's margins up to the current point, and returns the objective there.
    fn advance_loss(&mut self, distance: Lanes) -> Lanes {
        self.loss.advance(distance) + self.penalty_dot(&self.at, &self.at) * 0.5
    }

    /// Solves Newton's equations roughly, for the lanes where `active` is 1.
    ///
    /// The intercept is eliminated first. That centres the columns without making them dense, and
    /// so removes the Hessian's largest eigenvalue.
    fn find_step(&mut self, active: Lanes) {
        let ridge = self.params.cost.recip();
        let intercept_ridge = self.params.intercept_penalty * ridge;
        let ([slope, curvature], sums) = self.loss.differentiate();
        let slope = slope + self.at.intercept * intercept_ridge;
        let curvature = curvature + intercept_ridge;
        vectorised(
            #[inline(always)]
            || {
                for col in 0..self.means.len() {
                    let mean = sums.values[col] / curvature;
                    let spread = (sums.squares[col] - sums.values[col] * mean).map(f32::abs);
                    let free = self.free.as_ref().map_or(active, |free| free[col] * active);
                    let gradient = sums.gradient[col] + self.at.weights[col] * ridge;
                    self.means[col] = mean;
                    self.scales[col] = free / (spread * DIAGONAL_SHARE + ridge);
                    self.residual[col] = mean * slope - gradient;
                }
            },
        );
        vectorised(
            #[inline(always)]
            || self.conjugate_gradients(ridge),
        );
        self.step.intercept = -(slope / curvature + dot(&self.means, &self.step.weights));
    }

    /// Leaves in `step.weights` the centred Hessian's inverse times `residual`.
    #[inline(always)]
    fn conjugate_gradients(&mut self, ridge: f32) {
        let Self { loss, step, means, scales, residual, direction, .. } = self;
        step.weights.fill(Lanes::ZERO);
        direction.fill(Lanes::ZERO);
        let mut size = Lanes::ZERO;
        for (&residual, &scale) in residual.iter().zip(&*scales) {
            size += residual * residual * scale;
        }
        // Below this, a lane's residual is rounding error.
        let floor = size * 1e-12 + f32::MIN_POSITIVE;
        let ratio = |size: Lanes, a: Lanes, b: Lanes| {
            Lanes::from_fn(|lane| {
                let is_sound = size.0[lane] > floor.0[lane] && b.0[lane] > 0.0;
                if is_sound { a.0[lane] / b.0[lane] } else { 0.0 }
            })
        };
        let (mut momentum, mut total_gain) = (Lanes::ZERO, Lanes::ZERO);
        let mut settled = [false; WIDTH];
        for count in 1..=MAX_CONJUGATE_STEPS {
            let (mut offset, mut length) = (Lanes::ZERO, Lanes::ZERO);
            for (col, direction) in direction.iter_mut().enumerate() {
                *direction = residual[col] * scales[col] + *direction * momentum;
                offset += means[col] * *direction;
                length += *direction * *direction;
            }
            let product = loss.hessian_times(direction, -offset);
            let stride = ratio(size, size, dot(direction, product) + length * ridge);
            let mut next_size = Lanes::ZERO;
            for (col, residual) in residual.iter_mut().enumerate() {
                step.weights[col] += direction[col] * stride;
                *residual = *residual - (product[col] + direction[col] * ridge) * stride;
                next_size += *residual * *residual * scales[col];
            }
            let gain = stride * size;
            total_gain += gain;
            momentum = ratio(size, next_size, size);
            size = next_size;
            // A settled lane rides along, since that costs nothing and improves its step.
            for (lane, settled) in settled.iter_mut().enumerate() {
                *settled |= gain.0[lane] * count as f32 <= FORCING * total_gain.0[lane];
            }
            if settled == [true; WIDTH] {
                break;
            }
        }
    }

    /// How far to go along the step: near the minimum on that line, or 0 where `active` is 0.
    ///
    /// Far from the optimum a rare label's full step overshoots many times over, so a close search
    /// saves whole iterations. It takes no pass over the features.
    fn search_line(&mut self, active: Lanes) -> Lanes {
        self.loss.aim(&self.step.weights, self.step.intercept);
        let penalty_slope = self.penalty_dot(&self.at, &self.step);
        let penalty_curvature = self.penalty_dot(&self.step, &self.step);
        let mut searches = active.0.map(Search::starting_at);
        let distances = |searches: &[Search; WIDTH]| Lanes::from_fn(|lane| searches[lane].distance);
        for _ in 0..MAX_SEARCH_STEPS {
            let distance = distances(&searches);
            let [slope, curvature] = self.loss.slopes(distance);
            let slope = slope + penalty_slope + penalty_curvature * distance;
            let curvature = curvature + penalty_curvature;
            for (lane, search) in searches.iter_mut().enumerate() {
                search.refine(slope.0[lane], curvature.0[lane]);
            }
            if searches.iter().all(|search| search.is_done) {
                break;
            }
        }
        distances(&searches)
    }
}

/// Newton's method in one dimension, kept inside a bracket of the minimum.
struct Search {
    distance: f32,
    low: f32,
    high: f32,
    is_done: bool,
}

impl Search {
    fn starting_at(distance: f32) -> Self {
        Self { distance, low: 0.0, high: f32::INFINITY, is_done: distance == 0.0 }
    }

    fn refine(&mut self, slope: f32, curvature: f32) {
        if self.is_done || slope == 0.0 {
            self.is_done = true;
            return;
        }
        *(if slope < 0.0 { &mut self.low } else { &mut self.high }) = self.distance;
        let next = (self.distance - slope / curvature).min(4.0 * self.distance);
        if self.low <= next && next <= self.high && next > 0.0 {
            self.is_done = (next - self.distance).abs() <= 0.2 * self.distance;
            self.distance = next;
        } else {
            self.distance = self.low + (self.high - self.low) / 3.0;
        }
    }
}
