//! One process's share of a grid.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Part `i` of `n`, counted from 1 and written `i/n`. The `n` parts cover every job once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    part: usize,
    parts: usize,
}

impl Shard {
    pub(super) fn has(self, job: usize) -> bool {
        job % self.parts == self.part - 1
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (part, parts) = text.split_once('/')?;
            let (part, parts) = (part.trim().parse().ok()?, parts.trim().parse().ok()?);
            (1..=parts).contains(&part).then_some(Self { part, parts })
        };
        parse().ok_or_else(|| {
            Error::Invalid(format!(
                "the shard is `{text}`, but must be i/n with i from 1 to n, such as 2/8"
            ))
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.part, self.parts)
    }
}
