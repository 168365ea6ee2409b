#![doc = include_str!("../README.md")]

mod error;
mod header;
mod labels;
mod number;
mod reader;
mod row;
mod scanner;
mod writer;

pub use error::{Error, Problem};
pub use header::{Attribute, Header, Kind};
pub use labels::{find_mulan_xml, read_mulan_xml, write_mulan_xml};
pub use number::{Shortest, leading_number};
pub use reader::{MAX_LINE_BYTES, Reader};
pub use row::{Row, RowParser, Value};
pub use writer::Writer;
