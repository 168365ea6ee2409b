//! Nominal columns: one 0/1 feature if they have two values, else one for each value.

use foldhash::HashMap;
use mlc_matrix::Sparse;
use serde::{Deserialize, Serialize};

use crate::spelling::{fold, label_value};
use crate::strings::Strings;
use crate::table::{Category, Column, Table, Words};

/// The values that a nominal column had in training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Levels {
    pub(super) column: String,
    /// For a two-valued column, the value that is 0 and then the value that is 1.
    pub(super) values: Strings,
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
    /// The levels, and whether they make a two-valued column.
    pub(super) fn fit(column: &str, category: &Category) -> (Self, bool) {
        let mut levels = merged_levels(category);
        // Two values that these rows happen to have, out of several, are not a yes and a no.
        let two_valued = levels.len() == 2 && !(category.declared && category.levels.len() > 2);
        if two_valued {
            match (label_value(levels[0].0), label_value(levels[1].0)) {
                (Some(false), Some(true)) => {}
                (Some(true), Some(false)) => levels.reverse(),
                _ => levels.sort_by_key(|&(_, count)| std::cmp::Reverse(count)),
            }
        }
        let values = levels.into_iter().map(|(level, _)| level).collect();
        (Self { column: column.to_owned(), values }, two_valued)
    }

    pub(super) fn feature_name(&self, level: usize) -> String {
        format!("{}={}", self.column, self.values.get(level))
    }

    /// The position among these levels of each row's value, if it has one of them.
    pub(super) fn positions(&self, table: &Table, column: Column) -> Vec<Option<u32>> {
        let rebuilt;
        let category = if let Column::Word(index) = column
            && let Words::Category(category) = &table.words[index].content
        {
            category
        } else {
            rebuilt = Category::from_cells(table.cells(column).iter());
            &rebuilt
        };
        let (exact, mut folded) = (self.values.index(), None::<HashMap<String, u32>>);
        let position = |level| {
            exact.get(level).copied().or_else(|| {
                let index = || self.values.iter().map(fold).zip(0..).collect();
                folded.get_or_insert_with(index).get(&fold(level)).copied()
            })
        };
        let positions: Vec<_> = category.levels.iter().map(position).collect();
        category.codes.iter().map(|&code| *positions.get(code as usize)?).collect()
    }

    /// A two-valued column as 0 and 1. Anything else is as good as missing.
    pub(super) fn zeros_and_ones(&self, table: &Table, column: Column) -> Vec<f64> {
        let positions = self.positions(table, column).into_iter();
        positions.map(|position| position.map_or(f64::NAN, f64::from)).collect()
    }
}

pub(super) fn one_hot_width(categories: &[Levels]) -> usize {
    categories.iter().map(|levels| levels.values.len()).sum()
}

pub(super) fn one_hot(categories: &[Levels], table: &Table, columns: &[Column]) -> Sparse {
    let mut width = 0;
    let place = |(levels, &column): (&Levels, &Column)| {
        let first = width;
        width += levels.values.len() as u32;
        (first, levels.positions(table, column))
    };
    let placed: Vec<_> = categories.iter().zip(columns).map(place).collect();
    let mut rows = Sparse::new(width as usize);
    for row in 0..table.rows() {
        rows.push_row(placed.iter().filter_map(|(first, at)| Some((first + at[row]?, 1.0))));
    }
    rows
}
