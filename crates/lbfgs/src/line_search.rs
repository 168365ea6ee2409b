//! A search for the strong Wolfe conditions (Nocedal and Wright, Algorithms 3.5 and 3.6).

use crate::Stop;

const SUFFICIENT_DECREASE: f64 = 1e-4;
/// Loose, as suits a quasi-Newton method: the unit step nearly always passes.
const CURVATURE: f64 = 0.9;
const MAX_TRIALS: usize = 25;

/// The objective along the search direction.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub(crate) step: f64,
    pub(crate) value: f64,
    pub(crate) slope: f64,
}

impl Trial {
    fn is_finite(&self) -> bool {
        self.value.is_finite() && self.slope.is_finite()
    }
}

/// Searches onwards from `start`, given the trial at the unit step. The point returned is the last
/// one evaluated. If the conditions cannot be met, it is the lowest with a sufficient decrease.
pub(crate) fn search(
    start: Trial,
    unit: Trial,
    mut evaluate: impl FnMut(f64) -> Trial,
) -> Result<Trial, Stop> {
    let (mut trial, mut low, mut high) = (unit, start, None::<Trial>);
    let mut any_finite = false;
    for trials in 1.. {
        any_finite |= trial.is_finite();
        let previous = low;
        let ceiling = low.value.min(start.value + SUFFICIENT_DECREASE * trial.step * start.slope);
        if !trial.is_finite() || trial.value > ceiling {
            high = Some(trial);
        } else if trial.slope.abs() <= -CURVATURE * start.slope {
            return Ok(trial);
        } else {
            if trial.slope * (trial.step - low.step) >= 0.0 {
                high = Some(low);
            }
            low = trial;
        }

        let lost_in_rounding = high.is_some_and(|high| {
            ((high.step - low.step) * start.slope).abs() <= f64::EPSILON * start.value.abs()
        });
        if trials == MAX_TRIALS || lost_in_rounding {
            break;
        }
        trial = evaluate(high.map_or_else(|| beyond(previous, low), |high| between(low, high)));
    }

    if low.value >= start.value {
        return Err(if any_finite { Stop::NoDescent } else { Stop::NotFinite });
    }
    let last = if trial.step == low.step { trial } else { evaluate(low.step) };
    if last.is_finite() { Ok(last) } else { Err(Stop::NotFinite) }
}

/// The next step while the objective is still falling steeply at `far`.
fn beyond(near: Trial, far: Trial) -> f64 {
    let fraction = cubic_minimum(near, far).filter(|&fraction| fraction > 1.0);
    near.step + fraction.map_or(10.0, |f| f.clamp(2.0, 10.0)) * (far.step - near.step)
}

/// The next step inside a bracket, kept clear of both ends so that the bracket shrinks.
fn between(low: Trial, high: Trial) -> f64 {
    let fraction = match cubic_minimum(low, high) {
        Some(fraction) => fraction.clamp(0.1, 0.9),
        // Retreat quickly from an overflow until some step is known to be good.
        None if low.step == 0.0 => 0.1,
        None => 0.5,
    };
    low.step + fraction * (high.step - low.step)
}

/// Where the cubic through two trials has its minimum, as a fraction of the way from `a` to `b`.
fn cubic_minimum(a: Trial, b: Trial) -> Option<f64> {
    let width = b.step - a.step;
    let (slope_a, slope_b) = (a.slope * width, b.slope * width);
    let bend = slope_a + slope_b - 3.0 * (b.value - a.value);
    let root = (bend * bend - slope_a * slope_b).sqrt();
    let fraction = 1.0 - (slope_b + root - bend) / (slope_b - slope_a + 2.0 * root);
    fraction.is_finite().then_some(fraction)
}
