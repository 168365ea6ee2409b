//! A workbook's names for columns and cells.

/// `A` for 0, `AA` for 26.
pub(crate) fn letters(col: usize) -> String {
    let rest = if col < 26 { String::new() } else { letters(col / 26 - 1) };
    format!("{rest}{}", char::from(b'A' + (col % 26) as u8))
}

/// The column, from 0, and the row, from 1, of an address such as `B7`.
pub(crate) fn address(text: &str) -> Option<(usize, usize)> {
    let (letters, row) =
        text.split_at(text.find(|c: char| !c.is_ascii_uppercase()).filter(|&at| at <= 3)?);
    let col = letters.bytes().fold(0, |col, letter| 26 * col + usize::from(letter - b'A') + 1);
    Some((col.checked_sub(1)?, row.parse().ok()?))
}
