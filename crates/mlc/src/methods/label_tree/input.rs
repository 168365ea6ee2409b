//! The blocks of some rows, joined as the trees take them.

use mlc_data::{Block, BlockKind, Features};
use mlc_matrix::Sparse;

/// A standardised value is cut off here, so that one wild cell does not drown a row.
const FARTHEST: f32 = 10.0;

/// Whether a block has so many entries in a row that only the commonest labels can afford it.
pub(super) fn is_heavy(kind: BlockKind) -> bool {
    !matches!(kind, BlockKind::Numeric | BlockKind::OneHot | BlockKind::Text | BlockKind::Vector)
}

/// The blocks side by side, with equal weight and a length of about 1 in all. Without `heavy`,
/// heavy blocks are left empty.
pub(super) fn join(features: &Features, rows: &[usize], heavy: bool) -> Sparse {
    let is_used = |block: &Block| heavy || !is_heavy(block.kind);
    let used = features.blocks.iter().filter(|block| is_used(block)).count() as f32;
    let (mut joined, mut entries) = (Sparse::new(features.cols()), Vec::new());
    for &row in rows {
        let mut first = 0;
        for block in &features.blocks {
            if is_used(block) {
                // The length of a standardised row says how unusual it is, and is kept.
                let (square, farthest) = match block.kind {
                    BlockKind::Numeric if !block.rows.is_sparse() => {
                        (block.rows.cols() as f32, FARTHEST)
                    }
                    _ => (block.rows.row_values(row).iter().map(|v| v * v).sum(), f32::MAX),
                };
                let scale = (used * square).max(1e-20).sqrt().recip();
                block.rows.for_each_in_row(row, |col, value| {
                    entries.push(((first + col) as u32, scale * value.clamp(-farthest, farthest)));
                });
            }
            first += block.rows.cols();
        }
        joined.push_row(entries.drain(..));
    }
    joined
}
