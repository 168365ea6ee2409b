//! The columns of a data set that can be learned from, by type.

use mlc_matrix::Dense;

use crate::numbers::Numbers;
use crate::strings::Strings;
pub(crate) use crate::table::Category;

/// Each list follows the order of its columns in the [`Schema`](crate::Schema).
#[derive(Clone, Debug)]
pub(crate) struct TypedTable {
    /// The number and yes/no columns.
    pub(crate) numbers: Numbers,
    pub(crate) categories: Vec<Named<Category>>,
    /// An empty text is a missing one.
    pub(crate) texts: Vec<Named<Strings>>,
    /// Seconds since 1970-01-01 on the writer's clock. NaN is a missing date.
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
}
