//! SVG plots that stand alone or inline in a page. They name no font file and run no script.

mod canvas;
mod critical_difference;
mod heat_map;
mod lines;
mod sheet;

use serde::{Deserialize, Serialize};

pub use critical_difference::critical_difference;
pub use heat_map::heat_map;
pub use lines::{LineChart, Panel};
pub use sheet::{SheetColumn, sheet};

/// A finished drawing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Svg(String);

impl Svg {
    /// The contents of an `.svg` file.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
