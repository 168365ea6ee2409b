//! What inference goes by, and what it finds in one column.

use mlc_formats::Table;

use crate::hint::Note;
use crate::options::ReadOptions;
use crate::read::fields::Field;
use crate::read::plain::PlainNumbers;
use crate::read::roles::Roles;
use crate::schema::{ColumnKind, Decimal, Schema};
use crate::values::Reading;

/// A table, and all that is known of it besides.
pub(in crate::read) struct Evidence<'a, 't> {
    pub(in crate::read) table: &'t Table,
    pub(in crate::read) fields: &'a [Field<'t>],
    pub(in crate::read) roles: &'a Roles<'a>,
    pub(in crate::read) plain: &'a PlainNumbers<'t>,
    pub(in crate::read) options: &'a ReadOptions,
    pub(in crate::read) trained: Option<&'a Schema>,
}

/// What is known of a column once its own cells have been seen.
pub(super) struct Guess {
    pub(super) kind: ColumnKind,
    pub(super) marks: Marks,
    pub(super) note: Option<Note>,
}

impl From<ColumnKind> for Guess {
    fn from(kind: ColumnKind) -> Self {
        Self { kind, marks: Marks::default(), note: None }
    }
}

/// What a column of numbers shows of its decimal mark.
#[derive(Default)]
pub(super) struct Marks {
    /// The mark, if some cell allows only one.
    pub(super) shown: Option<Decimal>,
    /// The first row whose value depends on the mark, with its cell.
    pub(super) ambiguous: Option<(usize, String, Reading)>,
    pub(super) all_ambiguous: bool,
}
