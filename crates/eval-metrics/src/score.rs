//! The numbers that metrics are made of.

/// A score, usually `f32` or `f64`. Only the order of scores matters: higher means more likely.
pub trait Score: Copy + Into<f64> + Sync {}

impl<T: Copy + Into<f64> + Sync> Score for T {}

/// `part / whole`, or 0 when `whole` is 0.
pub(crate) fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
