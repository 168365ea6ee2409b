//! Splitting text into tokens.

use unicode_normalization::char::is_combining_mark;

use crate::spelling::push_normalised;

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
#[derive(Default)]
pub(super) struct Tokeniser {
    normalised: String,
}

impl Tokeniser {
    #[inline]
    pub(super) fn for_each(&mut self, text: &str, mut emit: impl FnMut(&str)) {
        self.normalised.clear();
        push_normalised(text, &mut self.normalised);
        let mut rest = self.normalised.as_str();
        while let Some(first) = rest.chars().next() {
            let class = classify(first);
            let length = if class == Class::Letter { word_length(rest) } else { first.len_utf8() };
            let (token, after) = rest.split_at(length);
            if class != Class::Separator {
                emit(token);
            }
            rest = after;
        }
    }
}

/// The length of the word that starts `text`. An apostrophe between letters is part of it.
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
            let mut tokens = Vec::new();
            Tokeniser::default().for_each(text, |token| tokens.push(token.to_owned()));
            assert_eq!(tokens.join(" "), expected);
        }
    }
}
