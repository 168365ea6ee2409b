//! The columns of a data set that can be learned from, by type.

use std::sync::Arc;

use foldhash::HashMap;
use mlc_formats::{Numbers, Strings};
use mlc_matrix::Dense;

/// Each list follows the order of its columns in the [`Schema`](crate::Schema).
#[derive(Clone, Debug)]
pub(crate) struct TypedTable {
    /// The number and yes/no columns.
    pub(crate) numbers: Numbers,
    pub(crate) categories: Vec<Named<Category>>,
    /// An empty text is a missing one.
    pub(crate) texts: Vec<Named<Strings>>,
    /// Seconds since 1970-01-01, in UTC if the cell gave a zone. NaN is a missing date.
    pub(crate) dates: Vec<Named<Vec<f64>>>,
    /// Rows × width. A missing vector is a row of NaN.
    pub(crate) vectors: Vec<Named<Dense>>,
}

/// A column with its name.
#[derive(Clone, Debug)]
pub(crate) struct Named<T> {
    pub(crate) name: String,
    pub(crate) values: T,
}

impl TypedTable {
    pub(crate) fn rows(&self) -> usize {
        self.numbers.rows()
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            numbers: self.numbers.select_rows(rows),
            categories: map_columns(&self.categories, |_, category| category.select_rows(rows)),
            texts: map_columns(&self.texts, |_, texts| texts.select(rows)),
            dates: map_columns(&self.dates, |_, dates| pick(dates, rows)),
            vectors: map_columns(&self.vectors, |_, vectors| vectors.select_rows(rows)),
        }
    }
}

/// The same columns with the values `f(position, values)`.
pub(crate) fn map_columns<T>(columns: &[Named<T>], f: impl Fn(usize, &T) -> T) -> Vec<Named<T>> {
    let map = |(at, Named { name, values }): (usize, &Named<T>)| Named {
        name: name.clone(),
        values: f(at, values),
    };
    columns.iter().enumerate().map(map).collect()
}

pub(crate) fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

/// Each row's value as a position in a list of levels.
#[derive(Clone, Debug)]
pub(crate) struct Category {
    pub(crate) levels: Arc<Strings>,
    pub(crate) codes: Vec<u32>,
    /// Whether the file declares the levels, so that `a` and `A` differ on purpose.
    pub(crate) declared: bool,
}

impl Category {
    pub(crate) const MISSING: u32 = u32::MAX;

    /// Levels are numbered as they first appear.
    pub(crate) fn from_cells<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let (mut levels, mut known) = (Strings::default(), HashMap::default());
        let mut codes = Vec::with_capacity(cells.size_hint().0);
        for cell in cells {
            // So many values in so few rows promise as many again, and growing the map is slow.
            if codes.len() == 1000 && known.len() > 950 {
                known.reserve(codes.capacity());
            }
            codes.push(match cell {
                "" => Self::MISSING,
                _ => *known.entry(cell).or_insert_with(|| {
                    levels.push(cell);
                    levels.len() as u32 - 1
                }),
            });
        }
        Self { levels: Arc::new(levels), codes, declared: false }
    }

    pub(crate) fn cell(&self, row: usize) -> &str {
        match self.codes[row] {
            Self::MISSING => "",
            code => self.levels.get(code as usize),
        }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.codes.len()).map(|row| self.cell(row))
    }

    /// How many rows have each level.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        for &code in self.codes.iter().filter(|&&code| code != Self::MISSING) {
            counts[code as usize] += 1;
        }
        counts
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        Self { levels: self.levels.clone(), codes: pick(&self.codes, rows), ..*self }
    }
}
