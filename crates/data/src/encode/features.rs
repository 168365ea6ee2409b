//! Encoded rows, in blocks.

use std::borrow::Cow;

use mlc_matrix::{Rows, Sparse};
use serde::{Deserialize, Serialize};

/// What a [`Block`] was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    /// The numeric and two-valued columns: dense and standardised, or sparse and divided down to
    /// the range from -1 to 1.
    Numeric,
    /// The other categories, with a sparse 0/1 feature for each value.
    OneHot,
    /// One column of free text as sparse TF-IDF rows of unit length.
    Text,
}

/// Features that are scaled alike.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// What the features were made from.
    pub kind: BlockKind,
    /// Their values, all finite.
    pub rows: Rows,
}

/// What an encoder's [`Block`] will look like, whatever the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockShape {
    /// What the features are made from.
    pub kind: BlockKind,
    /// How many there are.
    pub cols: usize,
    /// Whether they come as [`Rows::Sparse`].
    pub sparse: bool,
}

/// Encoded rows: a dense numeric block, a sparse one, the one-hot block and a block for each text
/// column, in that order. Blocks with no features are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// The blocks, all with the same rows.
    pub blocks: Vec<Block>,
}

impl Features {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.blocks.first().map_or(0, |block| block.rows.rows())
    }

    /// The number of features in all blocks.
    pub fn cols(&self) -> usize {
        self.blocks.iter().map(|block| block.rows.cols()).sum()
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let select = |block: &Block| Block { kind: block.kind, rows: block.rows.select_rows(rows) };
        Self { blocks: self.blocks.iter().map(select).collect() }
    }

    /// All blocks side by side. A single block is borrowed.
    pub fn joined(&self) -> Cow<'_, Rows> {
        let blocks = self.blocks.iter().map(|block| Cow::Borrowed(&block.rows));
        (blocks.reduce(|left, right| Cow::Owned(left.beside(&right))))
            .unwrap_or(Cow::Owned(Rows::Sparse(Sparse::new(0))))
    }
}

/// Rows that are already scaled, as one numeric block.
impl From<Rows> for Features {
    fn from(rows: Rows) -> Self {
        Self { blocks: vec![Block { kind: BlockKind::Numeric, rows }] }
    }
}
