//! Ranks that allow for ties.

/// Whether two values are equal but for rounding, as `0.3 - 0.2` and `0.2 - 0.1` are.
pub(crate) fn is_tie(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() < 1e-10 * a.abs().min(b.abs())
}

/// Ranks from 1 for the smallest value; equal values share the mean of their places.
pub(crate) struct Ranks {
    pub(crate) ranks: Vec<f64>,
    /// `Σ (t³ − t)` over the groups of `t` equal values, by which ties shrink a test's variance.
    pub(crate) ties: f64,
}

impl Ranks {
    pub(crate) fn of(values: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let mut ranks = vec![0.0; values.len()];
        let (mut below, mut ties) = (0.0, 0.0);
        for group in order.chunk_by(|&a, &b| is_tie(values[a], values[b])) {
            let size = group.len() as f64;
            for &index in group {
                ranks[index] = below + (size + 1.0) / 2.0;
            }
            below += size;
            ties += size.powi(3) - size;
        }
        Self { ranks, ties }
    }
}
