//! SVG plots that stand alone or inline in a page. They name no font file and run no script.

mod canvas;
mod critical_difference;
mod heat_map;
mod lines;
mod sheet;
mod svg;

pub use critical_difference::critical_difference;
pub use heat_map::heat_map;
pub use lines::{LineChart, Panel};
pub use sheet::{SheetColumn, sheet};
pub use svg::Svg;
