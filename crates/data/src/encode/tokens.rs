//! Splitting text into tokens.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// Part of a word.
    Letter,
    /// A token by itself.
    Single,
    Separator,
}

/// Whether `character` belongs to a script that puts no spaces between words.
pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{0e00}'..='\u{0fff}' // Thai, Lao, Tibetan
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
    )
}

#[inline]
fn classify(character: char) -> Class {
    match character {
        'a'..='z' | '0'..='9' => Class::Letter,
        '?' | '!' | '$' | '%' => Class::Single,
        // Skin tones and variation selectors only shade the emoji before them.
        '\0'..='\x7f' | '\u{1f3fb}'..='\u{1f3ff}' | '\u{fe00}'..='\u{fe0f}' => Class::Separator,
        '£' | '¥' | '€' | '؟' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' => {
            Class::Single
        }
        '\u{1f000}'..='\u{1faff}' => Class::Single,
        _ if is_unspaced(character) => Class::Single,
        _ if character.is_alphanumeric() || is_combining_mark(character) => Class::Letter,
        _ => Class::Separator,
    }
}

/// Splits texts into lower-case words, `?`, `!`, emoji and currency signs.
///
/// In scripts without spaces each character is a token, so that token pairs are character pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tokeniser {
    /// That of version-1 models, to which `C`, `C++` and `C#` are one word.
    #[default]
    DropSymbols,
    /// Keeps the symbols of names such as `c++`, `c#`, `a+` and `.net`.
    KeepSymbols,
}

impl Tokeniser {
    /// Passes on each token of a normalised text.
    #[inline]
    pub(super) fn for_each(self, text: &str, mut emit: impl FnMut(&str)) {
        let mut end = 0;
        while let Some(first) = text[end..].chars().next() {
            let start = end;
            end += first.len_utf8();
            match classify(first) {
                Class::Separator => {}
                Class::Single => emit(&text[start..end]),
                Class::Letter => {
                    end += word_length(&text[end..]);
                    let mut word = start..end;
                    if self == Self::KeepSymbols {
                        word = with_symbols(text.as_bytes(), word);
                    }
                    emit(&text[word]);
                }
            }
        }
    }
}

/// Widens a word to take in the symbols that belong to it.
#[inline]
fn with_symbols(text: &[u8], word: Range<usize>) -> Range<usize> {
    let leading = match text[..word.start] {
        [b'.'] | [.., b' ' | b'\t' | b'\n' | b'(' | b'/' | b',' | b'"', b'.'] => {
            usize::from(text[word.start].is_ascii_alphabetic())
        }
        _ => 0,
    };
    let trailing = match text[word.end..] {
        _ if !text[word.end - 1].is_ascii_alphabetic() => 0,
        [b'+', b'+', ..] => 2,
        // In `salt+pepper` and `order#12` the symbol stands between two words.
        [b'+' | b'#', next, ..] if next.is_ascii_alphabetic() => 0,
        [b'+', b'0'..=b'9', ..] => 0,
        [b'+', ..] => 1,
        [b'#', ..] => usize::from(word.len() == 1),
        _ => 0,
    };
    word.start - leading..word.end + trailing
}

/// The length of the rest of a word, which starts `text`. An apostrophe between letters is part of it.
#[inline]
fn word_length(text: &str) -> usize {
    let letter_at = |at: usize| text[at..].chars().next().filter(|&c| classify(c) == Class::Letter);
    let mut end = 0;
    loop {
        let ascii = text.as_bytes()[end..].iter();
        end += ascii.take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')).count();
        match text.as_bytes().get(end) {
            Some(b'\'') if letter_at(end + 1).is_some() => end += 1,
            Some(0x80..) if let Some(letter) = letter_at(end) => end += letter.len_utf8(),
            _ => return end,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spelling::push_normalised;

    fn tokens(tokeniser: Tokeniser, text: &str) -> String {
        let (mut normalised, mut tokens) = (String::new(), Vec::new());
        push_normalised(text, &mut normalised);
        tokeniser.for_each(&normalised, |token| tokens.push(token.to_owned()));
        tokens.join(" ")
    }

    #[test]
    fn names_keep_their_symbols_except_in_old_models() {
        let text = ".NET, C, C++11 or C#/.net... salt+pepper order#12 1500+ A+ a.b";
        let kept = ".net c c++ 11 or c# .net salt pepper order 12 1500 a+ a b";
        assert_eq!(tokens(Tokeniser::KeepSymbols, text), kept);
        assert_eq!(tokens(Tokeniser::DropSymbols, text), kept.replace(['.', '+', '#'], ""));
    }

    #[test]
    fn text_splits_into_words_signs_and_characters() {
        for (text, expected) in [
            ("Won’t START, again?!", "won't start again ? !"),
            ("'quoted' e-mail_2", "quoted e mail 2"),
            ("Cafe\u{301} ＡＢＣ Straße", "café abc straße"),
            ("great👍🏽❤️ €5", "great 👍 ❤ € 5"),
            ("无法登录。iPhoneで", "无 法 登 录 iphone で"),
            ("हिन्दी भाषा", "हिन्दी भाषा"),
            (" \t--", ""),
        ] {
            assert_eq!(tokens(Tokeniser::KeepSymbols, text), expected);
        }
    }
}
