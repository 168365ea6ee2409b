//! Column names, and finding one that is spelled a little differently.

use std::borrow::Cow;

use foldhash::HashMap;
use mlc_formats::Strings;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::spelling::{fold, fold_loosely};

/// The names of the numeric columns.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Names {
    /// `x1`, `x2` and so on, for sources without names, which may have millions of columns.
    Numbered {
        first: u8,
        count: usize,
    },
    Listed(#[serde(deserialize_with = "joined_names")] Strings),
}

/// A version-1 model stores names end to end.
fn joined_names<'de, D: Deserializer<'de>>(from: D) -> Result<Strings, D::Error> {
    #[derive(Deserialize)]
    struct Joined {
        text: String,
        #[serde(with = "crate::packed")]
        ends: Vec<u32>,
    }
    let (Joined { text, ends }, mut start) = (Joined::deserialize(from)?, 0);
    let names =
        ends.iter().map(|&end| text.get(std::mem::replace(&mut start, end as usize)..end as usize));
    names
        .collect::<Option<_>>()
        .ok_or_else(|| D::Error::custom("a list of names does not fit its text"))
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbered { count, .. } => *count,
            Self::Listed(names) => names.len(),
        }
    }

    pub(crate) fn get(&self, index: usize) -> Cow<'_, str> {
        match self {
            Self::Numbered { first, .. } => format!("x{}", usize::from(*first) + index).into(),
            Self::Listed(names) => names.get(index).into(),
        }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// The position in `present` of each `wanted` name.
///
/// Exact matches come first. The rest may differ in case, accents' form, spaces, `_` and `-`, but
/// only among the names left over, so `Action` is never taken for a wanted `action` that is there.
pub(crate) fn match_names(
    wanted: &[impl AsRef<str>],
    present: &[impl AsRef<str>],
) -> Vec<Option<usize>> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let exact: HashMap<&str, usize> = present.iter().map(AsRef::as_ref).zip(0..).collect();
    let mut found: Vec<_> = wanted.iter().map(|name| exact.get(name.as_ref()).copied()).collect();
    if found.contains(&None) {
        let mut taken = vec![false; present.len()];
        found.iter().flatten().for_each(|&position| taken[position] = true);
        let mut loose = HashMap::<String, Option<usize>>::default();
        for (position, name) in present.iter().enumerate().filter(|&(at, _)| !taken[at]) {
            let entry = loose.entry(fold_loosely(name.as_ref()));
            entry.and_modify(|ambiguous| *ambiguous = None).or_insert(Some(position));
        }
        for (slot, name) in found.iter_mut().zip(wanted).filter(|(slot, _)| slot.is_none()) {
            *slot = loose.remove(&fold_loosely(name.as_ref())).flatten();
        }
    }
    found
}

/// The candidate that `word` is most likely a mistyping of, for "did you mean".
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 200;
    let word = fold(word);
    let most_edits = word.chars().count().div_ceil(3);
    let distance = |candidate: &str| {
        let candidate = fold(candidate);
        let shortened = word.len() >= 3 && candidate.starts_with(&word);
        let edits = strsim::osa_distance(&word, &candidate);
        if shortened { edits.min(most_edits) } else { edits }
    };
    (candidates.into_iter())
        .filter(|candidate| word.len().max(candidate.len()) <= LONGEST)
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(edits, _)| edits <= most_edits)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// The names in `present` that [`match_names`] left over.
pub(crate) fn spare_names<'a>(
    present: &'a [impl AsRef<str>],
    found: &[Option<usize>],
) -> impl Iterator<Item = &'a str> {
    let mut spare: Vec<_> = present.iter().map(|name| Some(name.as_ref())).collect();
    found.iter().flatten().for_each(|&position| spare[position] = None);
    spare.into_iter().flatten()
}
