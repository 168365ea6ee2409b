//! The positive cells of a label matrix, which is all that stratifying and hiding look at.

use crate::Error;

/// Cells tested at once. Most blocks of a wide matrix hold no positive.
const BLOCK: usize = 16;

/// Each row's positive labels.
#[derive(Clone, Debug)]
pub struct Positives {
    labels: Vec<usize>,
    row_starts: Vec<usize>,
    /// Whether nothing is known of a row.
    untagged: Vec<bool>,
    /// Strata after the labels: rows that have no label, and rows that nobody has tagged.
    spare_strata: [usize; 2],
}

impl Positives {
    /// From each row's labels, which are distinct, or `None` for a row of which nothing is known.
    pub fn from_lists<'a>(rows: impl IntoIterator<Item = Option<&'a [u32]>>) -> Self {
        let mut found = Self::empty();
        for row in rows {
            found.labels.extend(row.into_iter().flatten().map(|&label| label as usize));
            found.end_row(row.is_none());
        }
        found.with_spare_strata()
    }

    /// From row-major cells with `labels` columns, where `None` is unknown.
    ///
    /// # Errors
    /// If `cells` is not whole rows.
    pub fn from_cells(cells: &[Option<bool>], labels: usize) -> Result<Self, Error> {
        if labels == 0 || !cells.len().is_multiple_of(labels) {
            return Err(Error::Ragged { cells: cells.len(), labels });
        }
        let mut found = Self::empty();
        for row in cells.chunks_exact(labels) {
            let (blocks, rest) = row.as_chunks::<BLOCK>();
            for (index, block) in blocks.iter().enumerate() {
                if block.iter().fold(false, |any, &cell| any | (cell == Some(true))) {
                    found.add(index * BLOCK, block);
                }
            }
            found.add(labels - rest.len(), rest);
            found.end_row(row.iter().all(Option::is_none));
        }
        Ok(found.with_spare_strata())
    }

    fn empty() -> Self {
        Self { labels: Vec::new(), row_starts: vec![0], untagged: Vec::new(), spare_strata: [0, 1] }
    }

    fn add(&mut self, first_label: usize, cells: &[Option<bool>]) {
        let positive = (first_label..).zip(cells).filter(|&(_, &cell)| cell == Some(true));
        self.labels.extend(positive.map(|(label, _)| label));
    }

    fn end_row(&mut self, untagged: bool) {
        self.row_starts.push(self.labels.len());
        self.untagged.push(untagged);
    }

    fn with_spare_strata(self) -> Self {
        let labels = self.labels.iter().max().map_or(0, |last| last + 1);
        Self { spare_strata: [labels, labels + 1], ..self }
    }

    pub(crate) fn rows(&self) -> usize {
        self.untagged.len()
    }

    /// One more than the highest label that a row has.
    pub(crate) fn width(&self) -> usize {
        self.spare_strata[0]
    }

    pub(crate) fn of_row(&self, row: usize) -> &[usize] {
        &self.labels[self.row_starts[row]..self.row_starts[row + 1]]
    }

    /// A row's labels, or the stratum of rows that lack them in the same way.
    pub(crate) fn strata(&self, row: usize) -> &[usize] {
        match self.of_row(row) {
            [] => std::slice::from_ref(&self.spare_strata[usize::from(self.untagged[row])]),
            labels => labels,
        }
    }
}
