//! The words of a text as its reader sees them, for what is said about a row rather than learned.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// Each word, number or emoji in lower case, with its place in `text`.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let is_content = |c: char| {
        c.is_alphanumeric() || matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f000}'..='\u{1faff}')
    };
    (text.split_word_bound_indices())
        .filter(move |(_, word)| word.starts_with(is_content))
        .map(|(start, word)| (word.to_lowercase(), start..start + word.len()))
}
