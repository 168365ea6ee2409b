//! A finished plot.

use serde::{Deserialize, Serialize};

/// A finished drawing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Svg(pub(super) String);

impl Svg {
    /// The contents of an `.svg` file.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
