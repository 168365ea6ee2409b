//! A CSV cell's quotes, and the apostrophe that keeps a spreadsheet from running it as a formula.

use std::borrow::Cow;

use crate::cell::trim;

/// `text` with an apostrophe before it if a spreadsheet would run it as a formula.
///
/// Plain numbers such as `-5` are left alone. This crate's CSV reader removes the apostrophe again.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    if needs_apostrophe(text) { format!("'{text}").into() } else { text.into() }
}

/// Appends `text` to a line of CSV or TSV, made [`spreadsheet_safe`] and in quotes if it needs them.
pub fn push_csv_cell(text: &str, line: &mut Vec<u8>) {
    let text = spreadsheet_safe(text);
    // Any separator that a reader might choose is quoted, not only this file's.
    if text.bytes().any(|byte| matches!(byte, b',' | b'\t' | b';' | b'|' | b'"' | b'\n' | b'\r')) {
        line.push(b'"');
        line.extend(text.replace('"', "\"\"").as_bytes());
        line.push(b'"');
    } else {
        line.extend(text.as_bytes());
    }
}

/// Text that already starts with apostrophes gets one more, so that reading can tell the two apart.
fn needs_apostrophe(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let is_number = || fast_float2::parse::<f64, _>(bare).is_ok_and(f64::is_finite);
    bare.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number()
}

/// The text of a cell as it stands between two separators. Space inside it is kept.
#[inline(always)]
pub(crate) fn unquote(raw: &str) -> Cow<'_, str> {
    match raw.bytes().next() {
        Some(b'"' | b'\'' | b' ' | 0xef) => unwrap_cell(raw),
        _ => raw.into(),
    }
}

fn unwrap_cell(raw: &str) -> Cow<'_, str> {
    let Some(inner) = trim(raw).strip_circumfix('"', '"') else {
        return without_apostrophe(raw).into();
    };
    if memchr::memchr(b'"', inner.as_bytes()).is_none() {
        without_apostrophe(inner).into()
    } else if inner.split("\"\"").all(|piece| !piece.contains('"')) {
        without_apostrophe(inner).replace("\"\"", "\"").into()
    } else {
        raw.into()
    }
}

/// Undoes [`spreadsheet_safe`].
fn without_apostrophe(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(cell)
}
