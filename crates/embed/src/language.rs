//! Choosing an encoder by the language of the texts.

use rayon::prelude::*;
use whatlang::Lang;

/// The encoder for English.
pub const ENGLISH: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The encoder for some fifty languages. It takes twice as long as [`ENGLISH`].
pub const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

const SAMPLED_TEXTS: usize = 300;
const SAMPLED_BYTES: usize = 300;
/// Common in English, and rare in other languages.
const ENGLISH_WORDS: [&str; 12] =
    ["the", "and", "with", "from", "this", "that", "you", "your", "how", "what", "please", "which"];

/// [`ENGLISH`], unless the texts as a whole, or a tenth of them singly, are in another language.
///
/// It judges by the starts of 300 texts, evenly spread.
pub fn encoder_for<T: AsRef<str>>(texts: &[T]) -> &'static str {
    let texts: Vec<&str> = texts.iter().map(T::as_ref).filter(|text| !text.is_empty()).collect();
    let sample: Vec<&str> = (texts.iter().step_by(texts.len().div_ceil(SAMPLED_TEXTS).max(1)))
        .map(|text| &text[..text.floor_char_boundary(SAMPLED_BYTES)])
        .collect();
    // Letter statistics misjudge a narrow vocabulary, as of texts from a template.
    let unsure: Vec<&str> = sample.iter().copied().filter(|text| !has_english_word(text)).collect();
    let is_foreign = |info: &whatlang::Info| info.lang() != Lang::Eng;
    let clearly_foreign = (unsure.par_iter().filter_map(|text| whatlang::detect(text)))
        .filter(|info| is_foreign(info) && info.is_reliable())
        .count();
    // A short text is rarely clear by itself.
    let foreign_as_a_whole = unsure.len() * 2 > sample.len()
        && whatlang::detect(&sample.join(" ")).as_ref().is_some_and(is_foreign);
    if foreign_as_a_whole || clearly_foreign * 10 > sample.len() { MULTILINGUAL } else { ENGLISH }
}

/// A text that is mostly in another alphabet may quote English, so it does not count.
fn has_english_word(text: &str) -> bool {
    let is_english = |word: &str| ENGLISH_WORDS.iter().any(|own| own.eq_ignore_ascii_case(word));
    text.bytes().filter(u8::is_ascii).count() * 2 > text.len()
        && text.split(|c: char| !c.is_alphabetic()).any(is_english)
}
