//! One cell of text as a number, a date or a list.

mod date;
mod list;
mod number;

pub(crate) use self::date::{DateReading, compact_date, date_cell};
pub(crate) use self::list::{parse_list, push_vector};
pub(crate) use self::number::{Reading, could_be_grouped, in_unit, known_unit, plain};
