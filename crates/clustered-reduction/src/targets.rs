//! The labels, as least-squares targets.

use mlc_matrix::Dense;

/// Centred −1/+1 labels.
///
/// An unknown cell is 0, and a label's known cells are divided by their share of the rows, which
/// keeps `XᵀY` unbiased.
pub(crate) struct Targets {
    pub(crate) cells: Dense<Option<bool>>,
    /// Each label's mean over its known cells, or −1 if it has none.
    pub(crate) means: Vec<f64>,
    /// `‖Y‖²`.
    pub(crate) squared_norm: f64,
    scales: Vec<f64>,
}

impl Targets {
    pub(crate) fn new(cells: Dense<Option<bool>>) -> Self {
        let mut counts = vec![(0.0, 0.0); cells.cols()];
        for row in cells.iter_rows() {
            for ((yes, known), &cell) in counts.iter_mut().zip(row) {
                *yes += f64::from(cell == Some(true));
                *known += f64::from(cell.is_some());
            }
        }
        let (mut means, mut scales, mut squared_norm) = (Vec::new(), Vec::new(), 0.0);
        for (yes, known) in counts {
            let (mean, scale) =
                (2.0 * yes / known.max(1.0) - 1.0, cells.rows() as f64 / known.max(1.0));
            squared_norm += scale * scale * known * (1.0 - mean * mean);
            means.push(mean);
            scales.push(scale);
        }
        Self { cells, means, squared_norm, scales }
    }

    pub(crate) fn labels(&self) -> usize {
        self.means.len()
    }

    /// One row's targets, each label shifted so that "no" is 0 and can be left out.
    pub(crate) fn shifted(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let cells = self.cells.row(row).iter().enumerate();
        cells.filter(|(_, cell)| **cell != Some(false)).map(|(label, cell)| {
            let value = if cell.is_some() { 1.0 } else { self.means[label] };
            (label, (value + 1.0) * self.scales[label])
        })
    }
}
