//! What a table keeps of its file, so that it can be written back as it was typed.

use std::ops::Range;
use std::sync::Arc;

use crate::column::pick;

#[derive(Clone, Debug, Default)]
pub(crate) enum Original {
    #[default]
    None,
    Delimited(Delimited),
    Json {
        text: Arc<String>,
        /// Where each row's object stands in `text`.
        spans: Vec<Range<usize>>,
        is_array: bool,
    },
    #[cfg(feature = "parquet")]
    Parquet {
        file: bytes::Bytes,
        /// The file's rows that the table has, unless it has all.
        rows: Option<Vec<usize>>,
    },
    #[cfg(feature = "workbook")]
    Workbook(Placement),
}

/// CSV text, and where its cells are.
#[derive(Clone, Debug)]
pub(crate) struct Delimited {
    pub(crate) text: Arc<String>,
    /// The line on which `text` starts.
    pub(crate) first_line: usize,
    pub(crate) separator: u8,
    pub(crate) width: usize,
    /// For each row, where each cell starts in `text` and then where a further one would.
    /// One byte lies between a cell and the next.
    pub(crate) bounds: Vec<u32>,
    /// The bounds of the header, if it is in `text`.
    pub(crate) header: Option<Vec<u32>>,
    /// Whether the rows are all those of `text`, in order.
    pub(crate) is_whole: bool,
    /// Whether a copy in UTF-8 must say so with a byte-order mark.
    pub(crate) needs_mark: bool,
}

/// Where a table stands in a workbook.
#[cfg(feature = "workbook")]
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub(crate) file: Arc<[u8]>,
    pub(crate) sheet: String,
    /// The header's row, from 1.
    pub(crate) header: Option<usize>,
    /// The sheet's column, from 0, of each column of the table.
    pub(crate) cols: Vec<usize>,
}

impl Delimited {
    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[u32] {
        &self.bounds[row * (self.width + 1)..][..=self.width]
    }
}

/// A cell as it stands in `text`, quotes and all.
#[inline]
pub(crate) fn raw_cell<'a>(text: &'a str, bounds: &[u32], col: usize) -> &'a str {
    text.get(bounds[col] as usize..bounds[col + 1] as usize - 1).unwrap_or_default()
}

/// How many lines end in `text`.
pub(crate) fn line_ends(text: &[u8]) -> usize {
    let lone_returns =
        memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count() + lone_returns.count()
}

impl Original {
    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Delimited(all) => Self::Delimited(Delimited {
                text: all.text.clone(),
                bounds: rows.iter().flat_map(|&row| all.row(row)).copied().collect(),
                header: all.header.clone(),
                is_whole: false,
                ..*all
            }),
            Self::Json { text, spans, is_array } => {
                Self::Json { text: text.clone(), spans: pick(spans, rows), is_array: *is_array }
            }
            #[cfg(feature = "parquet")]
            Self::Parquet { file, rows: kept } => Self::Parquet {
                file: file.clone(),
                rows: Some(kept.as_ref().map_or_else(|| rows.to_vec(), |kept| pick(kept, rows))),
            },
            _ => Self::None,
        }
    }
}
