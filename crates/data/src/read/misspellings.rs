//! Noticing tags that are probably other tags, mistyped.

use mlc_formats::counted;

use crate::dataset::Dataset;
use crate::hint::Note;
use crate::spelling::fold_loosely;

/// A note on the rare labels whose names are one edit from those of far commoner ones.
pub(super) fn note(data: &Dataset) -> Option<Note> {
    /// How many of the commonest labels are compared with the rest.
    const COMMON: usize = 200;
    const SHOWN: usize = 3;
    let counts = data.labels().counts();
    let mut labels: Vec<_> = (data.label_names().iter().zip(counts))
        .map(|(name, count)| (name, fold_loosely(name), count.yes))
        .collect();
    labels.sort_by_key(|&(.., rows)| std::cmp::Reverse(rows));
    let pairs = labels.iter().enumerate().filter_map(|(at, (rare, rare_key, rows))| {
        let (common, ..) = labels[..at.min(COMMON)].iter().find(|(common, key, more)| {
            key == rare_key
                || *more >= 4 * rows
                    && is_one_edit(key, rare_key)
                    && !(is_lettered(common) && is_lettered(rare))
        })?;
        Some(format!("`{rare}` ({}) and `{common}`", counted(*rows, "row")))
    });
    let pairs: Vec<String> = pairs.collect();
    let shown = pairs[..pairs.len().min(SHOWN)].join(", ");
    let more = if pairs.len() > SHOWN {
        format!(", and {} more", pairs.len() - SHOWN)
    } else {
        String::new()
    };
    (!pairs.is_empty()).then(|| {
        Note::new(format!("some tags are spelled nearly alike, but are kept apart: {shown}{more}"))
    })
}

/// Whether a name is one of a series, such as `vitamin B`.
fn is_lettered(name: &str) -> bool {
    matches!(name.as_bytes(), [.., b' ' | b'_' | b'-', _])
}

/// Short names, and those that differ in a digit, are usually meant to differ.
fn is_one_edit(a: &str, b: &str) -> bool {
    let digits = |name| str::bytes(name).filter(u8::is_ascii_digit);
    let shares_an_end = a.as_bytes().get(..2) == b.as_bytes().get(..2)
        || a.bytes().rev().take(2).eq(b.bytes().rev().take(2));
    (a.len().abs_diff(b.len()) <= 2 && shares_an_end && a.chars().count() >= 5)
        && digits(a).eq(digits(b))
        && strsim::osa_distance(a, b) == 1
}
