//! Columns that are treated alike, as reports list them.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

/// Columns that are treated alike. It displays as `age, height: number`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ColumnGroup {
    /// What they are taken for, or what they became.
    pub kind: String,
    /// How many columns there are.
    pub count: usize,
    /// The names of the first few.
    pub names: Vec<String>,
}

impl ColumnGroup {
    /// `None` if there are no `names`.
    pub(crate) fn new<'a>(
        kind: impl Into<String>,
        mut names: impl ExactSizeIterator<Item = impl Into<Cow<'a, str>>>,
    ) -> Option<Self> {
        const MOST_LISTED: usize = 12;
        let count = names.len();
        let listed = if count > MOST_LISTED { 3 } else { count };
        let names = names.by_ref().take(listed).map(|name| name.into().into_owned()).collect();
        (count > 0).then(|| Self { kind: kind.into(), count, names })
    }

    /// One group for each kind, in order of appearance.
    pub(crate) fn by_kind<'a>(columns: impl Iterator<Item = (String, &'a str)>) -> Vec<Self> {
        let mut kinds: Vec<(String, Vec<&str>)> = Vec::new();
        for (kind, name) in columns {
            match kinds.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, names)) => names.push(name),
                None => kinds.push((kind, vec![name])),
            }
        }
        kinds.into_iter().filter_map(|(kind, names)| Self::new(kind, names.into_iter())).collect()
    }

    /// The names as a phrase: `age, height`, or `x1, x2, x3 and 97 more`.
    pub fn listed(&self) -> String {
        match self.count - self.names.len() {
            0 => self.names.join(", "),
            more => format!("{} and {more} more", self.names.join(", ")),
        }
    }
}

impl fmt::Display for ColumnGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.listed(), self.kind)
    }
}
