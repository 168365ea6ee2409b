//! The positive cells of a label matrix, which is all that stratifying and hiding look at.

use crate::Error;

/// Cells tested at once. Most blocks of a wide matrix hold no positive.
const BLOCK: usize = 16;

/// Each row's positive labels, one row after another.
pub(crate) struct Positives {
    labels: Vec<usize>,
    row_starts: Vec<usize>,
    /// The number of positives of each label.
    pub(crate) label_counts: Vec<usize>,
}

impl Positives {
    pub(crate) fn find(cells: &[Option<bool>], labels: usize) -> Result<Self, Error> {
        if labels == 0 || !cells.len().is_multiple_of(labels) {
            return Err(Error::Ragged { cells: cells.len(), labels });
        }
        let label_counts = vec![0; labels.min(cells.len())];
        let mut found = Self { labels: Vec::new(), row_starts: vec![0], label_counts };
        for row in cells.chunks_exact(labels) {
            let (blocks, rest) = row.as_chunks::<BLOCK>();
            for (index, block) in blocks.iter().enumerate() {
                if block.iter().fold(false, |any, &cell| any | (cell == Some(true))) {
                    found.add(index * BLOCK, block);
                }
            }
            found.add(labels - rest.len(), rest);
            found.row_starts.push(found.labels.len());
        }
        Ok(found)
    }

    fn add(&mut self, first_label: usize, cells: &[Option<bool>]) {
        for (label, _) in (first_label..).zip(cells).filter(|&(_, &cell)| cell == Some(true)) {
            self.labels.push(label);
            self.label_counts[label] += 1;
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.row_starts.len() - 1
    }

    pub(crate) fn of_row(&self, row: usize) -> &[usize] {
        &self.labels[self.row_starts[row]..self.row_starts[row + 1]]
    }
}
