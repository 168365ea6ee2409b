//! Tagging a half-tagged sheet: what to add, what to doubt, why, and what to look at first.

mod likeness;
mod review;
mod sheet;
mod summary;
mod sure;
mod verdict;

pub use self::sheet::{TagOptions, Tagging, tag};
pub use self::summary::TagSummary;
pub use self::sure::SurePrediction;
pub use self::verdict::TaggedRow;
