//! The many ways in which people write yes, no, nothing and the same word.

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// Appends `text` in lower case and compatibility form (NFKC), with plain apostrophes and dashes.
pub(crate) fn push_normalised(text: &str, to: &mut String) {
    if text.is_ascii() {
        let start = to.len();
        to.push_str(text);
        return to[start..].make_ascii_lowercase();
    }
    let push = |character: char| match character {
        '\0'..='\x7f' => to.push(character.to_ascii_lowercase()),
        '‘' | '’' => to.push('\''),
        '‐' | '–' | '—' => to.push('-'),
        'ς' => to.push('σ'),
        // A soft hyphen, zero-width space or stray byte-order mark cannot be seen.
        '\u{ad}' | '\u{200b}' | '\u{feff}' => {}
        _ => to.extend(character.to_lowercase()),
    };
    match is_nfkc_quick(text.chars()) {
        IsNormalized::Yes => text.chars().for_each(push),
        _ => text.nfkc().for_each(push),
    }
}

/// A key that is equal for two spellings of one name, tag or category.
pub(crate) fn fold(text: &str) -> String {
    let mut normal = String::new();
    push_normalised(text, &mut normal);
    let normal = match normal.strip_suffix(".0") {
        Some(whole) if whole.bytes().all(|byte| byte.is_ascii_digit()) => whole,
        _ => normal.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(&normal),
    };
    let words = normal.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Like [`fold`], and also without spaces, `_`, `-` and square brackets.
pub(crate) fn fold_loosely(name: &str) -> String {
    fold(name).replace([' ', '_', '-', '[', ']'], "")
}

#[inline]
fn is_any(cell: impl AsRef<[u8]>, words: &[&str]) -> bool {
    words.iter().any(|word| cell.as_ref().eq_ignore_ascii_case(word.as_bytes()))
}

/// A quick test that nearly all values fail, and every mark for a missing one passes.
#[inline]
fn may_be_missing(cell: &str) -> bool {
    cell.len() <= 7
        && !matches!(
            cell.bytes().next(),
            Some(b'0'..=b'9' | b'a'..=b'm' | b'o'..=b'z' | b'A'..=b'M' | b'O'..=b'Z')
        )
}

/// Whether a cell says "no value" and could hardly mean anything else.
#[inline]
pub(crate) fn is_plainly_missing(cell: &str) -> bool {
    const MARKS: [&str; 18] = [
        "", "?", "na", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "nat", "\\N", "#n/a",
        "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?",
    ];
    may_be_missing(cell) && is_any(cell, &MARKS)
}

/// Whether a cell says "no value" where a number, a label or a list of tags belongs.
#[inline]
pub(crate) fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 7] = ["none", "nil", "-", "--", "–", "—", "."];
    may_be_missing(cell) && (is_plainly_missing(cell) || is_any(cell, &MARKS))
}

/// What a word means as a yes or a no, in the languages that spreadsheets most often speak.
pub(crate) fn yes_or_no(cell: &str) -> Option<bool> {
    bytes_yes_or_no(cell.as_bytes())
}

/// [`yes_or_no`] for a cell in the text of its file.
#[inline]
pub(crate) fn bytes_yes_or_no(cell: &[u8]) -> Option<bool> {
    const YES: [&str; 15] = [
        "yes",
        "true",
        "y",
        "t",
        "on",
        "present",
        "ja",
        "wahr",
        "oui",
        "vrai",
        "sí",
        "si",
        "verdadero",
        "sim",
        "waar",
    ];
    const NO: [&str; 13] = [
        "no", "false", "n", "f", "off", "absent", "nein", "falsch", "non", "faux", "falso", "nee",
        "onwaar",
    ];
    match cell {
        // The commonest spellings are spared the search.
        b"1" | b"1.0" | b"t" | b"true" | b"True" | b"TRUE" | b"yes" => Some(true),
        b"0" | b"0.0" | b"f" | b"false" | b"False" | b"FALSE" | b"no" => Some(false),
        _ if is_any(cell, &YES) => Some(true),
        _ => is_any(cell, &NO).then_some(false),
    }
}

/// What a label cell means: also ticks, crosses, and 1, 0 or -1 however they are spelled.
pub(crate) fn label_value(cell: &str) -> Option<bool> {
    yes_or_no(cell).or_else(|| match fold(cell).as_str() {
        "x" | "✓" | "✔" | "✅" | "☑" => Some(true),
        "✗" | "✘" | "❌" | "☐" => Some(false),
        other => yes_or_no(other).or_else(|| {
            match fast_float2::parse::<f64, _>(other.replace(',', ".").replace('−', "-")).ok()? {
                1.0 => Some(true),
                0.0 | -1.0 => Some(false),
                _ => None,
            }
        }),
    })
}

/// Whether two words are a no and a yes, and if so which comes first.
///
/// Single letters must be a known pair, since `f` beside `y` is more likely a pair of codes.
pub(crate) fn first_is_yes(first: &str, second: &str) -> Option<bool> {
    let (a, b) = (yes_or_no(first)?, yes_or_no(second)?);
    let letters = |no_or_yes: [&str; 2]| is_any(first, &no_or_yes) && is_any(second, &no_or_yes);
    (a != b && !letters(["f", "y"]) && !letters(["n", "t"])).then_some(a)
}
