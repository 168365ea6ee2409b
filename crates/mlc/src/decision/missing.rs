//! The share of true tags that the training rows lack.

use mlc_data::Labels;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;

/// F1 is flat near its best threshold, so this guess costs little when nothing is missing, and
/// gains much when something is.
const GUESS: f32 = 0.2;

/// Up to this share of exceptions, rows are taken to have one tag each.
const EXCEPTIONS: f32 = 0.01;

/// The share of tagged rows with a second tag from which [`GUESS`] applies in full.
const MULTI_LABEL_FROM: f32 = 0.05;

/// Probabilities above this are compressed towards 1 rather than cut off, to keep their order.
const KNEE: f32 = 0.9;

/// The share of true tags that the training rows are taken to lack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    /// A guess, which only lowers a threshold that is tuned for an F1.
    Guessed(f32),
    /// The user's figure, which also makes scores probabilities of the true tag.
    Given(f32),
}

impl Missing {
    /// What was `given`, or else a fifth, falling to none as fewer rows have a second tag.
    pub(crate) fn of(labels: &Labels, given: Option<f32>) -> Self {
        let guess = || {
            let weight =
                (share_with_more_tags(labels) - EXCEPTIONS) / (MULTI_LABEL_FROM - EXCEPTIONS);
            Self::Guessed((100.0 * GUESS * weight.clamp(0.0, 1.0)).round() / 100.0)
        };
        given.map_or_else(guess, Self::Given)
    }

    pub(crate) fn validate(given: Option<f32>) -> Result<(), Error> {
        let share = given.unwrap_or(0.0);
        require((0.0..=0.9).contains(&share), "missing", share, "from 0 to 0.9")
    }

    /// The share, from 0 to 0.9.
    pub fn share(self) -> f32 {
        let (Self::Guessed(share) | Self::Given(share)) = self;
        share
    }

    /// `p(true) = p(recorded) / (1 − share)` (Elkan and Noto, 2008), if the share was given.
    pub(crate) fn true_tag_score(self, score: f32) -> f32 {
        let Self::Given(share) = self else { return score };
        let (scaled, top) = (score / (1.0 - share), 1.0 / (1.0 - share));
        if scaled <= KNEE || share == 0.0 {
            return scaled;
        }
        // A hyperbola that leaves the knee with slope 1, and takes a score of 1 to 1.
        let (excess, bend) = (scaled - KNEE, 1.0 / (1.0 - KNEE) - 1.0 / (top - KNEE));
        (KNEE + excess / (1.0 + bend * excess)).min(score.max(1.0))
    }
}

/// Whether nearly every labelled row has exactly one of several tags.
pub(super) fn has_one_tag_per_row(labels: &Labels) -> bool {
    let rows = labels.labelled_rows();
    let tagless = rows.iter().filter(|&&row| labels.positives(row).is_empty()).count();
    labels.cols() > 1
        && share_with_more_tags(labels) < EXCEPTIONS
        && (tagless as f32) < EXCEPTIONS * rows.len() as f32
}

/// The share of tagged rows that have a second tag, or an unknown cell that could be one.
fn share_with_more_tags(labels: &Labels) -> f32 {
    let tagged = (0..labels.rows()).filter(|&row| !labels.positives(row).is_empty());
    let has_more = |&row: &usize| labels.positives(row).len() + labels.unknown_in_row(row) > 1;
    tagged.clone().filter(has_more).count() as f32 / tagged.count().max(1) as f32
}
