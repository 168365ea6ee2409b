//! The prior variance of each weight, from how its feature goes with its label.

use mlc_matrix::Sparse;
use mlc_matrix::simd::vectorised;

use crate::lanes::Lanes;

/// In how many of `rows` each feature occurs.
pub(super) fn frequencies(features: &Sparse, rows: &[usize]) -> Vec<f32> {
    let mut counts = vec![0.0; features.cols()];
    for &row in rows {
        features.row(row).0.iter().for_each(|&col| counts[col as usize] += 1.0);
    }
    counts
}

/// `1 + relevance · max(0, ln(p/q))²`, where `p` and `q` are the smoothed shares of a label's positive
/// and negative rows that have the feature.
///
/// `signs` has each row's labels as `±1` or 0, of which `yes` are positive and `known` are not 0.
pub(super) fn variances(
    relevance: f32,
    features: &Sparse,
    signs: impl ExactSizeIterator<Item = (usize, Lanes)>,
    frequencies: &[f32],
    (yes, known): (Lanes, Lanes),
) -> Vec<Lanes> {
    let (share_known, no) = (known / signs.len().max(1) as f32, known - yes + 1.0);
    let (yes, mut cells) = (yes + 0.5, vec![Lanes::ZERO; features.cols()]);
    vectorised(
        #[inline(always)]
        || {
            for (row, signs) in signs.filter(|(_, signs)| signs.0.contains(&1.0)) {
                let is_yes = signs.map(|sign| sign.max(0.0));
                features.row(row).0.iter().for_each(|&col| cells[col as usize] += is_yes);
            }
            for (cell, &frequency) in cells.iter_mut().zip(frequencies) {
                let with_no = (share_known * frequency - *cell).map(|rows| rows.max(0.0));
                let ratio = (*cell + yes / no) * no / (yes * (with_no + 1.0));
                let evidence = ratio.map(|ratio| rough_ln(ratio.max(1.0)));
                *cell = evidence * evidence * relevance + 1.0;
            }
        },
    );
    cells
}

/// The logarithm to within 0.06, read off the float's bits, which vectorises.
#[inline(always)]
fn rough_ln(x: f32) -> f32 {
    (x.to_bits() as i32 - 1_f32.to_bits() as i32) as f32
        * (std::f32::consts::LN_2 / (1 << 23) as f32)
}
