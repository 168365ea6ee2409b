//! Nominal columns: one 0/1 feature if they have two values, else one for each value.

use foldhash::HashMap;
use mlc_matrix::Sparse;
use serde::{Deserialize, Serialize};

use super::lexicon::{Derived, Lexicon};
use super::support::Support;
use crate::spelling::{fold, label_value};
use crate::typed_table::Category;

/// The values that a nominal column had in training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Levels {
    pub(super) column: String,
    /// For a two-valued column, the value that is 0 and then the value that is 1.
    pub(super) values: Lexicon,
    #[serde(default)]
    pub(super) two_valued: bool,
    #[serde(skip)]
    folded: Derived<HashMap<String, u32>>,
}

/// Each row's level, as a number below `width`.
pub(super) struct Codes {
    pub(super) rows: Vec<Option<u32>>,
    pub(super) width: usize,
}

/// The levels that occur, with their counts, in an order that does not depend on the rows' order.
///
/// Spellings of one word count as one level, named by the commonest, unless the file declares them.
pub(crate) fn merged_levels(category: &Category) -> Vec<(&str, usize)> {
    let occurring = category.levels.iter().zip(category.counts()).filter(|&(_, count)| count > 0);
    let key =
        |level: &str| (fold(level), if category.declared { level.into() } else { String::new() });
    let mut spellings: Vec<_> =
        occurring.map(|(level, count)| (key(level), count, level)).collect();
    spellings.sort_unstable();
    (spellings.chunk_by(|a, b| a.0 == b.0))
        .map(|same| (same[same.len() - 1].2, same.iter().map(|spelling| spelling.1).sum()))
        .collect()
}

impl Levels {
    pub(super) fn fit(column: &str, category: &Category, support: &Support) -> Self {
        let codes = support.rows.iter().map(|&row| category.codes[row]).collect();
        let counted = Category { codes, levels: category.levels.clone(), ..*category };
        let mut levels = merged_levels(&counted);
        let occurring = levels.len();
        levels.retain(|&(_, count)| count >= support.least as usize);
        // Two values that these rows happen to have, out of several, are not a yes and a no.
        let two_valued = (occurring, levels.len()) == (2, 2)
            && !(category.declared && category.levels.len() > 2);
        if two_valued {
            match (label_value(levels[0].0), label_value(levels[1].0)) {
                (Some(false), Some(true)) => {}
                (Some(true), Some(false)) => levels.reverse(),
                _ => levels.sort_by_key(|&(_, count)| std::cmp::Reverse(count)),
            }
        }
        let values = levels.into_iter().map(|(level, _)| level).collect();
        Self { column: column.to_owned(), values, two_valued, folded: Derived::default() }
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.values.is_consistent() && (!self.two_valued || self.values.len() == 2)
    }

    pub(super) fn codes(&self, category: &Category) -> Codes {
        let position = |level: &str| {
            self.values.find(level).or_else(|| {
                let folded = self.folded.get(|| self.values.iter().map(fold).zip(0..).collect());
                folded.get(&fold(level)).copied()
            })
        };
        let positions: Vec<_> = category.levels.iter().map(position).collect();
        let rows = category.codes.iter().map(|&code| *positions.get(code as usize)?).collect();
        Codes { rows, width: self.values.len() }
    }
}

pub(super) fn one_hot(columns: &[Codes], rows: usize) -> Sparse {
    let mut matrix = Sparse::new(columns.iter().map(|codes| codes.width).sum());
    for row in 0..rows {
        let mut end = 0;
        matrix.push_row(columns.iter().filter_map(|codes| {
            let first = end;
            end += codes.width as u32;
            Some((first + codes.rows[row]?, 1.0))
        }));
    }
    matrix
}
