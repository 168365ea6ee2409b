//! Encoded rows, in blocks.

use std::borrow::Cow;
use std::fmt;

use mlc_matrix::{Dense, Rows, Sparse};
use serde::{Deserialize, Serialize};

/// What a method asks for beside the blocks that every method gets. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct EncoderOptions {
    /// A [`BlockKind::Characters`] block for each text column.
    pub characters: bool,
    /// [`Features::mentions`].
    pub label_names: bool,
    /// [`Features::columns`].
    pub columns: bool,
    /// With an embedder, a block for every [`Pooling`] and [`Features::name_cosines`], in place of
    /// the mean's block alone.
    pub poolings: bool,
}

/// What a [`Block`] was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    /// The numeric, two-valued and date columns: dense and standardised, or sparse and divided down to
    /// the range from -1 to 1.
    Numeric,
    /// The other categories, and dates' months and weekdays, with a sparse 0/1 feature for each value.
    OneHot,
    /// One column of free text as sparse TF-IDF rows of unit length.
    Text,
    /// One column of free text as sparse TF-IDF rows of its character 2- to 5-grams, of unit length.
    Characters,
    /// One column of vectors: dense, centred, and with one scale for the whole block.
    Vector,
    /// All text columns through a sentence encoder: dense, centred, and then of unit length. A row
    /// with no text is all zeros.
    Embedding(Pooling),
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    /// The last layer's mean.
    Mean,
    /// The means of the input embeddings and of every layer, each of length 1, side by side.
    Layers,
    /// The last layer's maximum.
    Max,
}

impl fmt::Display for Pooling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mean => "mean",
            Self::Layers => "layers",
            Self::Max => "max",
        })
    }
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

/// What an encoder's [`Features`] will look like, whatever the data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The blocks, in order.
    pub blocks: Vec<BlockShape>,
    /// The width of [`Features::columns`], or 0 if it is `None`.
    pub columns: usize,
    /// The width of [`Features::mentions`], or 0 if it is `None`.
    pub mentions: usize,
    /// The width of [`Features::name_cosines`], or 0 if it is `None`.
    pub name_cosines: usize,
}

/// The numeric, two-valued, date and category columns as trees take them: unscaled, with their gaps.
#[derive(Clone, Debug)]
pub struct Columns {
    /// `rows × columns`. NaN is a gap, or a category that training never saw.
    pub values: Dense,
    /// For each column, whether its values are the codes `0..k` of categories.
    pub categorical: Vec<bool>,
}

/// Two gaps are equal.
impl PartialEq for Columns {
    fn eq(&self, other: &Self) -> bool {
        self.categorical == other.categorical
            && self.values.map(f32::to_bits) == other.values.map(f32::to_bits)
    }
}

/// Encoded rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    /// A dense numeric block, a sparse one, the one-hot block, each column of vectors, the words
    /// of each text column, the characters of each, and the embeddings.
    /// Blocks with no features are left out.
    pub blocks: Vec<Block>,
    /// The table's columns, if they were asked for. Wide sparse numbers are only in their block.
    pub columns: Option<Columns>,
    /// `rows × labels`: the share, from 0 to 1, of each label name's words that are in the row's
    /// text, if that was asked for and there is text.
    pub mentions: Option<Sparse>,
    /// `rows × labels`: the cosine of the text's and the label name's mean vectors.
    pub name_cosines: Option<Dense>,
    /// For each row, whether it holds nothing that the encoder knows: every cell is a gap, a new
    /// category, or text without a known word.
    pub uninformed: Vec<bool>,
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
        Self {
            blocks: self.blocks.iter().map(select).collect(),
            columns: self.columns.as_ref().map(|Columns { values, categorical }| Columns {
                values: values.select_rows(rows),
                categorical: categorical.clone(),
            }),
            mentions: self.mentions.as_ref().map(|mentions| mentions.select_rows(rows)),
            name_cosines: self.name_cosines.as_ref().map(|cosines| cosines.select_rows(rows)),
            uninformed: rows.iter().map(|&row| self.uninformed.get(row) == Some(&true)).collect(),
        }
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
        let uninformed = vec![false; rows.rows()];
        Self {
            blocks: vec![Block { kind: BlockKind::Numeric, rows }],
            uninformed,
            ..Self::default()
        }
    }
}
