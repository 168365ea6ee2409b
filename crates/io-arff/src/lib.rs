#![doc = include_str!("../README.md")]

mod error;
mod header;
mod labels;
mod number;
mod reader;
mod row;
mod scanner;
mod writer;

pub use error::MAX_LINE_BYTES;
pub use error::{Error, Problem};
pub use header::{Attribute, Header, Kind};
pub use labels::{find_mulan_xml, read_mulan_xml, write_mulan_xml};
pub use number::{Shortest, leading_number};
pub use reader::Reader;
pub use row::{Row, RowParser, Value};
pub use writer::Writer;
