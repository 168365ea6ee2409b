//! Feeding guessed labels back in as inputs.

use mlc_matrix::{Dense, simd};

/// Adds to each row of `scores` the rows of `effects` for the labels whose guess reaches `threshold`.
pub(super) fn add_label_effects(
    mut scores: Dense,
    guesses: &Dense,
    threshold: f32,
    effects: &Dense,
) -> Dense {
    for (scores, guesses) in scores.iter_rows_mut().zip(guesses.iter_rows()) {
        for (&guess, effect) in guesses.iter().zip(effects.iter_rows()) {
            if guess >= threshold {
                simd::axpy(scores, 1.0, effect);
            }
        }
    }
    scores
}
